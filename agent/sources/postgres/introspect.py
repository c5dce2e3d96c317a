"""A PostgreSQL database's schema, put together from the rows of `queries.SCHEMA`."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

from agent.sources.catalog import Clock, Column, Join, Kind, Table
from agent.sources.driver import Rows
from agent.sources.postgres.code import FIRST_CUSTOM_OID, Code
from agent.sources.schema import Function, Relation, Schema, reachable

GUESSED_ROW_BYTES = 100  # for a table that has never been analysed

_KINDS: dict[str, tuple[Kind, Clock | None]] = {
    **dict.fromkeys(("int2", "int4", "int8"), (Kind.INTEGER, None)),
    **dict.fromkeys(("numeric", "float4", "float8", "money"), (Kind.NUMBER, None)),
    "bool": (Kind.BOOLEAN, None),
    "date": (Kind.TIME, Clock.DATE),
    "timestamp": (Kind.TIME, Clock.NAIVE),
    "timestamptz": (Kind.TIME, Clock.AWARE),
}


class _Class(NamedTuple):
    oid: int
    schema: str
    name: str
    kind: str
    is_partition: bool
    row_type: int
    comment: str
    rows: int
    bytes: int | None
    parents: list[int]
    is_shadowed: bool  # by a system catalog of the same name
    has_row_security: bool
    stamp: str


class _Attribute(NamedTuple):
    relation: int
    number: int
    name: str
    type_oid: int
    type: str
    required: bool
    comment: str
    granted: bool
    generated_from: list[int] | None


def build_schema(path_row: Rows, fingerprint: Rows, *results: Rows) -> Schema:
    classes, attributes, unique_keys, foreign_keys, views, policies, types, *code_rows = results
    path = tuple(name for name in path_row[0][0] if not name.startswith("pg_"))
    code = Code(types, *code_rows)
    builder = _Builder([_Class(*row) for row in classes], path, types)
    for row in attributes:
        builder.attributes[row[0]][row[1]] = _Attribute(*row)
    for oid, is_primary, numbers in unique_keys:
        builder.unique_keys[oid].append((is_primary, numbers))
    calls = _calls(builder.classes, views, policies, code)
    definitions = {oid: (definition or "", reads) for oid, definition, reads, _, _ in views}
    relations = [
        builder.relation(oid, *definitions.get(oid, ("", [])), calls[oid]) for oid in builder.classes
    ]
    # A locked view's definition is missing. With no fingerprint to match, the next check reads it again.
    is_whole = all(definition for definition, _ in definitions.values())
    return Schema(
        "postgres",
        fingerprint[0][0] if is_whole else "",
        {relation.table.key: relation for relation in relations},
        tuple(builder.join(*row) for row in foreign_keys if {row[0], row[2]} <= builder.classes.keys()),
        search_path=path,
        functions=code.names,
        row_functions=code.row_functions,
        custom_functions=dict(code.custom_functions),
        operators=code.operators,
        casts=code.casts,
    )


def _calls(classes: dict[int, _Class], views: Rows, policies: Rows, code: Code) -> dict[int, set[Function]]:
    """All that reading each relation may run."""
    own: dict[int, set[Function]] = {oid: code.of_values([entry.row_type]) for oid, entry in classes.items()}
    reaches: dict[int, list[int]] = defaultdict(list)
    # A table's policies are filed under its negated id. They apply to us, or to the owner of a view.
    for oid, reads, functions, types in (row for row in policies if row[0] in classes):
        called = code.functions(functions) | code.of_casts(t for t in types if t >= FIRST_CUSTOM_OID)
        own.setdefault(-oid, set()).update(called - {Function("current_setting")})
        reaches[-oid] += reads
        reaches[oid] += [-oid] if classes[oid].has_row_security else []
    for oid, _, reads, functions, types in views:
        custom = [t for t in types if t >= FIRST_CUSTOM_OID]
        own[oid] |= code.functions(functions) | code.of_casts(custom) | code.of_values(custom)
        reaches[oid] += reads + [-read for read in reads]
    reached = {oid: reachable([oid], lambda node: reaches.get(node, ())) for oid in classes}
    return {
        oid: {function for node in nodes for function in own.get(node, ())} for oid, nodes in reached.items()
    }


class _Builder:
    def __init__(self, classes: list[_Class], path: tuple[str, ...], types: Rows) -> None:
        self.classes = {entry.oid: entry for entry in classes}
        self.attributes: dict[int, dict[int, _Attribute]] = defaultdict(dict)
        self.unique_keys: dict[int, list[tuple[bool, list[int]]]] = defaultdict(list)
        self._path = path
        self._types: dict[int, tuple[Any, ...]] = {row[0]: row for row in types}
        self._children: dict[int, list[int]] = defaultdict(list)
        for entry in classes:
            for parent in entry.parents:
                self._children[parent].append(entry.oid)
        on_path = [entry for schema in reversed(path) for entry in classes if entry.schema == schema]
        bare = {entry.name: entry.oid for entry in on_path if not entry.is_shadowed}
        self._keys = {e.oid: e.name if bare.get(e.name) == e.oid else f"{e.schema}.{e.name}" for e in classes}

    def relation(self, oid: int, definition: str, reads: list[int], calls: set[Function]) -> Relation:
        entry, attributes = self.classes[oid], self.attributes[oid].values()
        unique = {numbers[0] for _, numbers in self.unique_keys[oid] if len(numbers) == 1}
        primary = next((numbers for is_primary, numbers in self.unique_keys[oid] if is_primary), [])
        table = Table(
            self._keys[oid],
            entry.schema,
            entry.name,
            tuple(self._column(attribute, attribute.number in unique) for attribute in attributes),
            self._names(oid, primary),
            self._rows(oid),
            entry.comment,
            is_view=entry.kind in "vm",
        )
        return Relation(
            table,
            definition=definition,
            reads=tuple(self._keys[read] for read in reads if read != oid and read in self._keys),
            is_opaque=not self._keys.keys() >= set(reads),
            calls=frozenset(calls),
            parents=tuple(self._keys[parent] for parent in entry.parents if parent in self._keys),
            generated={a.name: self._names(oid, a.generated_from) for a in attributes if a.generated_from},
            ungranted=frozenset(attribute.name for attribute in attributes if not attribute.granted),
            is_partition=entry.is_partition,
            is_stored=entry.kind != "v",
            is_external=self._is_external(oid),
            has_row_security=entry.has_row_security,
            is_empty=entry.bytes == 0 and not table.rows,
            stamp=entry.stamp,
        )

    def join(self, child: int, child_numbers: list[int], parent: int, parent_numbers: list[int]) -> Join:
        own, other = self._names(child, child_numbers), self._names(parent, parent_numbers)
        return Join(self._keys[self._root(child)], own, self._keys[self._root(parent)], other)

    def _column(self, attribute: _Attribute, unique: bool) -> Column:
        _, name, category, base, labels, _ = self._types[attribute.type_oid]
        while base:
            _, name, category, base, labels, _ = self._types[base]
        kind, clock = _KINDS.get(name, (Kind.TEXT if category in "SE" else Kind.OTHER, None))
        schema, _, bare = attribute.type.partition(".")
        column = Column(
            self._keys[attribute.relation],
            attribute.name,
            bare if schema in self._path and bare else attribute.type,
            kind,
            clock,
            nullable=not attribute.required,
            unique=unique,
            comment=attribute.comment,
        )
        return (
            replace(column, values=tuple(labels), all_values=True, repeats=not unique) if labels else column
        )

    def _names(self, oid: int, numbers: list[int]) -> tuple[str, ...]:
        return tuple(self.attributes[oid][number].name for number in numbers)

    def _root(self, oid: int) -> int:
        entry = self.classes[oid]
        return self._root(entry.parents[0]) if entry.is_partition else oid

    def _rows(self, oid: int) -> int:
        entry = self.classes[oid]
        own = 0 if entry.kind == "p" else entry.rows or (entry.bytes or 0) // GUESSED_ROW_BYTES
        return own + sum(map(self._rows, self._children.get(oid, ())))

    def _is_external(self, oid: int) -> bool:
        return self.classes[oid].kind == "f" or any(map(self._is_external, self._children.get(oid, ())))
