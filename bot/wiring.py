"""The one place where settings become running parts."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from hashlib import sha256
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from adapters.posts import Sender
from agent.agent import Agent
from agent.cache.store import Cache, open_cache
from agent.errors import RowcallError
from agent.models.client import Models
from agent.question import Rights
from agent.read.glossary import NO_GLOSSARY
from agent.sources.connect import open_source
from agent.sources.source import Source
from bot.settings import Settings

if TYPE_CHECKING:
    from digests.book import Book
    from digests.reporter import Reporter


@dataclass(frozen=True)
class Services:
    agent: Agent
    sources: list[Source]
    models: Models
    cache: Cache
    agent_in: Callable[[ZoneInfo], Agent]  # for a digest, which may have its own time zone

    async def source_problems(self) -> list[str]:
        """Read every catalog ahead of the first question, and say why any can't be read."""
        return [problem for problem in await asyncio.gather(*map(_problem, self.sources)) if problem]


@asynccontextmanager
async def open_services(settings: Settings, *, use_models: bool = True) -> AsyncIterator[Services]:
    """Nothing connects until it is used, or there is a glossary to check."""
    if not settings.sources:
        raise RowcallError(
            "No database is set: give --db URL, or add [sources.NAME] with its `url` to rowcall.toml."
        )
    async with AsyncExitStack() as stack:

        def sources_in(zone: ZoneInfo) -> list[Source]:
            opened = [open_source(*source, settings.limits, zone) for source in settings.sources.items()]
            for source in opened:
                stack.push_async_callback(source.close)
            return opened

        def agent_in(zone: ZoneInfo) -> Agent:
            """With connections of its own, since a session's zone decides where its days begin."""
            if zone.key not in agents:
                agents[zone.key] = Agent(sources_in(zone), None, cache, zone, settings.glossary)
            return agents[zone.key]

        sources = sources_in(settings.timezone)
        cache = open_cache(settings.redis_url.get_secret_value() if settings.redis_url else None)
        stack.push_async_callback(cache.close)
        models = Models(settings.models)
        stack.push_async_callback(models.close)
        agent = Agent(sources, models if use_models else None, cache, settings.timezone, settings.glossary)
        agents = {settings.timezone.key: agent}
        if settings.glossary != NO_GLOSSARY:
            await agent.check_glossary()
        yield Services(agent, sources, models, cache, agent_in)


@asynccontextmanager
async def open_book(
    settings: Settings, services: Services, clock: Callable[[], datetime] = lambda: datetime.now(UTC)
) -> AsyncIterator["Book"]:
    """The digests and alerts, on the store. Its libraries are imported here, so that `ask` loads none."""
    from bot.access import destination_rights
    from bot.store.database import open_database
    from bot.store.digests import DigestStore
    from digests.book import Book
    from digests.chats import Chats

    async with AsyncExitStack() as stack:
        url = settings.store_url.get_secret_value() if settings.store_url else None
        store = DigestStore(await stack.enter_async_context(open_database(url, settings.data_dir)))
        senders = dict(_senders(settings))
        for sender in senders.values():
            stack.push_async_callback(sender.close)
        platforms = {admin: "telegram" if admin.isdecimal() else "slack" for admin in settings.access.admins}
        admins = [f"{platform}:{admin}" for admin, platform in platforms.items() if platform in senders]
        chats = Chats(store, senders, partial(destination_rights, settings), admins)
        written = settings.digests | settings.alerts
        yield Book(store, make_reporter(settings, services), chats, written, settings.timezone, clock)


def make_reporter(settings: Settings, services: Services) -> "Reporter":
    from digests.reporter import Reporter

    vocabulary = settings.glossary.model_dump_json() + repr(sorted(settings.sources))
    return Reporter(services.agent_in, list(settings.sources), sha256(vocabulary.encode()).hexdigest())


def _senders(settings: Settings) -> Iterator[tuple[str, Sender]]:
    if slack := settings.slack:
        from adapters.slack.sender import SlackSender

        yield "slack", SlackSender(slack.bot_token.get_secret_value(), str(slack.api_url))
    if telegram := settings.telegram:
        from adapters.telegram.sender import TelegramSender

        yield "telegram", TelegramSender(telegram.token.get_secret_value(), str(telegram.api_url))
    if settings.gotify:
        from adapters.gotify import Application, GotifySender

        applications = {
            name: Application(str(options.url), options.token.get_secret_value(), options.priority)
            for name, options in settings.gotify.items()
        }
        yield "gotify", GotifySender(applications)


async def _problem(source: Source) -> str | None:
    try:
        await source.catalog(Rights())
    except RowcallError as error:
        return str(error)
    return None
