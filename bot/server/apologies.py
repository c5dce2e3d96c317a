"""Tells somebody that a crash took their question. It is not asked again: it may have been the cause."""

import asyncio
import logging
from contextlib import suppress

from bot.server.closing import APOLOGY
from bot.settings.model import Settings, SlackOptions, TelegramOptions
from bot.store.waiting import Waiter

log = logging.getLogger(__name__)

TIMEOUT_S = 10  # inside the lease, so that no other replica says it too


async def apologise(settings: Settings, waiter: Waiter) -> bool:
    """False if it is worth trying again."""
    log.warning("A crash left a question from %s's chat %s unanswered.", waiter.platform, waiter.chat)
    try:
        async with asyncio.timeout(TIMEOUT_S):
            if waiter.platform == "slack" and settings.slack:
                await _in_slack(settings.slack, waiter)
            elif waiter.platform == "telegram" and settings.telegram:
                await _in_telegram(settings.telegram, waiter)
    except Exception as error:
        log.warning("Can't tell them yet (%s).", type(error).__name__)
        return False
    return True


async def _in_slack(options: SlackOptions, waiter: Waiter) -> None:
    """In place of the status, or else in a direct message, which needs no place in the channel."""
    from slack_sdk.errors import SlackApiError
    from slack_sdk.web.async_client import AsyncWebClient

    client = AsyncWebClient(options.bot_token.get_secret_value(), f"{str(options.api_url).rstrip('/')}/")
    is_direct = waiter.chat == waiter.user
    if waiter.status:
        with suppress(SlackApiError):
            channel = waiter.chat
            if is_direct:
                channel = (await client.conversations_open(users=waiter.user))["channel"]["id"]
            block = {"type": "section", "text": {"type": "plain_text", "text": APOLOGY}}
            await client.chat_update(channel=channel, ts=waiter.status, text=APOLOGY, blocks=[block])
            return
    place = "" if is_direct else f"About your question in <#{waiter.chat}>: "
    await client.chat_postMessage(channel=waiter.user, text=place + APOLOGY)


async def _in_telegram(options: TelegramOptions, waiter: Waiter) -> None:
    from telegram import Bot, ReplyParameters
    from telegram.error import BadRequest, ChatMigrated, Forbidden

    asked = waiter.key.rpartition(":")[2]  # a typed question's event ends in its message's id
    quote = None if waiter.is_press else ReplyParameters(int(asked), allow_sending_without_reply=True)
    async with Bot(options.token.get_secret_value(), f"{str(options.api_url).rstrip('/')}/bot") as bot:
        if waiter.status:
            with suppress(BadRequest):
                await bot.delete_message(waiter.chat, int(waiter.status))
        with suppress(BadRequest, ChatMigrated, Forbidden):
            await bot.send_message(
                waiter.chat, APOLOGY, reply_parameters=quote, message_thread_id=waiter.topic
            )
