"""Plans that a model wrote and the checks passed, kept for the next asker and for any window."""

import re

from agent.cache.store import Cache
from agent.plan.plan import Plan
from agent.read.reading import Reading
from agent.run.database import Database

PLAN_TTL_S = 30 * 24 * 3600
CHOICE_TTL_S = 24 * 3600
_DATE = re.compile(r"\b(?:19|20)\d\d\b|\b1\d{9}(?:\d{3})?\b")


def wording(reading: Reading, *, any_window: bool) -> str:
    """The question, less what doesn't change its meaning: case, spacing and closing punctuation."""
    words = [f'"{token.text}"' if token.quoted else token.word for token in reading.tokens]
    for span in reversed([span for span in reading.spans if span.window] if any_window else []):
        assert span.window
        words[span.start : span.end] = [f"<{bool(span.window.start)} {bool(span.window.end)}>"]
    return " ".join(words).rstrip("?!. ")


def takes_any_window(sql: str, reading: Reading) -> bool:
    """Whether the windows reach the query by its parameters and in no other way."""
    bounds = sum(bool(window.start) + bool(window.end) for window in reading.windows)
    parameters = set(re.findall(r":(?:start|end)\d?\b", sql))
    aliases_a_phrase = any(stem in sql.lower() for stem in ("last", "this", "today", "yesterday", "prev"))
    return len(parameters) == bounds and not _DATE.search(sql) and not aliases_a_phrase


class Plans:
    def __init__(self, cache: Cache, context: str) -> None:
        """`context` is whatever else a plan depends on: the glossary and the model."""
        self._cache = cache
        self._context = context

    async def find(self, reading: Reading, database: Database) -> Plan | None:
        for key in self._keys(reading, database):
            if sql := await self._cache.get(key):
                return Plan.of(sql, reading, database.source.name)
        return None

    async def keep(self, sql: str, reading: Reading, database: Database) -> None:
        if any(date not in reading.text for date in _DATE.findall(sql)):
            return  # a relative date, frozen: right today and wrong tomorrow
        keys = self._keys(reading, database)
        await self._cache.set(keys[-1] if takes_any_window(sql, reading) else keys[0], sql, PLAN_TTL_S)

    async def offer(self, plan: Plan, choice: Reading, database: Database) -> None:
        """Have a clarifying question's choice ready, for when it is picked."""
        await self._cache.set(self._keys(choice, database)[0], plan.sql, CHOICE_TTL_S)

    async def forget(self, reading: Reading, database: Database) -> None:
        for key in self._keys(reading, database):
            await self._cache.delete(key)

    def _keys(self, reading: Reading, database: Database) -> list[str]:
        wordings = dict.fromkeys(wording(reading, any_window=any_window) for any_window in (False, True))
        return [database.key("plan", self._context, text) for text in wordings]
