"""HTTP: what a request may hold, and answers as JSON, server-sent events and chat completions."""
