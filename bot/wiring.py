"""The one place where settings become running parts."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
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
from agent.run.databases import Taught
from agent.sources.connect import open_source
from agent.sources.source import Source
from agent.tools.tool import Tool
from bot.settings.model import Settings
from bot.store.identity import Identity
from bot.store.peek import peek_at_lessons
from bot.teaching.lessons import AsTaught
from bot.teaching.notebook import Notebook

if TYPE_CHECKING:
    from bot.server.door import Door
    from bot.store.database import Database
    from bot.store.owner import Use
    from digests.book import Book
    from digests.reporter import Reporter

Clock = Callable[[], datetime]
_NOW = partial(datetime.now, UTC)


@dataclass(frozen=True)
class Services:
    agent: Agent
    sources: list[Source]
    models: Models
    cache: Cache
    taught: Taught
    agent_in: Callable[[ZoneInfo], Agent]  # for a digest, which may have its own time zone

    async def source_problems(self) -> list[str]:
        """Read every catalog ahead of the first question, and say why any can't be read."""
        return [problem for problem in await asyncio.gather(*map(_problem, self.sources)) if problem]


@dataclass(frozen=True)
class Bot:
    services: Services
    book: "Book"
    door: "Door"
    chores: list[asyncio.Task[None]]  # each ends only by a bug, which closing the bot then raises


@asynccontextmanager
async def open_services(
    settings: Settings, *, use_models: bool = True, taught: Taught | None = None
) -> AsyncIterator[Services]:
    """Nothing connects until it is used, or there is a glossary to check."""
    _require_a_source(settings)
    taught = taught or AsTaught(await asyncio.to_thread(peek_at_lessons, settings))
    async with AsyncExitStack() as stack:

        def sources_in(zone: ZoneInfo) -> list[Source]:
            opened = [open_source(*source, settings.limits, zone) for source in settings.sources.items()]
            for source in opened:
                stack.push_async_callback(source.close)
            return opened

        def agent_in(zone: ZoneInfo) -> Agent:
            """With connections of its own, since a session's zone decides where its days begin."""
            if zone.key not in agents:
                agents[zone.key] = Agent(
                    sources_in(zone), None, cache, zone, settings.glossary, taught=taught, tools=tools
                )
            return agents[zone.key]

        sources, tools = sources_in(settings.timezone), list(_tools(settings))
        cache = open_cache(settings.redis_url.get_secret_value() if settings.redis_url else None)
        stack.push_async_callback(cache.close)
        models = Models(settings.models)
        stack.push_async_callback(models.close)
        agent = Agent(
            sources,
            models if use_models else None,
            cache,
            settings.timezone,
            settings.glossary,
            taught=taught,
            tools=tools,
            exploring=settings.explore,
        )
        agents = {settings.timezone.key: agent}
        if settings.glossary != NO_GLOSSARY:
            await agent.teaching.check_glossary(settings.glossary)
        yield Services(agent, sources, models, cache, taught, agent_in)


@asynccontextmanager
async def open_bot(
    settings: Settings, *, use_models: bool = True, take_over: bool = False, clock: Clock = _NOW
) -> AsyncIterator[Bot]:
    """All that a server needs, but for its listeners."""
    from bot.access import Access
    from bot.audit import AuditLog
    from bot.commands.digests import Digests
    from bot.commands.dispatch import Commands
    from bot.commands.tasks import Confirmations
    from bot.server.door import Door
    from bot.server.journal import Journal
    from bot.store.audit import AuditStore
    from bot.store.digests import DigestStore
    from bot.store.waiting import WaitingStore

    async with AsyncExitStack() as stack:
        store = await stack.enter_async_context(open_store(settings, "take over" if take_over else "serve"))
        notebook = await open_notebook(settings, store)
        services = await stack.enter_async_context(
            open_services(settings, use_models=use_models, taught=notebook)
        )
        book = await stack.enter_async_context(open_book(settings, services, clock, store))
        audit = AuditLog(AuditStore(store), settings.access.log_days)
        stack.push_async_callback(audit.close)
        journal = Journal(WaitingStore(store))
        stack.push_async_callback(journal.close)
        upkeep = audit.keep_writing(), audit.keep_pruning(), notebook.keep_current(), journal.keep_writing()
        chores = [asyncio.create_task(chore) for chore in upkeep]
        for chore in chores:
            stack.push_async_callback(_stop, chore)
        tasks = Confirmations(settings.tasks, services.cache, audit.record)
        commands = Commands(
            services.agent,
            services.cache,
            notebook,
            Digests(book),
            book.tell_admins,
            tasks,
            settings.pictures,
        )
        access, rate = Access(settings, DigestStore(store)), settings.access.messages_per_minute
        yield Bot(services, book, Door(access, commands, services.cache, audit, journal, rate), chores)


@asynccontextmanager
async def open_store(settings: Settings, use: "Use" = "write") -> AsyncIterator["Database"]:
    """Its libraries are imported here, so that `ask` loads none."""
    from bot.store.database import open_database
    from bot.store.owner import claim

    _require_a_source(settings)
    url = settings.store_url.get_secret_value() if settings.store_url else None
    async with open_database(url, settings.data_dir) as store:
        await claim(store, Identity.of(settings), use)
        yield store


async def open_notebook(settings: Settings, store: "Database") -> Notebook:
    from bot.store.lessons import LessonStore

    notebook = Notebook(LessonStore(store), settings.glossary)
    await notebook.lessons()
    return notebook


@asynccontextmanager
async def open_book(
    settings: Settings, services: Services, clock: Clock = _NOW, database: "Database | None" = None
) -> AsyncIterator["Book"]:
    """The digests and alerts, on the store, which is opened unless it is given."""
    from bot.access import destination_rights
    from bot.store.digests import DigestStore
    from digests.book import Book
    from digests.chats import Chats

    async with AsyncExitStack() as stack:
        store = DigestStore(database or await stack.enter_async_context(open_store(settings)))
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

    written = settings.glossary.model_dump_json() + repr(sorted(settings.sources))

    async def vocabulary() -> str:
        taught = (await services.taught.glossary()).model_dump_json()
        return sha256((written + taught).encode()).hexdigest()

    return Reporter(services.agent_in, list(settings.sources), vocabulary)


def _tools(settings: Settings) -> Iterator[Tool]:
    if settings.prometheus:
        from agent.tools.prometheus.tool import Prometheus

        yield Prometheus(settings.prometheus, settings.limits.max_rows)
    if settings.kubernetes:
        from agent.tools.kubernetes import Kubernetes

        yield Kubernetes(settings.kubernetes, settings.limits.max_rows)
    if settings.tasks:
        from agent.tools.tasks import Tasks

        yield Tasks(settings.tasks)


def _senders(settings: Settings) -> Iterator[tuple[str, Sender]]:
    if slack := settings.slack:
        from adapters.slack.sender import SlackSender

        yield "slack", SlackSender(*slack.login)
    if telegram := settings.telegram:
        from adapters.telegram.sender import TelegramSender

        yield "telegram", TelegramSender(*telegram.login)
    if settings.gotify:
        from adapters.gotify import Application, GotifySender

        applications = {
            name: Application(*options.login, options.priority) for name, options in settings.gotify.items()
        }
        yield "gotify", GotifySender(applications)


def _require_a_source(settings: Settings) -> None:
    if not settings.sources:
        raise RowcallError(
            "No database is set: run `rowcall init`, give --db URL, or add [sources.NAME] to rowcall.toml."
        )


async def _stop(task: asyncio.Task[None]) -> None:
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task


async def _problem(source: Source) -> str | None:
    try:
        await source.catalog(Rights())
    except RowcallError as error:
        return str(error)
    return None
