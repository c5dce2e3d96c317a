"""The model servers, the queues for them, and the reading of their replies."""
