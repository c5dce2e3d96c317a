"""Chat platforms, Gotify and the terminal. An adapter only translates."""
