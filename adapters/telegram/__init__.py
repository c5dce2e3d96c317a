"""Telegram: chats, groups and topics, by polling or a webhook, and posts to any of them."""
