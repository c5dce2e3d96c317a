"""The schema of the one database that the URL names, from information_schema."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from agent.errors import QueryError, RefusedError
from agent.guard.functions import SYNTAX
from agent.guard.statement import read_statement, walk
from agent.guard.tokens import Type, scan
from agent.guard.trace import trace
from agent.sources.catalog import Clock, Column, Join, Kind, Table
from agent.sources.driver import Rows
from agent.sources.names import vocabulary
from agent.sources.schema import Function, Relation, Schema, fold


class Listing(NamedTuple):
    fields: str
    source: str

    @property
    def query(self) -> str:
        return f"SELECT {self.fields} FROM information_schema.{self.source}"

    @property
    def checksum(self) -> str:
        return f"(SELECT sum(crc32(concat_ws(',', {self.fields}))) FROM information_schema.{self.source})"


_OURS = "WHERE table_schema = database()"
COLUMNS = Listing(
    "table_name, ordinal_position, column_name, data_type, column_type, is_nullable, column_comment, "
    "extra, generation_expression, privileges",
    f"columns {_OURS}",
)
VIEWS = Listing("table_name, view_definition", f"views {_OURS}")
_LISTINGS = (
    Listing("table_name, table_type, engine, table_comment", f"tables {_OURS}"),
    COLUMNS,
    VIEWS,
    Listing(
        "table_name, constraint_name, ordinal_position, column_name, "
        "referenced_table_schema, referenced_table_name, referenced_column_name",
        f"key_column_usage {_OURS}",
    ),
    Listing("routine_name", "routines WHERE routine_schema = database() AND routine_type = 'FUNCTION'"),
    Listing("schema_name", "schemata WHERE lower(schema_name) = lower(database())"),
)
FINGERPRINT = f"SELECT concat_ws(':', database(), {', '.join(listing.checksum for listing in _LISTINGS)})"
SCHEMA = (
    FINGERPRINT,
    "SELECT database()",
    Listing("table_name, table_rows", f"tables {_OURS}").query,
    *(listing.query for listing in _LISTINGS),
)

_LOCAL_ENGINES = vocabulary("innodb myisam aria memory archive csv rocksdb tokudb columnstore ndbcluster")
_KINDS: dict[str, tuple[Kind, Clock | None]] = {
    **dict.fromkeys(("tinyint", "smallint", "mediumint", "int", "bigint", "year"), (Kind.INTEGER, None)),
    **dict.fromkeys(("decimal", "float", "double"), (Kind.NUMBER, None)),
    **dict.fromkeys(vocabulary("char varchar tinytext text mediumtext longtext enum set"), (Kind.TEXT, None)),
    "date": (Kind.TIME, Clock.DATE),
    "datetime": (Kind.TIME, Clock.NAIVE),
    "timestamp": (Kind.TIME, Clock.AWARE),
}


class _Attribute(NamedTuple):
    table: str
    position: int
    name: str
    base_type: str
    type: str
    nullable: str
    comment: str
    extra: str
    expression: str | None
    privileges: str


def build_schema(fingerprint: Rows, current: Rows, sizes: Rows, *listed: Rows) -> Schema:
    tables, columns, views, key_columns, functions, namesakes = listed
    [(database,)] = current
    attributes: dict[str, list[_Attribute]] = defaultdict(list)
    for row in sorted(columns, key=lambda row: row[1]):
        attributes[row[0]].append(_Attribute(*row))
    keys, references = _keys(key_columns, database)
    definitions, rows = dict[str, str](views), dict[str, int | None](sizes)
    stamped = stamps(columns, views)
    # The guard reads names in lower case, so it can't tell apart those that differ in case alone.
    spellings = Counter(fold(name) for name, *_ in tables)
    relations = {}
    for name, kind, engine, comment in tables:
        if kind in ("BASE TABLE", "SYSTEM VERSIONED", "VIEW") and attributes[name]:
            is_view = kind == "VIEW"
            table = Table(
                name, database, name, (), (), rows.get(name) or 0, "" if is_view else comment, is_view
            )
            relations[name] = replace(
                _relation(table, attributes[name], keys[name]),
                definition=definitions.get(name, ""),
                is_external=not is_view and (engine or "").lower() not in _LOCAL_ENGINES,
                is_opaque=spellings[fold(name)] > 1 or len(namesakes) > 1,
                stamp=stamped[name],
            )
    names = frozenset(name.lower() for (name,) in functions)
    schema = Schema(
        "mysql",
        fingerprint[0][0],
        relations,
        tuple(join for join in references if {join.child, join.parent} <= relations.keys()),
        functions=names,
        custom_functions={name: {database} for name in names},
    )
    return replace(schema, relations={key: _linked(relation, schema) for key, relation in relations.items()})


def stamps(columns: Rows, views: Rows) -> dict[str, str]:
    """For each relation, all that decides where its hidden columns flow."""
    parts = defaultdict(list)
    for row in columns:
        column = _Attribute(*row)
        parts[column.table].append(repr((column.position, column.name, column.extra, column.expression)))
    for name, definition in views:
        parts[name].append(definition)
    return {name: "\n".join(sorted(texts)) for name, texts in parts.items()}


def _keys(key_columns: Rows, database: str) -> tuple[dict[str, dict[str, tuple[str, ...]]], list[Join]]:
    """Each table's unique keys by name, and the foreign keys."""
    unique: dict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)
    pairs = defaultdict(list)
    for table, name, _, column, schema, parent, target in sorted(key_columns, key=lambda row: row[:3]):
        if parent is None:
            unique[table][name] = (*unique[table].get(name, ()), column)
        elif schema == database:
            pairs[table, name, parent].append((column, target))
    joins = [
        Join(table, tuple(own for own, _ in both), parent, tuple(other for _, other in both))
        for (table, _, parent), both in pairs.items()
    ]
    return unique, joins


def _relation(table: Table, attributes: list[_Attribute], keys: dict[str, tuple[str, ...]]) -> Relation:
    columns = tuple(_column(attribute, (attribute.name,) in keys.values()) for attribute in attributes)
    table = replace(table, columns=columns, primary_key=keys.get("PRIMARY", ()))
    return Relation(
        table,
        generated={a.name: _named_columns(a.expression, table) for a in attributes if a.expression},
        ungranted=frozenset(a.name for a in attributes if "select" not in a.privileges),
        is_stored=not table.is_view,
        has_invisible_columns=any("INVISIBLE" in attribute.extra for attribute in attributes),
    )


def _column(attribute: _Attribute, unique: bool) -> Column:
    kind, clock = _KINDS.get(attribute.base_type, (Kind.OTHER, None))
    if attribute.type.startswith(("tinyint(1)", "bit(1)")):
        kind = Kind.BOOLEAN
    nullable = attribute.nullable == "YES"
    column = Column(
        attribute.table, attribute.name, attribute.type, kind, clock, nullable, unique, attribute.comment
    )
    if attribute.base_type != "enum":
        return column
    labels = tuple(token.text for token in scan(attribute.type, "mysql") if token.type is Type.STRING)
    # The server prints a character that information_schema can't hold as "?", so a sample must tell those.
    is_exact = not any("?" in label or "\\" in label for label in labels)
    return replace(column, values=labels, all_values=True, repeats=not unique) if is_exact else column


def _named_columns(expression: str, table: Table) -> tuple[str, ...]:
    """By text, since MySQL prints the expression with its quotes escaped, as no SQL is."""
    names = (column.name for column in table.columns)
    return tuple(
        n for n in names if re.search(rf"(?<!\w){re.escape(n.replace('`', '``'))}(?!\w)", expression, re.I)
    )


def _linked(relation: Relation, schema: Schema) -> Relation:
    """With what it reads and calls. Without SHOW VIEW, the login is given no definition."""
    if not relation.table.is_view:
        return relation
    try:
        tokens = read_statement(relation.definition, "mysql")
        _, found = trace(tokens, schema, lambda _: {})
    except (QueryError, RefusedError):
        return replace(relation, is_opaque=True)
    # A column that the login may not select is not listed, so we can't know that it is no secret.
    qualified = {name.text for dot, name in pairwise(walk(tokens)) if dot.symbol == "."}
    calls = [
        Function(call.name, not (call.token and call.token.word) or bool(call.schema)) for call in found.calls
    ]
    return replace(
        relation,
        reads=tuple(dict.fromkeys(read.table.key for read in found.relations)),
        calls=frozenset(call for call in calls if call.custom or call.name not in SYNTAX),
        is_opaque=relation.is_opaque or not qualified.isdisjoint(found.unbound),
    )
