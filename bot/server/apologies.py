"""Tells somebody that a crash took their question. It is not asked again: it may have been the cause."""

import asyncio
import logging

from adapters.waiter import Waiter
from bot.settings.model import Settings

log = logging.getLogger(__name__)

TIMEOUT_S = 10  # inside the lease, so that no other replica says it too


async def apologise(settings: Settings, waiter: Waiter) -> bool:
    """False if it is worth trying again."""
    log.warning("A crash left a question from %s's chat %s unanswered.", waiter.platform, waiter.chat)
    try:
        async with asyncio.timeout(TIMEOUT_S):
            if waiter.platform == "slack" and settings.slack:
                from adapters.slack.apology import apologise as in_slack

                await in_slack(*settings.slack.login, waiter)
            elif waiter.platform == "telegram" and settings.telegram:
                from adapters.telegram.apology import apologise as in_telegram

                await in_telegram(*settings.telegram.login, waiter)
    except Exception as error:
        log.warning("Can't tell them yet (%s).", type(error).__name__)
        return False
    return True
