"""What admins teach: `lessons` are kept in the `notebook`, and travel as a `file`."""
