"""The ways to split a table's rows that mean something: by a category, or by the row that they refer to."""

from dataclasses import dataclass
from statistics import fmean

from agent.plan.direct.query import Field
from agent.read import conventions
from agent.read.lexicon import Lexicon
from agent.read.words import name_words, singular
from agent.sources.catalog import Column, Join, Kind, Table
from agent.word.values import in_words

MOST_GROUPINGS = 8
MOST_VALUES = 200
_FEW_VALUES = 10
_LONGEST_NAME = 60
_WORDS_OF_A_LABEL = 3  # on average
_FREE_TEXT = {"body", "text", "content", "comment", "note", "description", "message", "bio", "summary"}
_CONTACTS = {"address", "street", "phone", "fax", "email"}


@dataclass(frozen=True)
class Grouping:
    name: str
    labels: tuple[Field, ...]
    keys: tuple[Field, ...] = ()  # keep namesakes apart

    @property
    def fields(self) -> tuple[Field, ...]:
        return (*self.labels, *self.keys)

    def name_of(self, row: tuple[object, ...]) -> str:
        """For a row that starts with the fields' values."""
        cells = row[: len(self.fields)]
        known = [cell for cell in cells[: len(self.labels)] if cell is not None]
        codes = conventions.code_labels(self.labels[0].column)
        words = [codes.get(str(cell)) or in_words(cell) for cell in known or cells if cell is not None]
        return f"{self.name} = {' '.join(words)[:_LONGEST_NAME]}" if words else f"no {self.name}"


def groupings(table: Table, lexicon: Lexicon) -> list[Grouping]:
    """Its own categories, the rows that it refers to, and then their categories."""
    parents = [(join, lexicon.catalog.tables[join.parent]) for join in lexicon.paths.parents[table.key]]
    found = [Grouping(column.name, (Field(column),)) for column in _categories(table, lexicon)]
    found += filter(None, (_reference(table, join, parent) for join, parent in parents))
    found += [
        Grouping(f"{parent.key}.{column.name}", (Field(column, (join,)),))
        for join, parent in parents
        for column in _categories(parent, lexicon)
        if column not in conventions.labels(parent)
    ]
    return found[:MOST_GROUPINGS]


def _reference(table: Table, join: Join, parent: Table) -> Grouping | None:
    labels = tuple(Field(column, (join,)) for column in conventions.labels(parent))
    keys = tuple(Field(column) for column in table.columns if column.name in join.child_columns)
    if not labels or not keys or keys[0].column.unique:
        return None
    name = " ".join(word for word in name_words(keys[0].column.name) if word != "id")
    return Grouping(name if name and len(keys) == 1 else singular(parent.name), labels, keys)


def _categories(table: Table, lexicon: Lexicon) -> list[Column]:
    return [
        column
        for column in table.columns
        if _is_category(column, table) and not lexicon.paths.reference(column.table, column.name)
    ]


def _is_category(column: Column, table: Table) -> bool:
    if column.kind is Kind.BOOLEAN or conventions.is_whole_flag(column) or conventions.coded_values(column):
        return True
    most = min(MOST_VALUES, max(_FEW_VALUES, table.rows // 2))
    return (
        column.repeats
        and 0 < len(column.values) <= most
        and not {singular(word) for word in name_words(column.name)[-1:]} & (_FREE_TEXT | _CONTACTS)
        and fmean(len(value.split()) for value in column.values) <= _WORDS_OF_A_LABEL
    )
