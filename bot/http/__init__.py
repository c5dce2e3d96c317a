"""The HTTP door of `serve`."""
