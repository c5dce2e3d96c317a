"""A SQLite file's schema."""

import re
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from agent.errors import QueryError, RefusedError
from agent.guard.functions import SYNTAX
from agent.guard.statement import read_statement
from agent.guard.trace import trace
from agent.sources.catalog import Clock, Column, Join, Kind, Table
from agent.sources.driver import Rows, StaleSchemaError
from agent.sources.names import vocabulary
from agent.sources.samples import SMALL_TABLE_ROWS
from agent.sources.schema import Function, Relation, Schema, fold, quote
from agent.sources.sqlite.create import read_create

Inspect = Callable[[list[str]], Awaitable[tuple[str, list[Any]]]]

# The tables in which a virtual table keeps its data.
SHADOW_SUFFIXES = vocabulary(
    "_content _data _idx _docsize _config _segments _segdir _stat _node _parent _rowid"
)

_OVERVIEW = [
    "SELECT name, type, sql FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'",
    "SELECT DISTINCT name FROM pragma_function_list",
    "SELECT tbl, max(CAST(stat AS INTEGER)) FROM sqlite_stat1 GROUP BY tbl",
]

# By the first pattern that the declared type matches, much as SQLite finds a column's affinity.
_KINDS: list[tuple[str, Kind, Clock | None]] = [
    ("BOOL|^BIT$", Kind.BOOLEAN, None),
    ("DATETIME|TIMESTAMP", Kind.TIME, Clock.AWARE),
    ("^DATE$", Kind.TIME, Clock.DATE),
    ("INT|^YEAR", Kind.INTEGER, None),
    ("CHAR|CLOB|TEXT|STRING|ENUM|UUID", Kind.TEXT, None),
    ("REAL|FLOA|DOUB|NUM|DEC|MONEY", Kind.NUMBER, None),
]


async def read_schema(inspect: Inspect) -> Schema:
    fingerprint, (objects, functions, statistics) = await inspect(_OVERVIEW)
    virtual = [name for name, _, sql in objects if sql.upper().startswith("CREATE VIRTUAL")]
    shadows = {name + suffix for name in virtual for suffix in SHADOW_SUFFIXES}
    objects = [entry for entry in objects if entry[0] not in shadows]
    questions = [_questions(name, kind == "table" and name not in virtual) for name, kind, _ in objects]
    after, results = await inspect([statement for group in questions for statement in group])
    if after != fingerprint:
        raise StaleSchemaError
    answers, analysed = iter(results), dict(statistics or ())
    relations, references = {}, {}
    for (name, kind, sql), group in zip(objects, questions, strict=True):
        columns, unique, references[name], *counts = (next(answers) for _ in group)
        if columns:  # or else it is a broken view, or a virtual table whose module we lack
            rows = _estimate(counts[0], counts[1], analysed.get(name)) if counts else 0
            relation = _relation(name, kind == "view", sql, columns, {row[0] for row in unique}, rows)
            relations[name] = replace(relation, is_empty=bool(counts) and not rows)
    schema = Schema("sqlite", fingerprint, relations)
    return replace(
        schema,
        relations={name: _linked(relation, schema) for name, relation in relations.items()},
        foreign_keys=tuple(join for name in relations for join in _joins(name, references[name], schema)),
        functions=frozenset(name for (name,) in functions or ()),
    )


def _questions(name: str, is_ordinary: bool) -> list[str]:
    literal, table = "'" + name.replace("'", "''") + "'", quote(name)
    structure = [
        f'SELECT name, type, "notnull", pk FROM pragma_table_xinfo({literal}) WHERE hidden != 1',
        f"""SELECT min(c.name) FROM pragma_index_list({literal}) i, pragma_index_info(i.name) c
            WHERE i."unique" AND NOT i.partial GROUP BY i.name HAVING count(*) = 1""",
        f'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list({literal}) ORDER BY id DESC, seq',
    ]
    size = [
        f"SELECT count(*) FROM (SELECT 1 FROM {table} LIMIT {2 * SMALL_TABLE_ROWS})",
        f"""SELECT min((SELECT max(_rowid_) FROM {table}) - (SELECT min(_rowid_) FROM {table}) + 1,
                       page_count * page_size / 10) FROM pragma_page_count, pragma_page_size""",
    ]
    return structure + size if is_ordinary else structure


def _estimate(counted: Rows | None, rowid_span: Rows | None, analysed: int | None) -> int:
    count: int = counted[0][0] if counted else 2 * SMALL_TABLE_ROWS
    if count < 2 * SMALL_TABLE_ROWS:
        return count
    return max(count, analysed or int(rowid_span[0][0] if rowid_span else 0))


def _relation(name: str, is_view: bool, sql: str, columns: Rows, unique: set[str], rows: int) -> Relation:
    created = read_create(sql)
    key = tuple(column[0] for column in sorted(columns, key=lambda column: column[3]) if column[3])
    described = [
        Column(
            name,
            column,
            declared,
            *_kind(declared),
            nullable=not (required or in_key),
            unique=column in unique or key == (column,),
            comment=created.comments.get(fold(column), ""),
        )
        for column, declared, required, in_key in columns
    ]
    spelled = {fold(column.name): column.name for column in described}
    is_search_index = created.module in ("fts3", "fts4", "fts5")
    return Relation(
        Table(name, "main", name, tuple(described), key, rows, created.comment, is_view),
        definition=created.query,
        parents=(created.content,) if is_search_index and created.content else (),
        generated={
            spelled[column]: tuple(spelled[used] for used in names if used in spelled)
            for column, names in created.generated.items()
            if column in spelled
        },
        is_stored=not is_view and not created.module,
        is_external=bool(created.module) and not is_search_index,
        is_search_index=is_search_index,
    )


def _kind(declared: str) -> tuple[Kind, Clock | None]:
    kinds = ((kind, clock) for pattern, kind, clock in _KINDS if re.search(pattern, declared.upper()))
    return next(kinds, (Kind.OTHER, None))


def _linked(relation: Relation, schema: Schema) -> Relation:
    """With what it reads and calls, which SQLite itself doesn't record."""
    parents = tuple(parent.table.key for name in relation.parents if (parent := schema.find(name)))
    if not relation.table.is_view:
        return replace(relation, parents=parents)
    try:
        _, found = trace(read_statement(relation.definition, "sqlite"), schema, lambda _: {})
    except (QueryError, RefusedError):
        return replace(relation, is_opaque=True)
    reads = tuple(dict.fromkeys(read.table.key for read in found.relations))
    calls = frozenset(Function(call.name) for call in found.calls if call.name not in SYNTAX)
    return replace(relation, reads=reads, calls=calls)


def _joins(name: str, references: Rows, schema: Schema) -> Iterator[Join]:
    """SQLite keeps foreign keys as they were typed, even those that lead nowhere."""
    child = schema.relations[name].table
    for _, group in groupby(references, key=lambda row: row[0]):
        _, parents, sources, targets = zip(*group, strict=True)
        if parent := schema.find(fold(parents[0])):
            own = _spelled(child, sources)
            other = _spelled(parent.table, targets if all(targets) else parent.table.primary_key)
            if len(own) == len(other) == len(sources):
                yield Join(name, own, parent.table.key, other)


def _spelled(table: Table, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(column.name for name in names if (column := table.column(name)))
