"""A stretch of a question, taken in one way."""

from dataclasses import dataclass
from decimal import Decimal

from agent.plan.direct.query import Test
from agent.read.cues import Cue
from agent.read.senses import Meaning, Sense
from agent.read.window import Window
from agent.read.words import is_past
from agent.sources.catalog import Column


@dataclass(frozen=True)
class Item:
    """A cue, a window, a number or a noun. A noun with a test is a condition."""

    start: int
    end: int
    word: str = ""  # its last word, which carries the number and the tense
    cue: Cue | None = None
    senses: tuple[Sense, ...] = ()  # all of one meaning; binding leaves just one
    test: Test | None = None
    negated: bool = False
    is_lower_case: bool = False
    number: Decimal | None = None
    window: Window | None = None
    anchor: str = ""  # the mentioned table that it belongs to
    cost: float = 0

    @property
    def sense(self) -> Sense:
        return self.senses[0]

    def means(self, *meanings: Meaning) -> bool:
        return bool(self.senses) and not self.cue and self.sense.meaning in meanings

    def as_table(self, table: str = "") -> "Item":
        """The same words, standing for the rows of their table, or of another."""
        key = table or self.sense.table
        return Item(self.start, self.end, self.word, senses=(Sense(Meaning.TABLE, key),), anchor=key)

    def as_column(self, column: Column, term: str = "") -> "Item":
        sense = Sense(Meaning.COLUMN, column.table, column, term=term)
        return Item(self.start, self.end, self.word, senses=(sense,), anchor=column.table)

    @property
    def is_condition(self) -> bool:
        tested = self.test is not None and not self.means(Meaning.TABLE)
        return tested or self.means(Meaning.VALUE, Meaning.EVENT, Meaning.FILTER)

    @property
    def is_verb(self) -> bool:
        return is_past(self.word)

    @property
    def least_cost(self) -> float:
        return self.cost + min((sense.cost for sense in self.senses), default=0)
