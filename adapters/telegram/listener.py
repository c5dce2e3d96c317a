"""Takes messages and button presses from Telegram."""

import logging
from collections.abc import Mapping

from telegram import Bot, Update
from telegram.error import InvalidToken, TelegramError

from adapters.background import background
from adapters.messages import Handler
from adapters.telegram.client import UNREACHABLE, WRONG_TOKEN, make_bot
from adapters.telegram.events import read_update
from adapters.telegram.polling import MakeSafe, poll
from adapters.telegram.replies import Replies
from adapters.telegram.webhook import Webhook, receive
from agent.errors import RowcallError, UnavailableError

log = logging.getLogger(__name__)


async def listen_to_telegram(
    handle: Handler,
    *,
    token: str,
    api_url: str,
    menu: Mapping[str, str],
    webhook: Webhook | None = None,
    make_safe: MakeSafe | None = None,
) -> None:
    """Until cancelled, and then until the questions in hand are answered. `menu` describes each command."""
    bot = make_bot(token, api_url)

    async def answer(update: Update) -> None:
        if incoming := read_update(update, bot.bot, menu):
            async with Replies(bot, update, incoming) as replies:
                await handle(incoming, replies.send)

    try:
        async with bot, background() as start:

            def take(update: Update) -> None:
                start(answer(update))

            start(_set_menu(bot, menu))
            log.info("Answering in Telegram as @%s.", bot.username)
            await (receive(bot, take, webhook) if webhook else poll(bot, take, make_safe))
    except InvalidToken:  # its message quotes the token
        raise RowcallError(WRONG_TOKEN) from None
    except TelegramError:
        raise UnavailableError(UNREACHABLE) from None


async def _set_menu(bot: Bot, menu: Mapping[str, str]) -> None:
    try:
        await bot.set_my_commands(list(menu.items()))
    except TelegramError as error:
        log.warning("Telegram did not take the command menu: %s", error)
