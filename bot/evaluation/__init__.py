"""`rowcall eval`: score the owner's own questions on the owner's own models."""
