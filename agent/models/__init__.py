"""The model server, the queue for it, and the reading of its replies."""
