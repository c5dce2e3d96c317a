"""The conditions and time windows of a draft, as what must hold of each table."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import partial

from agent.plan.direct.draft import Draft, require
from agent.plan.direct.item import Item
from agent.plan.direct.query import Compare, Condition, Defined, During, Either, Test
from agent.plan.direct.relations import Need, Relations
from agent.plan.direct.timing import Timing
from agent.read import conventions
from agent.read.cues import Cue
from agent.read.reading import Reading
from agent.read.senses import Meaning
from agent.read.times import floor
from agent.read.window import Window
from agent.read.words import name_words
from agent.sources.catalog import Column, Kind


class Filters:
    def __init__(self, draft: Draft, reading: Reading, relations: Relations, root: str) -> None:
        self._draft = draft
        self._reading = reading
        self._lexicon = reading.lexicon
        self._relations = relations
        self._root = root
        self.timing = Timing(draft, reading, root)

    def needs(self, conditions: list[list[Item]]) -> Iterator[Need]:
        for first, *others in conditions:
            if not others:
                if not self._goes_without_saying(first):
                    yield Need(first, first.sense.table, partial(self.condition, first))
                continue
            upward = self._lexicon.paths.upward(self._root)
            require(all(item.sense.table in upward for item in (first, *others)))
            either = Either(
                tuple(self.condition(item, self._root, item.negated) for item in (first, *others))
            )
            yield Need(replace(first, negated=False), self._root, partial(_constant, either))

    def _goes_without_saying(self, item: Item) -> bool:
        """Every row was created. And "due" says nothing until a window says when."""
        column = item.sense.column
        if not item.means(Meaning.EVENT) or column is None:
            return False
        if conventions.is_milestone(column) and (column.nullable or self._draft.windows):
            require(not self.timing.is_ahead() and not item.word.endswith("ing"))  # "closing" is yet to come
            return False
        draft = self._draft
        timed = bool(draft.windows or draft.grain or draft.flags & {Cue.WHEN, Cue.TREND})
        timed |= draft.rank in (Cue.LATEST, Cue.EARLIEST)
        before = self._reading.tokens[item.start - 1].word
        require(not item.negated and (item.word != "open" or before in ("we", "they")))  # a state, not a deed
        require(conventions.is_creation(column) or (timed and self.timing.column() is column))
        return True

    def condition(self, item: Item, scope: str, negated: bool) -> Condition:
        sense = item.sense
        if sense.column is None:
            return Defined(
                sense.term, sense.sql, self._relations.path(scope, sense.table, item.anchor), negated
            )
        test = item.test or (Test("=", sense.values) if sense.values else Test("happened"))
        if test.operator == "present":  # an unset flag or a zero count is not NULL
            require(sense.column.nullable and sense.column.kind is not Kind.BOOLEAN)
            require(not conventions.is_numeric(sense.column) or conventions.is_identifier(sense.column))
        return Compare(self._relations.field(scope, sense.column, item), test, negated)

    def window(self, position: int) -> Need:
        item = self._draft.windows[position]
        column = self.timing.column()
        return Need(item, column.table, partial(self._during, column, position))

    def _during(self, column: Column, position: int, scope: str, negated: bool) -> Condition:
        window, field = self._draft.windows[position].window, self._relations.field(scope, column)
        assert window
        require(not negated)
        if name_words(column.name)[:1] == ("last",):  # it has forgotten every time before that
            require(not (window.start and window.end) or window.end >= self._reading.now)
        if column.kind is Kind.TIME:
            return During(field, position, window.start is not None, window.end is not None)
        return Compare(field, _years(window))


def _constant(condition: Condition, _scope: str, _negated: bool) -> Condition:
    return condition


def _years(window: Window) -> Test:
    """For a column that holds just the year. The years must be typed, since no parameter stands for them."""
    bounds = [bound for bound in (window.start, window.end) if bound]
    require(
        all(bound == floor(bound, "year") for bound in bounds) and any(c.isdigit() for c in window.phrase)
    )
    first, last = Decimal(bounds[0].year), Decimal(bounds[-1].year - 1)
    if len(bounds) == 1:
        return Test(">=", (first,)) if window.start else Test("<", (first,))
    return Test("=", (first,)) if first == last else Test("between", (first, last))
