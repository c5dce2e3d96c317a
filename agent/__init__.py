"""A question in, an answer out: read, plan, guard, check, run, word. Knows nothing of chat."""
