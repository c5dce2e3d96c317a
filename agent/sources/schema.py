"""The whole of a database's structure. Only the guard sees all of it; the rest see a Catalog."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar

from agent.sources.catalog import Dialect, Join, Table

EVERY_QUERY = ""  # among the operators, for an implicit cast that any query may set off

T = TypeVar("T")


class Function(NamedTuple):
    name: str
    custom: bool = False  # written by the database's users, as against built in or from an extension


@dataclass(frozen=True, eq=False)
class Relation:
    """A table or a view, with all that reading it reaches."""

    table: Table
    definition: str = ""  # a view's query
    reads: tuple[str, ...] = ()  # keys of the relations that a view names
    calls: frozenset[Function] = frozenset()  # what reading it may run: by views, policies or column types
    parents: tuple[str, ...] = ()  # keys of the relations that hold the same rows
    generated: dict[str, tuple[str, ...]] = field(default_factory=dict)  # column: those it is computed from
    ungranted: frozenset[str] = frozenset()  # columns that the login may not select
    is_partition: bool = False
    is_stored: bool = True  # or else computed on each read
    is_external: bool = False  # its rows come from somewhere that the guard can't see
    is_opaque: bool = False  # a view that reads something other than `reads`
    is_search_index: bool = False  # one query searches all of its columns
    has_row_security: bool = False  # that applies to the login
    has_invisible_columns: bool = False  # which `*` leaves out
    is_empty: bool = False
    stamp: str = ""  # changes whenever its definition does; in PostgreSQL it starts with its id and a colon


@dataclass(frozen=True, eq=False)
class Schema:
    dialect: Dialect
    fingerprint: str  # changes whenever anything here does, row counts apart
    relations: dict[str, Relation]
    foreign_keys: tuple[Join, ...] = ()
    search_path: tuple[str, ...] = ()
    functions: frozenset[str] = frozenset()  # the name of every function
    row_functions: frozenset[str] = frozenset()  # those that `alias.name` can call on a whole row
    custom_functions: dict[str, set[str]] = field(default_factory=dict)  # name: the schemas that hold one
    operators: dict[str, set[Function]] = field(default_factory=dict)  # spelling: the custom code it may run
    casts: dict[str, set[Function]] = field(default_factory=dict)  # type: what a cast to it may run

    def find(self, name: str, schema: str = "") -> Relation | None:
        """The relation that the database would take this name for. Names come folded, except PostgreSQL's."""
        return self._by_name.get((schema, name))

    def spell(self, name: str) -> str:
        """As the guard reads the name in a query."""
        return name if self.dialect == "postgres" else fold(name)

    def lookup(self, keys: Iterable[str]) -> list[Relation]:
        return [self.relations[key] for key in keys]

    def ancestry(self, relation: Relation) -> tuple[Relation, ...]:
        """This relation and those that hold its rows too."""
        return reachable([relation], lambda child: self.lookup(child.parents))

    def descent(self, relation: Relation) -> tuple[Relation, ...]:
        """This relation and those whose rows it shows as its own."""
        return reachable([relation], lambda parent: self._children.get(parent.table.key, ()))

    @cached_property
    def _children(self) -> dict[str, list[Relation]]:
        children: dict[str, list[Relation]] = {}
        for relation in self.relations.values():
            for key in () if relation.is_search_index else relation.parents:
                children.setdefault(key, []).append(relation)
        return children

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], Relation]:
        found = {}
        for relation in self.relations.values():
            table = relation.table
            name = self.spell(table.name)
            found[self.spell(table.schema), name] = relation
            if table.key == table.name:
                found["", name] = relation
        return found


def reachable(starts: Iterable[T], neighbours: Callable[[T], Iterable[T]]) -> tuple[T, ...]:
    """`starts`, and all that can be reached from them, once each."""
    seen: dict[T, None] = {}
    waiting = list(starts)
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen[node] = None
            waiting += neighbours(node)
    return tuple(seen)


def fold(name: str) -> str:
    """Lower case as the databases see it: ASCII letters only."""
    return name.encode().lower().decode()


def quote(name: str, dialect: Dialect = "postgres") -> str:
    mark = "`" if dialect == "mysql" else '"'
    return mark + name.replace(mark, mark * 2) + mark
