"""Telegram: private chats, by polling."""
