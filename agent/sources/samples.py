"""A bounded look at the stored values: what text a column holds, and how it stores times and flags."""

import re
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from agent.errors import QueryError, RefusedError
from agent.guard.access import Access
from agent.guard.statement import read_statement
from agent.guard.trace import trace
from agent.guard.verdict import judge
from agent.sources.catalog import Clock, Column, Dialect, Kind, Table
from agent.sources.driver import Bounds, Driver
from agent.sources.kinds import may_be_disguised, sampled_kind
from agent.sources.schema import Relation, Schema, quote

SMALL_TABLE_ROWS = 10_000  # read whole
LARGE_TABLE_SAMPLE_ROWS = 1_000
MAX_VALUES = 5_000
MAX_VALUE_CHARS = 100
QUERY_COST_CELLS = 1_000  # a query's round trips take as long as reading this many cells


@dataclass(frozen=True)
class Budget:
    """In cells, so that a busy machine learns as much as an idle one; the times are a last resort."""

    cells: int
    seconds: float
    query_seconds: float


FIRST_BUDGET = Budget(cells=250_000, seconds=3, query_seconds=1)
BACKGROUND_BUDGET = Budget(cells=2_000_000, seconds=60, query_seconds=2)


@dataclass(frozen=True)
class ColumnSample:
    kind: Kind
    clock: Clock | None
    values: tuple[str, ...] = ()
    all_values: bool = False
    repeats: bool = False
    is_binary: bool = False


@dataclass(frozen=True)
class Sample:
    rows: int
    columns: dict[str, ColumnSample]


def with_sample(table: Table, sample: Sample) -> Table:
    columns = [
        replace(column, **vars(sample.columns[column.name])) if column.name in sample.columns else column
        for column in table.columns
    ]
    return replace(table, rows=sample.rows, columns=tuple(columns))


async def take_samples(driver: Driver, access: Access, budget: Budget) -> tuple[dict[str, Sample], bool]:
    """Sample the cheapest tables first, and say whether all were reached."""
    dialect = access.schema.dialect
    samples, waiting = {}, []
    for key, table in access.tables.items():
        columns = [column for column in table.columns if _is_wanted(column, dialect)]
        relation = access.schema.relations[key]
        if relation.is_empty:
            samples[key] = Sample(0, {c.name: _summarise(c, (), [], True, dialect) for c in columns})
        elif columns and _is_cheap(relation, access.schema):
            waiting.append((QUERY_COST_CELLS + min(table.rows, _limit(table)) * len(columns), table, columns))
    cells, deadline = budget.cells, time.monotonic() + budget.seconds
    for cost, table, columns in sorted(waiting, key=lambda entry: entry[0]):
        cells -= cost
        if cells < 0 or time.monotonic() > deadline:
            return samples, False
        try:
            samples[table.key] = await _sample(driver, access, table, columns, budget.query_seconds)
        except (QueryError, RefusedError):  # locked, slow or just dropped: it goes without, this time
            continue
    return samples, all(table.key in samples for _, table, _ in waiting)


def _is_wanted(column: Column, dialect: Dialect) -> bool:
    return (column.kind == Kind.TEXT and not column.all_values) or may_be_disguised(column, dialect)


def _is_cheap(relation: Relation, schema: Schema) -> bool:
    """Stored here, or a view that only picks from one small table."""
    if relation.is_stored or relation.is_external:
        return not relation.is_external
    if len(relation.reads) != 1:
        return False
    base = schema.relations[relation.reads[0]]
    if not base.is_stored or base.is_external or base.table.rows > SMALL_TABLE_ROWS:
        return False
    try:
        _, found = trace(read_statement(relation.definition, schema.dialect), schema, lambda _: {})
    except (QueryError, RefusedError):
        return False
    return len(found.ranges) == 1


def _limit(table: Table) -> int:
    # Estimates are rough, so a table that is said to be just too large gets the benefit of the doubt.
    return SMALL_TABLE_ROWS if table.rows <= SMALL_TABLE_ROWS * 1.1 else LARGE_TABLE_SAMPLE_ROWS


async def _sample(
    driver: Driver, access: Access, table: Table, columns: list[Column], seconds: float
) -> Sample:
    dialect = access.schema.dialect
    cells = ", ".join(_shortened(column, dialect) for column in columns)
    name = f"{quote(table.schema, dialect)}.{quote(table.name, dialect)}"
    verdict = judge(f"SELECT {cells} FROM {name} t", access)
    result = await driver.fetch(verdict, Bounds(_limit(table), 32_000_000, seconds))
    whole = not result.truncated
    texts = [column.name for column in columns if column.kind == Kind.TEXT]
    common = {} if whole else await driver.common_values(table, texts)
    stored = list(zip(*result.rows, strict=True)) or [()] * len(columns)
    return Sample(
        rows=len(result.rows) if whole else max(table.rows, len(result.rows)),
        columns={
            column.name: _summarise(column, values, common.get(column.name, []), whole, dialect)
            for column, values in zip(columns, stored, strict=True)
        },
    )


def _shortened(column: Column, dialect: Dialect) -> str:
    """One character more than we keep, to tell a long value from one that just fits."""
    name, length = f"t.{quote(column.name, dialect)}", MAX_VALUE_CHARS + 1
    if dialect == "sqlite":
        text = f"substr({name}, 1, {length})"
        return f"CASE typeof({name}) WHEN 'text' THEN {text} WHEN 'blob' THEN x'' ELSE {name} END"
    if column.kind != Kind.TEXT:
        return name
    return (
        f"left({name}, {length})" if dialect == "mysql" else f"pg_catalog.substr({name}::text, 1, {length})"
    )


def _summarise(
    column: Column, stored: Sequence[Any], common: list[str], whole: bool, dialect: Dialect
) -> ColumnSample:
    counts = Counter(stored)
    del counts[None]
    kind, clock = sampled_kind(column, counts.keys(), dialect)
    repeats = counts.total() > len(counts) or bool(common)
    if kind != Kind.TEXT:
        return ColumnSample(kind, clock, repeats=repeats, is_binary=counts.keys() == {0, 1})
    seen = dict.fromkeys(common + [value for value, _ in counts.most_common()])
    short = [value for value in seen if isinstance(value, str) and _is_label(value)]
    if len(short) < 0.8 * len(seen):  # prose or JSON, whose few short values name nothing
        return ColumnSample(kind, clock, repeats=repeats)
    values = tuple(short[:MAX_VALUES])
    return ColumnSample(kind, clock, values, whole and len(values) == len(seen), repeats)


_JSON = re.compile(r"""\s*(\{\s*["}]|\[\s*(["{\[\]]|[\d.]+\s*,))""")


def _is_label(value: str) -> bool:
    return len(value) <= MAX_VALUE_CHARS and not _JSON.match(value)
