"""Slack: a slash command over Socket Mode, and posts through the Web API."""
