"""The command line: `app` declares the commands, and the other modules are their bodies."""
