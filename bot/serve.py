"""The body of `rowcall serve`."""

import asyncio
import logging
import signal
from collections.abc import Coroutine, Iterator
from contextlib import suppress
from typing import Any

from adapters.messages import Handler
from agent.errors import RowcallError
from bot.access import idle_patterns
from bot.closing import Closing
from bot.commands.syntax import MENU
from bot.settings import Settings
from bot.wiring import Services, open_bot

log = logging.getLogger(__name__)

GRACE_S = 3  # well inside the ten seconds that Docker allows


async def run_server(settings: Settings, *, take_over: bool = False) -> None:
    """Until a signal, or until an adapter can't go on."""
    if not (settings.slack or settings.telegram or settings.gotify):
        raise RowcallError(
            "There is nothing to serve: add [slack] or [telegram] to the settings, or [gotify.NAME]."
        )
    stop = _stop_on_signal()
    access, takes_questions = settings.access, bool(settings.slack or settings.telegram)
    async with open_bot(settings, take_over=take_over) as bot:
        book = bot.book
        await book.adopt_settings()
        if takes_questions and not (access.users or access.chats or access.admins or settings.rights):
            log.warning("Nobody may ask yet: message the bot, and add the id that it gives to access.users.")
        closing = Closing(bot.door.handle)
        parts = [
            asyncio.create_task(part) for part in (*listeners(settings, closing.handle), book.serve(GRACE_S))
        ]
        stopping = asyncio.create_task(stop.wait())
        warming = asyncio.create_task(_warm_up(settings, bot.services, takes_questions))
        await asyncio.wait([*parts, stopping], return_when=asyncio.FIRST_COMPLETED)

        closing.begin(GRACE_S)
        tasks = [*parts, stopping, warming]
        for task in tasks:
            task.cancel()
        for outcome in await asyncio.gather(*tasks, return_exceptions=True):
            if isinstance(outcome, Exception):
                raise outcome
    log.info("Stopped.")


def listeners(settings: Settings, handle: Handler) -> Iterator[Coroutine[Any, Any, None]]:
    if slack := settings.slack:
        from adapters.slack.listener import listen_to_slack

        yield listen_to_slack(
            handle,
            bot_token=slack.bot_token.get_secret_value(),
            app_token=slack.app_token.get_secret_value(),
            api_url=str(slack.api_url),
            command=slack.command,
        )
    if telegram := settings.telegram:
        from adapters.telegram.listener import listen_to_telegram
        from adapters.telegram.webhook import Webhook

        url = telegram.webhook_url
        yield listen_to_telegram(
            handle,
            token=telegram.token.get_secret_value(),
            api_url=str(telegram.api_url),
            menu=MENU,
            webhook=Webhook(str(url), telegram.webhook_host, telegram.webhook_port) if url else None,
        )


async def _warm_up(settings: Settings, services: Services, needs_models: bool) -> None:
    """A database or Ollama that is down now may be up for the first question, so neither stops the start."""
    for problem in await services.source_problems():
        log.warning("%s", problem)
    with suppress(RowcallError):
        for pattern in await idle_patterns(settings, services.agent):
            log.warning("%s", pattern)
    if needs_models:
        if trouble := await services.models.problem():
            log.warning("%s", trouble)
        await services.models.warm()


def _stop_on_signal() -> asyncio.Event:
    stop = asyncio.Event()
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    return stop
