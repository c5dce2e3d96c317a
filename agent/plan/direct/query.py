"""The small typed query that the direct route builds."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from agent.read.paths import Path
from agent.read.senses import Value
from agent.sources.catalog import Column, Join

Function = Literal["count", "sum", "avg", "min", "max"]
Operator = Literal["=", ">", ">=", "<", "<=", "between", "like", "present", "happened"]


class NotDirectError(Exception):
    """This way of reading the question leaves a word unexplained, or makes no sense."""


@dataclass(frozen=True)
class Test:
    operator: Operator
    values: tuple[Value, ...] = ()  # with none, > and < compare with the average


@dataclass(frozen=True)
class Field:
    column: Column
    path: Path = ()
    divisor: Fraction = Fraction(1)  # cents are shown as whole units, and minutes may be as hours
    unit: str = ""


@dataclass(frozen=True)
class Bucket:
    field: Field
    grain: str


@dataclass(frozen=True)
class Aggregate:
    function: Function
    field: Field | None = None
    distinct: bool = False
    name: str = ""


@dataclass(frozen=True)
class Defined:
    """A glossary measure or filter."""

    name: str
    sql: str
    path: Path = ()
    negated: bool = False


@dataclass(frozen=True)
class Compare:
    field: Field
    test: Test
    negated: bool = False


@dataclass(frozen=True)
class During:
    field: Field
    window: int  # its position among the plan's windows
    has_start: bool = True
    has_end: bool = True


@dataclass(frozen=True)
class Related:
    """Rows that have children of some kind. It never multiplies rows, as a join down would."""

    path: Path
    join: Join
    conditions: tuple["Condition", ...]
    negated: bool = False
    count: Test | None = None
    alive: Compare | None = None  # leaves out the deleted children


@dataclass(frozen=True)
class Either:
    options: tuple["Condition", ...]


Condition = Compare | During | Related | Either | Defined
Expression = Field | Bucket | Aggregate | Defined


@dataclass(frozen=True)
class Query:
    table: str
    select: tuple[Expression, ...]
    where: tuple[Condition, ...] = ()
    group: tuple[Field | Bucket, ...] = ()
    having: tuple[Expression, Test] | None = None
    order: Expression | None = None
    descending: bool = False
    limit: int | None = None
    distinct: bool = False
    cases: tuple[tuple[str, Condition], ...] = ()  # the measures once for each, side by side
    share: Condition | None = None  # the percentage of rows that meet it
    keep_empty: Join | None = None  # parents with no rows stay, as they must for "the fewest"
