"""The one place where settings become running parts."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from agent.agent import Agent
from agent.sources.connect import open_source

from agent.cache.store import Cache, open_cache
from agent.errors import RowcallError
from agent.models.client import Models
from agent.question import Rights
from agent.sources.source import Source
from bot.settings import Settings


@dataclass(frozen=True)
class Services:
    agent: Agent
    sources: list[Source]
    models: Models
    cache: Cache

    async def source_problems(self) -> list[str]:
        """Read every catalog ahead of the first question, and say why any can't be read."""
        return [problem for problem in await asyncio.gather(*map(_problem, self.sources)) if problem]


@asynccontextmanager
async def open_services(settings: Settings, *, use_models: bool = True) -> AsyncIterator[Services]:
    """Nothing connects until it is used."""
    if not settings.sources:
        raise RowcallError(
            "No database is set: give --db URL, or add [sources.NAME] with its `url` to rowcall.toml."
        )
    async with AsyncExitStack() as stack:
        sources = []
        for name, options in settings.sources.items():
            sources.append(open_source(name, options, settings.limits, settings.timezone))
            stack.push_async_callback(sources[-1].close)
        cache = open_cache(settings.redis_url.get_secret_value() if settings.redis_url else None)
        stack.push_async_callback(cache.close)
        models = Models(settings.models)
        stack.push_async_callback(models.close)
        agent = Agent(sources, models if use_models else None, cache, settings.timezone, settings.glossary)
        yield Services(agent, sources, models, cache)


async def _problem(source: Source) -> str | None:
    try:
        await source.catalog(Rights())
    except RowcallError as error:
        return str(error)
    return None
