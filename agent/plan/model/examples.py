"""Worked examples for the SQL model: the owner's, and some that the direct route solves on this schema."""

from collections.abc import Iterator
from itertools import islice

from agent.errors import QueryError, RefusedError
from agent.plan import samples
from agent.plan.plan import Plan
from agent.plan.saved import examples_of
from agent.read.cues import Cue
from agent.read.reading import Reading, read
from agent.run.database import Database
from agent.sources.catalog import Table

_APPROVED = 2
_GENERATED = 2


async def examples(reading: Reading, tables: list[Table], database: Database) -> list[tuple[str, str]]:
    """Queries with their questions, the nearest last."""
    generated = islice(samples.solved(_like(reading, tables), database), _GENERATED)
    plans = [*reversed(list(generated)), *await _approved(reading, database)]
    return list({plan.sql: plan.request for plan in plans}.items())


async def _approved(reading: Reading, database: Database) -> list[Plan]:
    def links(of: Reading) -> set[object]:
        return {sense.column or sense.table for span in of.links for sense in span.best()}

    found = []
    for example in examples_of(database):
        other = read(example.question, database.lexicon, reading.now)
        plan = Plan.of(example.sql, other, database.source.name)
        words = {token.word for token in other.unknown} & {token.word for token in reading.unknown}
        if likeness := len(links(other) & links(reading)) + len(words):
            try:
                await database.source.guard(database.bind(plan), database.rights)
            except (QueryError, RefusedError):
                continue  # it reads what this chat may not see
            found.append((likeness, plan))
    return [plan for _, plan in sorted(found, key=lambda entry: entry[0])[-_APPROVED:]]


def _like(reading: Reading, tables: list[Table]) -> Iterator[str]:
    """First the question itself less the words that are not understood, then simple ones on its tables."""
    unknown = reading.unknown
    if unknown:
        kept = (reading.text[token.start : token.end] for token in reading.tokens if token not in unknown)
        yield " ".join(kept).replace(" ?", "?").replace(" ,", ",").replace(" 's", "'s").replace(" .", ".")
    when = f" {reading.windows[0].phrase}" if reading.windows else ""
    keys = [table.key for table in tables[:3]]
    for child in tables[:3]:
        for join in reading.lexicon.paths.parents[child.key]:
            if join.parent in keys and join.parent != child.key:
                parent, children = reading.lexicon.catalog.tables[join.parent], samples.many(child)
                if reading.has(Cue.NOT):
                    yield f"which {samples.many(parent)} have no {children}{when}?"
                elif reading.has(Cue.MOST, Cue.HIGHEST, Cue.TOP, Cue.COMMONEST):
                    yield f"which {samples.one(parent)} has the most {children}{when}?"
                else:
                    yield f"how many {children} per {samples.one(parent)}{when}?"
    for table in tables[:2]:
        yield f"how many {samples.many(table)}{when}?"
