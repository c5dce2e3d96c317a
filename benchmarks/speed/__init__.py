"""Times the real `rowcall` process against the project's speed targets. See docs/speed.md."""
