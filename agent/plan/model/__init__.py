"""Questions that need the models: the chat model says what is wanted, and the SQL model writes it."""
