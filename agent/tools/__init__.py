"""What the agent can ask besides databases. Each gives the same `Answer`."""
