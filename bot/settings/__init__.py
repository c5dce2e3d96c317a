"""rowcall.toml, overridden by ROWCALL_* variables, which may come from .env."""
