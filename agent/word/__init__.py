"""Step 6: put the rows, and how the question was read, into words."""
