"""The phrases by which people may call a table or a column, across the naming styles of frameworks."""

import os.path
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

from agent.read.conventions import TIME_WORDS, is_numeric
from agent.read.senses import LOOSE, PARTIAL, TRIMMED
from agent.read.thesaurus import is_person, vocabulary
from agent.read.words import is_past, name_words, singular, stem, stems
from agent.sources.catalog import Catalog, Column, Kind, Table

Words = tuple[str, ...]
Aliases = Iterator[tuple[Words, float]]

_TABLE_PREFIXES = {"tbl", "t", "tb", "dim", "fact", "fct", "ref", "v", "vw", "app", "wp"}
_TABLE_GENERICS = stems("data list info log record entry detail table")
_UNITS = stems(
    "cents pence usd eur gbp ms seconds secs sec s minutes hours days km kg m g c bytes mb gb pct "
    "wh kwh w kbps mbps ppm sqm millions thousands"
)
_GENERICS = stems("count num number total amount quantity code name type is has was flag yn of")
_AIMS = stems("budget estimated planned target quota")  # "hours" are not `budget_hours`
_OCCASIONS = stems("session run attempt event instance")  # a "class session" is a class
_JOINED_UNIT = re.compile(r"(\w{3,}?)(ms|secs?|mins|[kmg]b|bytes|mbps|pct|cents|km|kg|count)")
MILLISECONDS = {"ms": 1, "seconds": 1000, "minutes": 60_000, "hours": 3_600_000}
_UNIT_SPELLINGS = {"sec": "seconds", "secs": "seconds", "mins": "minutes"}
_SHORT_PIECES = {"id", "at", "no", "is", "on", "by", "ts"}
_COMMON_PIECES = "date time name type code count total first last full unit line user start end year".split()


class Names:
    def __init__(self, catalog: Catalog) -> None:
        tables = catalog.tables.values()
        self._table_words = {singular(word) for table in tables for word in name_words(table.name)}
        spaced = (name_words(column.name) for table in tables for column in table.columns)
        known = {word for words in spaced if len(words) > 1 for word in words} | vocabulary()
        self._whole = known | set(_COMMON_PIECES)
        self._pieces = {word for word in self._whole | self._table_words if len(word) > 2} | _SHORT_PIECES
        self._table_prefix = _shared_prefix([table.name for table in tables])
        leads = Counter(words[0] for table in tables if len(words := name_words(table.name)) > 1)
        whole_names = {singular(table.name.lower()) for table in tables}
        self._apps = _TABLE_PREFIXES | {
            w for w, n in leads.items() if n > 1 and singular(w) not in whole_names
        }
        self.apps = {stem(word) for word in self._apps}
        self.words = cache(self._words)

    def _words(self, name: str) -> Words:
        return tuple(piece for word in name_words(name) for piece in self._split(word) or (word,))

    def _split(self, word: str) -> Words | None:
        """Take a run-together word apart: `orderitem`, `createdat`."""
        if word in self._whole or singular(word) in self._whole or word in _SHORT_PIECES:
            return (word,)
        for cut in range(len(word) - 2, 1, -1):
            head, rest = word[:cut], word[cut:]
            if head in self._pieces or (head.endswith("ed") and rest == "at"):
                if tail := self._split(rest):
                    return (head, *tail)
                if head in self._table_words and len(head) > 3 and len(singular(rest)) > 3:
                    return head, rest
        return (word,) if singular(word) in self._pieces else None

    def _table_name(self, table: Table) -> Words:
        """Django runs a model's words together, and the first may be any word at all."""
        *head, last = self.words(table.name[len(self._table_prefix) :]) or ("",)
        endings = (last[cut:] for cut in range(5, len(last) - 4) if head and last not in self._whole)
        ending = next((ending for ending in endings if singular(ending) in self._pieces), None)
        return (*head, last.removesuffix(ending), ending) if ending else (*head, last)

    def of_table(self, table: Table) -> Aliases:
        yield name_words(table.name), 0
        words = self._table_name(table)
        yield words, 0
        if len(words) > 1 and words[0] in self._apps and _without(words[1:], _GENERICS | _TABLE_GENERICS):
            words = words[1:]
            yield words, TRIMMED / 2
        yield tuple(word for word in words if stem(word) not in _TABLE_GENERICS), TRIMMED
        for cut in range(1, len(words)):
            if stem(words[cut]) not in _GENERICS | _TABLE_GENERICS:
                yield words[cut:], PARTIAL
        if len(words) > 1:
            yield ("".join(word[0] for word in words),), LOOSE
        if len(words) > 1 and stem(words[-1]) in _OCCASIONS:
            yield words[:-1], PARTIAL
        for described, cost in _of_comment(table.comment, _TABLE_GENERICS):
            yield described, cost
            yield described[-1:] if described and is_person(described[-1]) else (), cost

    def of_columns(self, table: Table) -> Iterator[tuple[Column, Words, float]]:
        prefix = _shared_prefix([column.name for column in table.columns])
        own = {stem(word) for word in self.words(table.name)}
        for column in table.columns:
            yield column, name_words(column.name), 0
            for words, cost in self._of_column(column, self.words(column.name[len(prefix) :]), own):
                yield column, words, cost
            if is_numeric(column) and (qualifier := self._table_name(table)[-2:-1]):
                yield column, (*qualifier, *name_words(column.name)), PARTIAL  # "satisfaction score"

    def _of_column(self, column: Column, words: Words, own: set[str]) -> Aliases:
        yield words, 0
        if len(words) == 1 and is_numeric(column) and (joined := _JOINED_UNIT.fullmatch(words[0])):
            yield joined.groups(), 0
            yield joined.groups()[:1], TRIMMED
        if len(words) > 1:
            yield _without(words, own), TRIMMED / 2
            bare = _without(words, _UNITS) if column.kind is not Kind.TEXT else words
            yield bare, TRIMMED / 2
            yield _without(bare, own), TRIMMED
            if column.kind is not Kind.TIME:
                yield _noun(_without(bare, _GENERICS), column), TRIMMED
                yield _noun(_without(bare, _GENERICS | own), column), TRIMMED * 2
            if len(bare) > 2 or bare[-1:] == ("version",):
                yield bare[:-1], LOOSE
            if joiner := next((word for word in bare if word in ("of", "per")), None):
                yield bare[: bare.index(joiner)], PARTIAL if joiner == "of" else LOOSE + PARTIAL
            elif (
                words[-1] != "id"
                and stem(words[0]) not in _AIMS
                and stem(words[-1]) not in TIME_WORDS - {stem("date"), stem("time")}
            ):
                for ending in (bare, words, _without(bare, _GENERICS)):
                    tails = (ending[cut:] for cut in range(1, len(ending)))
                    yield from ((tail, PARTIAL) for tail in tails if tail[1:] or not is_past(tail[0]))
        if column.kind is Kind.TIME:
            for noun in ("date", "time"):
                yield (*self.of_event(column), noun), TRIMMED
        yield from _of_comment(column.comment, frozenset())

    def of_length(self, column: Column) -> tuple[Words, int] | None:
        """For a length of time: the rest of its name, and the milliseconds in its unit."""
        *rest, unit = self.words(column.name) or ("",)
        length = MILLISECONDS.get(_UNIT_SPELLINGS.get(unit, unit))
        return (tuple(rest), length) if length and is_numeric(column) else None

    def of_event(self, column: Column) -> Words:
        """`shipped` for `shipped_at` or `date_shipped`."""
        return _without(self.words(column.name), TIME_WORDS | {"of"})

    def of_reference(self, column: Column) -> Words:
        """`editor` for `editor_id`, `approved` for `approved_by`."""
        return _without(self.words(column.name), {"id", "fk", "uuid", "by", stem("code"), "key"})


def _without(words: Words, unwanted: frozenset[str] | set[str]) -> Words:
    return tuple(word for word in words if stem(word) not in unwanted)


def _noun(words: Words, column: Column) -> Words:
    """`quantity_ordered` is not called "orders"."""
    return () if is_numeric(column) and len(words) == 1 and is_past(words[0]) else words


def _of_comment(comment: str, generics: frozenset[str]) -> Aliases:
    """A comment that opens with a few words gives another name."""
    words = _without(name_words(re.split("[,;(]", comment)[0]), generics | {"the", "a", "an"})
    if len(words) <= 3 and "=" not in comment and "null" not in words:
        yield words, LOOSE


def _shared_prefix(names: list[str]) -> str:
    prefix = os.path.commonprefix(names)  # noqa: RUF071 (these are no paths)
    return prefix if len(names) > 3 and len(prefix) > 1 and prefix not in names else ""
