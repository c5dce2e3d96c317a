"""Step 3: let through one read-only query, over what the chat may see."""
