"""Chat platforms and the terminal. An adapter only translates."""
