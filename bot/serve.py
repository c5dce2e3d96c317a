"""The body of `rowcall serve`."""

import asyncio
import logging
import signal
from collections.abc import Coroutine, Iterator
from typing import Any

from adapters.messages import Handler
from agent.errors import RowcallError
from bot.access import admit
from bot.closing import Closing
from bot.commands import Commands
from bot.settings import Settings
from bot.wiring import Services, open_services

log = logging.getLogger(__name__)

GRACE_S = 3  # well inside the ten seconds that Docker allows


async def run_server(settings: Settings) -> None:
    """Until a signal, or until an adapter can't go on."""
    if not settings.slack and not settings.telegram:
        raise RowcallError(
            "There is nothing to serve: add [slack] or [telegram], with its tokens, to the settings."
        )
    stop = _stop_on_signal()
    async with open_services(settings) as services:
        if not settings.access.users and not settings.access.chats:
            log.warning("Nobody may ask yet: message the bot, and add the id that it gives to access.users.")
        closing = Closing(admit(settings.access, Commands(services.agent, services.cache).respond))
        listeners = [asyncio.create_task(listener) for listener in _listeners(settings, closing.handle)]
        stopping = asyncio.create_task(stop.wait())
        warming = asyncio.create_task(_warm_up(services))
        await asyncio.wait([*listeners, stopping], return_when=asyncio.FIRST_COMPLETED)

        closing.begin(GRACE_S)
        tasks = [*listeners, stopping, warming]
        for task in tasks:
            task.cancel()
        for outcome in await asyncio.gather(*tasks, return_exceptions=True):
            if isinstance(outcome, Exception):
                raise outcome
    log.info("Stopped.")


def _listeners(settings: Settings, handle: Handler) -> Iterator[Coroutine[Any, Any, None]]:
    if slack := settings.slack:
        from adapters.slack.listener import listen_to_slack

        yield listen_to_slack(
            handle,
            bot_token=slack.bot_token.get_secret_value(),
            app_token=slack.app_token.get_secret_value(),
            api_url=str(slack.api_url),
        )
    if telegram := settings.telegram:
        from adapters.telegram.listener import listen_to_telegram

        yield listen_to_telegram(
            handle, token=telegram.token.get_secret_value(), api_url=str(telegram.api_url)
        )


async def _warm_up(services: Services) -> None:
    """A database or Ollama that is down now may be up for the first question, so neither stops the start."""
    for problem in (*await services.source_problems(), await services.models.problem()):
        if problem:
            log.warning("%s", problem)
    await services.models.warm()


def _stop_on_signal() -> asyncio.Event:
    stop = asyncio.Event()
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    return stop
