"""Worked examples for the SQL model: the owner's, and some that the direct route solves on this schema."""

from collections.abc import Iterator
from itertools import islice

from agent.errors import QueryError, RefusedError
from agent.plan import samples
from agent.plan.plan import Plan
from agent.plan.saved import examples_of
from agent.read import conventions
from agent.read.cues import RANKS, Cue
from agent.read.reading import Reading
from agent.run.database import Database
from agent.sources.catalog import Table

_APPROVED = 2
_GENERATED = 1


async def examples(reading: Reading, tables: list[Table], database: Database) -> list[tuple[str, str]]:
    """Queries with their questions, the nearest last."""
    generated = islice(samples.solved(_like(reading, tables), database), _GENERATED)
    plans = [*generated, *await _approved(reading, database)]
    return list({plan.sql: plan.request for plan in plans}.items())


async def _approved(reading: Reading, database: Database) -> list[Plan]:
    def links(of: Reading) -> set[object]:
        return {sense.column or sense.table for span in of.links for sense in span.best()}

    found = []
    for example in examples_of(database):
        other = database.read(example.question)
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
    """Simple questions of the same shape, on the same tables. One of another shape would be copied."""
    when = f" {reading.windows[0].phrase}" if reading.windows else ""
    linked = {sense.table for span in reading.links for sense in span.best()}
    tables = [table for table in tables if table.key in linked][:3]
    for child in tables:
        for parent in tables:
            if child is parent or parent.key not in reading.lexicon.paths.upward(child.key):
                continue
            if reading.has(Cue.NOT):
                yield f"which {samples.many(parent)} have no {samples.many(child)}{when}?"
            elif reading.has(*RANKS):
                yield f"which {samples.one(parent)} has the most {samples.many(child)}{when}?"
            elif reading.has(Cue.EACH, Cue.BY):
                yield f"how many {samples.many(child)} per {samples.one(parent)}{when}?"
    for table in tables:
        if grain := next((span.text for span in reading.gist if span.cue is Cue.GRAIN), None):
            yield f"{samples.many(table)} {grain}{when}"
        if when or conventions.deletion_mark(table):
            yield f"how many {samples.many(table)}{when}?"
