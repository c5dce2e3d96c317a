"""Questions that take more than one query: by code where it can, or else by a model, step by step."""
