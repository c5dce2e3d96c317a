"""The program: command line, settings, access, chat commands and wiring."""
