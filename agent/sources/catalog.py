"""What is known of a database: tables, columns, joins and a sample of stored values."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, lru_cache, wraps
from typing import Any, Literal, TypeVar

Dialect = Literal["postgres", "sqlite", "mysql"]
T = TypeVar("T")
_QUERIES_REMEMBERED = 128


class Kind(StrEnum):
    TEXT = "text"  # enums too
    INTEGER = "integer"
    NUMBER = "number"
    BOOLEAN = "boolean"
    TIME = "time"  # a date or a moment, however it is stored: see Clock
    OTHER = "other"


class Clock(StrEnum):
    """How a column of times is stored. In SQLite the first three are text, told apart by sample."""

    DATE = "date"  # 2027-01-31
    NAIVE = "naive"  # 2027-01-31 09:30:00, in the source's `naive_timezone`
    AWARE = "aware"  # timestamptz, MySQL's TIMESTAMP; in SQLite other ISO 8601 text, compared by datetime()
    EPOCH_S = "epoch_s"
    EPOCH_MS = "epoch_ms"


@dataclass(frozen=True, eq=False)
class Column:
    table: str  # the key of its table
    name: str
    type: str  # as the database spells it
    kind: Kind
    clock: Clock | None = None
    nullable: bool = True
    unique: bool = False  # by a key or an index on this column alone
    comment: str = ""
    values: tuple[str, ...] = ()  # distinct stored text, commonest first; never of a hidden column
    all_values: bool = False  # `values` is everything that the column held when it was read
    repeats: bool = False  # the sample held some value twice
    is_binary: bool = False  # a number, of which the sample held 0 and 1 and nothing else


@dataclass(frozen=True, eq=False)
class Table:
    key: str  # the name, or `schema.name` where the bare name would not find it
    schema: str
    name: str
    columns: tuple[Column, ...]
    primary_key: tuple[str, ...] = ()
    rows: int = 0  # an estimate
    comment: str = ""
    is_view: bool = False
    hides_deletions: bool = False  # its mark of deletion is among the columns that are left out

    @property
    def is_large(self) -> bool:
        """Too large to scan for the sake of a check."""
        return self.rows > 100_000

    def column(self, name: str) -> Column | None:
        """The exact spelling if there is one, or else any letter case."""
        matches = [column for column in self.columns if column.name.lower() == name.lower()]
        return next((column for column in matches if column.name == name), matches[0] if matches else None)


@dataclass(frozen=True)
class Join:
    """Many rows of `child` refer to one row of `parent`."""

    child: str
    child_columns: tuple[str, ...]
    parent: str
    parent_columns: tuple[str, ...]
    declared: bool = True  # or else inferred from names


@dataclass(frozen=True, eq=False)
class Catalog:
    dialect: Dialect
    version: str  # changes with the schema, and is the same in every process
    tables: dict[str, Table]
    joins: tuple[Join, ...] = ()
    remembered: dict[object, Any] = field(default_factory=dict, repr=False)  # see `per_catalog`

    def find(self, name: str, schema: str = "") -> Table | None:
        """The table that a query means by this name: the exact spelling, or else any letter case."""
        return self._by_name.get((schema, name)) or self._by_folded_name.get((schema.lower(), name.lower()))

    def table_at(self, path: str) -> Table | None:
        """By `table` or `schema.table`."""
        schema, _, name = path.rpartition(".")
        return self.find(name, schema)

    def column_at(self, path: str) -> Column | None:
        """By `table.column` or `schema.table.column`."""
        owner, _, name = path.rpartition(".")
        table = self.table_at(owner)
        return table.column(name) if table else None

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], Table]:
        bare = {("", table.name): table for table in self.tables.values() if table.key == table.name}
        return bare | {(table.schema, table.name): table for table in self.tables.values()}

    @cached_property
    def _by_folded_name(self) -> dict[tuple[str, str], Table]:
        return {(schema.lower(), name.lower()): table for (schema, name), table in self._by_name.items()}


def per_catalog(work: Callable[[str, Catalog], T]) -> Callable[[str, Catalog], T]:
    """Remember the latest results. A plain `lru_cache` would keep each old catalog alive, samples and all."""

    @wraps(work)
    def remembering(sql: str, catalog: Catalog) -> T:
        if work not in catalog.remembered:
            catalog.remembered[work] = lru_cache(_QUERIES_REMEMBERED)(work)
        result: T = catalog.remembered[work](sql, catalog)
        return result

    return remembering
