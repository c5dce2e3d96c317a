"""SQLite files, read by worker processes that can be killed at the deadline."""
