"""Plans that a model wrote and the checks passed, kept for the next asker and for any window."""

import re

from agent.cache.store import Cache
from agent.plan.plan import Plan
from agent.read.reading import Reading
from agent.run.database import Database

PLAN_TTL_S = 30 * 24 * 3600
CHOICE_TTL_S = 24 * 3600
_DATE = re.compile(r"\b(?:19|20)\d\d\b|\b1\d{9}(?:\d{3})?\b")
_LEADS = ("on", "in", "during", "over", "for")
_NEED_NO_LEAD = (
    "today",
    "tonight",
    "yesterday",
    "tomorrow",
    "this",
    "last",
    "next",
    "since",
    "before",
    "after",
)
_TIMELY = re.compile(r"\b\w*(?:last|this|today|yesterday|prev)\w*")


def wording(reading: Reading, *, any_window: bool) -> str:
    """The question, less what doesn't change its meaning: case, spacing and closing punctuation."""
    words = [f'"{token.text}"' if token.quoted else token.word for token in reading.tokens]
    for span in reversed([span for span in reading.spans if span.window] if any_window else []):
        assert span.window
        # "On 1 March" is said where "today" would be; but the "in" of "signed in today" is the verb's.
        led = span.start and words[span.start - 1] in _LEADS and words[span.start] not in _NEED_NO_LEAD
        words[span.start - bool(led) : span.end] = [f"<{bool(span.window.start)} {bool(span.window.end)}>"]
    return " ".join(words).rstrip("?!. ")


def takes_any_window(sql: str, reading: Reading) -> bool:
    """Whether the windows reach the query by its parameters and in no other way."""
    bounds = sum(bool(window.start) + bool(window.end) for window in reading.windows)
    parameters = set(re.findall(r":(?:start|end)\d?\b", sql))
    built_in = _DATE.search(sql) or _aliases_a_phrase(sql, reading) or _divides_by_a_length(sql, reading)
    return len(parameters) == bounds and not built_in


def freezes_a_date(sql: str, reading: Reading) -> bool:
    """A relative date, written out: right today and wrong tomorrow."""
    return any(date not in reading.text for date in _DATE.findall(sql))


def _aliases_a_phrase(sql: str, reading: Reading) -> bool:
    """As `AS last_week` does, and a column named `last_login` does not."""
    tables = reading.lexicon.catalog.tables.values()
    return any(
        not any(table.name.lower() == word or table.column(word) for table in tables)
        for word in set(_TIMELY.findall(sql.lower().replace("nulls last", "")))
    )


def _divides_by_a_length(sql: str, reading: Reading) -> bool:
    """As a daily average over a week does, by 7."""
    hours = [(w.end - w.start).total_seconds() / 3600 for w in reading.windows if w.start and w.end]
    lengths = {round(length / unit) for length in hours for unit in (1, 24, 168, 730)}
    return any(int(divisor) in lengths for divisor in re.findall(r"/ *(\d+)", sql))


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
        if freezes_a_date(sql, reading):
            return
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
        terms = database.lexicon.glossary.model_dump_json(exclude={"examples"})  # with those taught since
        return [database.key("plan", self._context, terms, text) for text in wordings]
