"""Questions that need no model: phrases → binding → grammar → assembly → a typed query → SQL."""
