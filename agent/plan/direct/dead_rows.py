"""The rows that nobody means, unless they ask for them: deleted, departed, cancelled or void."""

from collections.abc import Iterator

from agent.plan.direct.draft import Draft
from agent.plan.direct.query import Aggregate, Query, Test
from agent.read import conventions
from agent.read.reading import Reading
from agent.read.senses import Meaning
from agent.read.words import stems
from agent.sources.catalog import Column, Kind, Table

Exclusion = tuple[Column, Test]
_CALLED_OFF = stems("cancelled void voided draft expired")


def dead_rows(query: Query, draft: Draft, reading: Reading) -> list[Exclusion]:
    tables = reading.lexicon.catalog.tables
    nouns = [*draft.groups, draft.subject, *(measure.item for measure in draft.measures)]
    named = [item.sense.table for item in nouns if item and item.means(Meaning.TABLE)]
    has_figures = draft.measures or (draft.key and draft.key.function)
    keys = [item.sense.column for item, *_ in draft.conditions if not item.negated]
    if not has_figures and any(column and column.unique for column in keys):
        return []  # one row is asked for by name
    found = [
        *filter(None, (deleted(tables[key]) for key in dict.fromkeys([query.table, *named]))),
        *_departed(tables[query.table], query, draft, reading),
        *_void(tables[query.table], draft, reading),
    ]
    asked = {item.sense.column for item in draft.items if item.senses}
    return [(column, test) for column, test in found if column not in asked]


def deleted(table: Table) -> Exclusion | None:
    if mark := conventions.deletion_mark(table):
        return mark, Test("=", (True,)) if mark.kind is Kind.BOOLEAN else Test("present")
    return None


def _departed(table: Table, query: Query, draft: Draft, reading: Reading) -> Iterator[Exclusion]:
    """Those who have left are not among how many we have, nor do they bring in a monthly sum."""
    words = {token.word for token in reading.tokens}
    is_history = draft.windows or draft.grain or query.share or words & {"ever", "all", "time", "did"}
    is_state = any(
        isinstance(shown, Aggregate) and shown.function in ("count", "sum") for shown in query.select
    )
    is_about_leaving = any(
        item.sense.column
        and (conventions.is_state(item.sense.column) or "reason" in item.sense.column.name.lower())
        for item in draft.items
        if item.senses
    )
    if (end := conventions.departure(table)) and is_state and not is_history and not is_about_leaving:
        yield end, Test("happened")


def _void(table: Table, draft: Draft, reading: Reading) -> Iterator[Exclusion]:
    """A void sale brought nothing in; what was called off is neither coming up nor still to be done."""
    measures = filter(None, (*draft.measures, draft.key))
    is_revenue = any(
        measure.item.sense.term == "revenue" and measure.item.sense.column for measure in measures
    )
    is_undone = any(item.negated and item.means(Meaning.EVENT) for item, *_ in draft.conditions)
    is_ahead = any(w.start and w.start >= reading.now for w in reading.windows) and conventions.occasions(
        table
    )
    status, void = conventions.void_states(table)
    if not is_revenue:
        void = {label: code for label, code in void.items() if stems(label) & _CALLED_OFF}
    if status and void and (is_revenue or is_undone or is_ahead):
        yield status, Test("=", tuple(void.values()))
    if is_revenue and not status:
        marks = (c for c in table.columns if conventions.is_milestone(c) and conventions.is_void(c.name))
        yield from ((mark, Test("present")) for mark in marks)
