"""Updates by long polling. Not the library's Updater, which carries on deaf once its token is revoked."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from telegram import Bot, Update
from telegram.error import Conflict, InvalidToken, TelegramError

from adapters.telegram.events import WANTED_UPDATES

log = logging.getLogger(__name__)

POLL_S = 30
MAX_PAUSE_S = 30

MakeSafe = Callable[[], Awaitable[object]]


async def poll(bot: Bot, take: Callable[[Update], None], make_safe: MakeSafe | None) -> None:
    """Until cancelled. Starts with whatever arrived while the bot was down.

    Each poll confirms the updates before it for good, so `make_safe` first keeps them from a crash.
    """
    await bot.delete_webhook()
    offset, pause_s = 0, 1
    try:
        while True:
            try:
                updates = await bot.get_updates(offset, timeout=POLL_S, allowed_updates=WANTED_UPDATES)
            except InvalidToken:
                raise
            except TelegramError as error:
                cause = "another program uses this token; stop it" if isinstance(error, Conflict) else error
                log.warning("Can't fetch Telegram's messages (%s). Trying again in %s s.", cause, pause_s)
                await asyncio.sleep(pause_s)
                pause_s = min(2 * pause_s, MAX_PAUSE_S)
                continue
            pause_s = 1
            for update in updates:
                offset = update.update_id + 1
                take(update)
            if updates and make_safe:
                await asyncio.sleep(0)  # their handlers start
                await make_safe()
    finally:
        # Only a later poll confirms an update, and an unconfirmed one comes again at the next start.
        with suppress(TelegramError, TimeoutError):
            async with asyncio.timeout(1):
                await bot.get_updates(offset, limit=1, timeout=0)
