"""A question as the grammar leaves it: each item with its part."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeVar

from agent.plan.direct.item import Item
from agent.plan.direct.query import Function, NotDirectError, Test
from agent.read.cues import Cue
from agent.read.senses import Meaning

T = TypeVar("T")


@dataclass(frozen=True)
class Measure:
    function: Function | None  # None: a column as it is
    item: Item
    cue: Cue | None = None
    distinct: bool = False


@dataclass
class Draft:
    items: Sequence[Item]
    subject: Item | None = None  # the table that is asked for
    outputs: list[Item] = field(default_factory=list)
    measures: list[Measure] = field(default_factory=list)
    groups: list[Item] = field(default_factory=list)
    mentions: list[Item] = field(default_factory=list)  # every table named, in any part
    conditions: list[list[Item]] = field(default_factory=list)  # all must hold, each by any of its items
    echoes: list[Item] = field(default_factory=list)  # columns with no part: they must have one elsewhere
    windows: list[Item] = field(default_factory=list)
    grain: str | None = None
    rank: Cue | None = None
    key: Measure | None = None  # what is ranked or sorted by
    descending: bool | None = None
    limit: int | None = None
    distinct: bool = False
    threshold: Test | None = None  # on the count of each group
    flags: set[Cue] = field(default_factory=set)
    loose_end: Cue | None = None  # a function that found no noun: "how much did we take?"

    @property
    def has_a_doer(self) -> bool:
        """As in "delivered by Lee" or "did Lee deliver", where the verb may say which reference is meant."""
        return any(
            Cue.RELATES in (item.cue, following.cue)
            or (item.is_verb and item.is_condition and following.cue is Cue.BY)
            or (
                item.means(Meaning.VALUE)
                and following.is_condition
                and following.sense.table != item.sense.table
            )
            for item, following in pairwise(self.items)
        )

    @property
    def asks_for_rows(self) -> bool:
        """As "show visits today" and "members with no visit today" do, and "visits today" does not."""
        return bool(self.flags & {Cue.SHOW, Cue.WHO, Cue.WHEN}) or any(item.negated for item in self.mentions)


def require(condition: object) -> None:
    if not condition:
        raise NotDirectError


def only(candidates: Collection[T]) -> T:
    require(len(candidates) == 1)
    return next(iter(candidates))
