"""`rowcall init`, `doctor` and `pull`: from nothing to settings that are known to work."""
