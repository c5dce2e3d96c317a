"""Telegram: private chats by polling, and posts to any chat."""
