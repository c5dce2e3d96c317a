"""Slack: a slash command over Socket Mode."""
