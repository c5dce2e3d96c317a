"""Slack: commands, messages and buttons over Socket Mode, and posts through the Web API."""
