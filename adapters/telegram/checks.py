"""Tests of the token and of a chat, which send nobody a message."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from telegram import Bot, ChatMember
from telegram.error import BadRequest, ChatMigrated, Forbidden, InvalidToken, TelegramError

from adapters.telegram.client import UNREACHABLE, WRONG_TOKEN, make_bot
from agent.errors import RowcallError


async def check_token(token: str, api_url: str) -> str:
    async with _trying(token, api_url) as bot:
        return f"The token is that of @{bot.username}."


async def check_chat(token: str, api_url: str, chat: str, topic: int | None) -> None:
    is_group = chat.startswith("-")
    async with _trying(token, api_url) as bot:
        try:
            found = await bot.get_chat(chat)
            me = await bot.get_chat_member(chat, bot.id) if is_group else None
        except ChatMigrated as error:  # deliveries follow it too
            await check_chat(token, api_url, str(error.new_chat_id), topic)
            return
        except (BadRequest, Forbidden) as error:
            advice = "add the bot to the chat" if is_group else "have them write to the bot once"
            raise RowcallError(
                f'Telegram said "{error.message}": check the id {chat}, and {advice}.'
            ) from None
    is_out = me and me.status in (ChatMember.LEFT, ChatMember.BANNED)
    if is_out or not getattr(me, "can_send_messages", True):
        raise RowcallError(f"The bot may not write in {chat}: add it to the chat, and let it send messages.")
    if topic and not found.is_forum:
        raise RowcallError(f"{chat} has no topics: leave /{topic} out.")


@asynccontextmanager
async def _trying(token: str, api_url: str) -> AsyncIterator[Bot]:
    try:
        async with make_bot(token, api_url) as bot:
            yield bot
    except InvalidToken:
        raise RowcallError(WRONG_TOKEN) from None
    except TelegramError:
        raise RowcallError(UNREACHABLE) from None
