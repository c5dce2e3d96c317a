"""What a word can mean in one database."""

from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto

from agent.sources.catalog import Column, Join

Value = str | int | bool | Decimal

# What a sense costs, by how it was reached. The cheapest reading of a question wins.
TRIMMED = 0.2  # a name less its generic words: "views" for `view_count`
PARTIAL = 0.6  # the end of a name: "country" for `billing_country`
LOOSE = 1.0  # a synonym, a typo, a comment, a part of a value


class Meaning(Enum):
    TABLE = auto()
    COLUMN = auto()
    VALUE = auto()  # the rows whose column holds one of `values`
    EVENT = auto()  # what a time column records: "shipped"
    FILTER = auto()  # from the glossary
    MEASURE = auto()  # from the glossary


@dataclass(frozen=True)
class Sense:
    meaning: Meaning
    table: str
    column: Column | None = None
    values: tuple[Value, ...] = ()
    negated: bool = False
    role: Join | None = None  # the reference by which a table is meant: "editor" for a row of users
    term: str = ""  # a glossary term's name
    sql: str = ""  # and its definition
    unit: str = ""  # that a length of time is asked for in
    cost: float = 0

    def costing(self, cost: float) -> "Sense":
        """Several times as fast as `replace`, and a word may have thousands of senses."""
        sense = object.__new__(Sense)
        vars(sense).update(vars(self), cost=cost)
        return sense
