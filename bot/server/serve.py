"""The body of `rowcall serve`."""

import asyncio
import gc
import logging
import signal
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from adapters.messages import Handler
from agent.errors import RowcallError
from bot.access import check_clients, idle_patterns
from bot.commands.syntax import MENU
from bot.server.apologies import apologise
from bot.server.closing import Closing
from bot.server.door import Door
from bot.settings.http import HttpOptions
from bot.settings.model import Settings
from bot.wiring import Services, open_bot

log = logging.getLogger(__name__)

GRACE_S = 3  # well inside the ten seconds that Docker allows


async def run_server(settings: Settings, *, take_over: bool = False) -> None:
    """Until a signal, or until an adapter can't go on."""
    if not (settings.slack or settings.telegram or settings.gotify or settings.http):
        raise RowcallError(
            "There is nothing to serve: add [slack] or [telegram] to the settings, [http] or [gotify.NAME]."
        )
    check_clients(settings)
    stop = _stop_on_signal()
    access, in_chat = settings.access, bool(settings.slack or settings.telegram)
    takes_questions = in_chat or bool(settings.http and settings.http.chats)
    async with open_bot(settings, take_over=take_over) as bot:
        book, door, journal = bot.book, bot.door, bot.door.journal
        await book.adopt_settings()
        if in_chat and not (access.users or access.chats or access.admins or settings.rights):
            log.warning("Nobody may ask yet: message the bot, and add the id that it gives to access.users.")
        closing = Closing(door.handle)
        work = [*listeners(settings, closing.handle, journal.saved), book.serve(GRACE_S)]
        if in_chat:
            work.append(journal.keep_recovering(partial(apologise, settings)))
        if settings.http:
            work.append(_listen_to_http(settings.http, door, closing, bot.services))
        gc.freeze()  # or so many lasting objects would put off every full collection
        parts = [asyncio.create_task(part) for part in (*work, stop.wait())]
        warming = asyncio.create_task(_warm_up(settings, bot.services, takes_questions))
        await asyncio.wait([*parts, *bot.chores], return_when=asyncio.FIRST_COMPLETED)
        closing.begin(GRACE_S)
        for task in (*parts, warming):
            task.cancel()
        for outcome in await asyncio.gather(*parts, warming, return_exceptions=True):
            if isinstance(outcome, Exception):
                raise outcome
    log.info("Stopped.")


def listeners(
    settings: Settings, handle: Handler, make_safe: Callable[[], Awaitable[object]] | None = None
) -> Iterator[Coroutine[Any, Any, None]]:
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
            make_safe=make_safe,
            webhook=Webhook(str(url), telegram.webhook_host, telegram.webhook_port) if url else None,
        )


def _listen_to_http(
    options: HttpOptions, door: Door, closing: Closing, services: Services
) -> Coroutine[Any, Any, None]:
    from adapters.http.server import listen_to_http
    from bot.server.desk import Desk
    from bot.server.http import make_app

    if not options.chats:
        log.info("HTTP has no token, so only /healthz answers: set http.token to open the rest.")
    app = make_app(options, Desk(door, closing, services.agent, services.cache))
    return listen_to_http(app, options.host, options.port, GRACE_S + 2)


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
