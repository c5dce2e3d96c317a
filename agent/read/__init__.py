"""Step 1: link the words of a question to tables, columns, stored values, terms and times."""
