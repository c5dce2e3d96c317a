"""The sources that a chat may use, each with its lexicon."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from typing import Protocol
from zoneinfo import ZoneInfo

from agent.cache.shared_work import SharedWork
from agent.check.terms import visible_terms
from agent.errors import RefusedError, UnavailableError
from agent.question import Rights
from agent.read.glossary import NO_GLOSSARY, Glossary
from agent.read.lexicon import Lexicon
from agent.run.clocks import Zones
from agent.run.database import Database
from agent.sources.catalog import Catalog
from agent.sources.source import Source

log = logging.getLogger(__name__)


class Taught(Protocol):
    async def glossary(self) -> Glossary:
        """What admins have added to the owner's glossary. The same object until that changes."""


class Databases:
    def __init__(
        self,
        sources: Sequence[Source],
        glossary: Glossary,
        zone: ZoneInfo,
        clock: Callable[[ZoneInfo], datetime],
        taught: Taught | None = None,
    ) -> None:
        self._sources = sources
        self._written = self._glossary = glossary
        self._taught = taught
        self._added = NO_GLOSSARY
        self._zone = zone
        self._clock = clock
        self._lexicons: dict[tuple[str, Rights], tuple[Glossary, Lexicon]] = {}
        self._building = SharedWork()

    async def all(self, rights: Rights) -> list[Database]:
        """Less those that have been down since the start: see `unread`."""
        found, failure = [], None
        for source in self._allowed(rights):
            try:
                found.append(await self._open(source, rights))
            except UnavailableError as error:
                # Its words still count, or its questions would be answered from another source.
                if known := self._lexicons.get((source.name, rights)):
                    found.append(self._database(source, rights, known[1]))
                else:
                    failure = error
        if failure and not found:
            raise failure
        if failure:
            log.warning("%s", failure)
        return found

    def unread(self, found: Sequence[Database]) -> list[str]:
        """The allowed sources that `all` left out. Any question may be about one of them."""
        names = {database.source.name for database in found}
        return [source.name for source in self._allowed(found[0].rights) if source.name not in names]

    def hidden_terms(self, found: Sequence[Database]) -> list[str]:
        """Those that are defined, but mean nothing in any of these."""
        glossary, lexicons = self._glossary, [database.lexicon for database in found]
        seen = {name for one in lexicons for name in (*one.glossary.filters, *one.glossary.measures)}
        seen |= {name for name, to in glossary.synonyms.items() if any(one.targets(to) for one in lexicons)}
        return [
            name for name in (*glossary.filters, *glossary.measures, *glossary.synonyms) if name not in seen
        ]

    async def one(self, name: str | None, rights: Rights) -> Database:
        sources = [source for source in self._allowed(rights) if name in (None, source.name)]
        if len(sources) != 1:
            names = ", ".join(source.name for source in self._allowed(rights))
            problem = f"There is no source named {name}" if name else "There are several sources"
            raise RefusedError(f"{problem}: name one of {names}.")
        return await self._open(sources[0], rights)

    def _allowed(self, rights: Rights) -> list[Source]:
        allowed = [source for source in self._sources if rights.allows(source.name)]
        if not allowed:
            raise RefusedError("This chat may use no source: ask my owner to allow one.")
        return allowed

    async def _open(self, source: Source, rights: Rights) -> Database:
        catalog, glossary = await source.catalog(rights), await self._current_glossary()
        built_from, lexicon = self._lexicons.get((source.name, rights), (None, None))
        if lexicon is None or lexicon.catalog is not catalog or built_from is not glossary:
            build = partial(_lexicon, source, rights, catalog, glossary)
            lexicon = await self._building.run(f"{id(catalog)} {id(glossary)}", build)
            self._lexicons[source.name, rights] = glossary, lexicon
        return self._database(source, rights, lexicon)

    async def _current_glossary(self) -> Glossary:
        """A taught question outranks a written one, as it is the later word."""
        if self._taught and (added := await self._taught.glossary()) is not self._added:
            written = self._written
            joined = {
                "synonyms": added.synonyms | written.synonyms,
                "filters": added.filters | written.filters,
                "measures": added.measures | written.measures,
                "examples": (*added.examples, *written.examples),
            }
            self._added, self._glossary = added, written.model_copy(update=joined)
        return self._glossary

    def _database(self, source: Source, rights: Rights, lexicon: Lexicon) -> Database:
        zones = Zones(self._zone, ZoneInfo(source.options.naive_timezone))
        return Database(source, rights, lexicon, zones, self._clock(self._zone).replace(microsecond=0))


async def _lexicon(source: Source, rights: Rights, catalog: Catalog, glossary: Glossary) -> Lexicon:
    return await asyncio.to_thread(Lexicon, catalog, await visible_terms(glossary, source, catalog, rights))
