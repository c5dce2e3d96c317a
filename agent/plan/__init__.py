"""Step 2: find the query that answers a question."""
