"""Takes messages from Telegram by long polling."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator

from telegram import Bot, Chat, Update
from telegram.error import Conflict, InvalidToken, TelegramError

from adapters.background import background
from adapters.messages import Handler, Incoming
from adapters.telegram.replies import MessageReplies
from agent.errors import RowcallError, UnavailableError

log = logging.getLogger(__name__)

POLL_S = 30
MAX_PAUSE_S = 30
_COMMAND = re.compile(r"/(?P<name>\w+)(@\w+)?(\s+(?P<rest>.*))?", re.DOTALL)


async def listen_to_telegram(handle: Handler, *, token: str, api_url: str) -> None:
    """Until cancelled, and then until the questions in hand are answered."""
    bot = Bot(token, base_url=f"{api_url.rstrip('/')}/bot")
    try:
        async with bot, background() as start:
            await bot.delete_webhook()
            log.info("Answering in Telegram as @%s.", bot.username)
            async for update in _poll(bot):
                message = update.message  # None for an edit, which must not be asked again
                if message and message.chat.type == Chat.PRIVATE and message.from_user:
                    text = _strip_command(message.text or "")
                    incoming = Incoming("telegram", str(message.chat_id), str(message.from_user.id), text)
                    start(handle(incoming, MessageReplies(message).send))
    except InvalidToken:  # its message quotes the token
        raise RowcallError("Telegram rejected `telegram.token`: copy it again from @BotFather.") from None
    except TelegramError:
        raise UnavailableError(
            "Can't reach Telegram: check the network, and `telegram.api_url` if set."
        ) from None


async def _poll(bot: Bot) -> AsyncIterator[Update]:
    """Not the library's Updater, which carries on deaf once its token is revoked."""
    offset, pause_s = 0, 1
    while True:
        try:
            updates = await bot.get_updates(offset, timeout=POLL_S, allowed_updates=[Update.MESSAGE])
        except InvalidToken:
            raise
        except TelegramError as error:
            cause = "another program is using this token; stop it" if isinstance(error, Conflict) else error
            log.warning("Can't fetch Telegram's messages (%s). Trying again in %s s.", cause, pause_s)
            await asyncio.sleep(pause_s)
            pause_s = min(2 * pause_s, MAX_PAUSE_S)
            continue
        pause_s = 1
        for update in updates:
            offset = update.update_id + 1
            yield update


def _strip_command(text: str) -> str:
    """`/ask@bot QUESTION` is the question, and `/start PAYLOAD` is how a link opens the chat."""
    command = _COMMAND.fullmatch(text.strip())
    if not command:
        return text
    name, rest = command["name"].lower(), command["rest"] or ""
    if name == "ask":
        return rest
    return text if rest and name != "start" else f"/{name}"
