"""A word to somebody whose question a crash took."""

from contextlib import suppress

from telegram import ReplyParameters
from telegram.error import BadRequest, ChatMigrated, Forbidden

from adapters.telegram.client import make_bot
from adapters.waiter import APOLOGY, Waiter


async def apologise(token: str, api_url: str, waiter: Waiter) -> None:
    asked = waiter.key.rpartition(":")[2]  # a typed question's event ends in its message's id
    quote = None if waiter.is_press else ReplyParameters(int(asked), allow_sending_without_reply=True)
    async with make_bot(token, api_url) as bot:
        if waiter.status:
            with suppress(BadRequest):
                await bot.delete_message(waiter.chat, int(waiter.status))
        with suppress(BadRequest, ChatMigrated, Forbidden):
            await bot.send_message(
                waiter.chat, APOLOGY, reply_parameters=quote, message_thread_id=waiter.topic
            )
