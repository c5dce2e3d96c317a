"""The made-up blog that `rowcall demo` asks about."""
