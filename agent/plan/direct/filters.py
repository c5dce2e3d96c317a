"""The conditions and time windows of a draft, as what must hold of each table."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import partial

from agent.plan.direct.draft import Draft, only, require
from agent.plan.direct.item import Item
from agent.plan.direct.query import Compare, Condition, Defined, During, Either, Test
from agent.plan.direct.relations import Need, Relations
from agent.read import conventions
from agent.read.cues import GLUE, Cue
from agent.read.reading import Reading
from agent.read.senses import LOOSE, Meaning
from agent.read.times import floor
from agent.read.window import Window
from agent.read.words import is_past, name_words, stems
from agent.sources.catalog import Column, Kind

_OF_ADDING = set("in on at for from via through during over within get got made that who".split())
_ARRIVALS = ("made", "make", "placed", "came", "come", "received", "receive", "get")


class Filters:
    def __init__(self, draft: Draft, reading: Reading, relations: Relations, root: str) -> None:
        self._draft = draft
        self._reading = reading
        self._lexicon = reading.lexicon
        self._relations = relations
        self._root = root
        self._events = [
            item for item, *_ in draft.conditions if item.means(Meaning.EVENT) and not item.negated
        ]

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
            require(not self._is_ahead())
            return False
        draft = self._draft
        timed = bool(draft.windows or draft.grain or draft.flags & {Cue.WHEN, Cue.TREND})
        timed |= draft.rank in (Cue.LATEST, Cue.EARLIEST)
        before = self._reading.tokens[item.start - 1].word
        require(not item.negated and (item.word != "open" or before in ("we", "they")))  # a state, not a deed
        require(conventions.is_creation(column) or (timed and self.time_column() is column))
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
        column = self.time_column()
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

    def time_column(self) -> Column:
        """The verb's column if it has one, or else the main time of what is being measured."""
        table = self._timed_table()
        for event in self._events:
            if event.sense.column and self._is_beside_window(event):
                return event.sense.column
        if own := {c for event in self._events if (c := event.sense.column) and c.table == table}:
            return only(own)
        if deeds := {column for item in self._draft.mentions if (column := self._deed_time(item))}:
            return only(deeds)
        if reached := self._when_reached(table):
            return reached
        stored, words = self._lexicon.catalog.tables[table], self._link_words()
        created = list(filter(conventions.is_creation, stored.columns))
        if Cue.NEW in self._draft.flags:
            named = next((i for i in self._draft.mentions if i.start > self._position(Cue.NEW)), None)
            require(named and named.sense.table == table)
            return only(created) if created else self._main_time(table)
        if self._draft.windows and not conventions.is_happening(stored):
            # How many users there were in March, or came by then, is not how many were added then.
            verbs = any(item.is_verb or item.sense.cost >= LOOSE for item in self._draft.mentions)
            stative = any(item.cue in (Cue.HAVE, Cue.RELATES) for item in self._draft.items)
            require(not created or verbs or (not stative and words <= _OF_ADDING))
            require(not any(measure.distinct for measure in self._draft.measures))
        elif created and not words.isdisjoint(_ARRIVALS) and conventions.has_occasion(stored):
            return only(created)  # a booking is made long before it starts
        elif self._draft.conditions and self._lexicon.time_columns(stored) == created:
            # Last week's no-shows are of last week's classes, whenever they were booked.
            parents = (
                self._lexicon.catalog.tables[join.parent] for join in self._lexicon.paths.parents[table]
            )
            is_state = any(
                c and conventions.is_state(c) for c in (i.sense.column for i, *_ in self._draft.conditions)
            )
            require(not is_state or not any(map(conventions.has_occasion, parents)))
        return self._main_time(table)

    def _deed_time(self, item: Item) -> Column | None:
        """Who "closed" a ticket is in `closed_by`, and when is in `closed_at`."""
        role = item.sense.role
        senses = (
            s for span in self._reading.starting[item.start] if span.end == item.end for s in span.senses
        )
        return next(
            (s.column for s in senses if role and s.meaning is Meaning.EVENT and s.table == role.child), None
        )

    def _when_reached(self, table: str) -> Column | None:
        """A deal is "won last month" by when it closed, not by when it was entered."""
        states = [
            str(value)
            for item, *_ in self._draft.conditions
            for value in item.sense.values
            if item.sense.table == table and (is_past(str(value).lower()) or item.word == "done")
        ]
        milestones = list(filter(conventions.is_milestone, self._lexicon.catalog.tables[table].columns))
        told = [c for c in milestones if states and all(stems(s) <= stems(c.comment) for s in states)]
        require(told or not states or not any(stems(c.name) & stems("closed resolved") for c in milestones))
        return only(told) if told else None

    def _link_words(self) -> set[str]:
        return {self._reading.tokens[item.start].word for item in self._draft.items if item.cue is Cue.LINK}

    def _is_ahead(self) -> bool:
        starts = [item.window.start for item in self._draft.windows if item.window]
        return any(start and start >= self._reading.now for start in starts)

    def _position(self, cue: Cue) -> int:
        return next(item.start for item in self._draft.items if item.cue is cue)

    def _main_time(self, key: str) -> Column:
        table = self._lexicon.catalog.tables[key]
        columns = self._lexicon.time_columns(table)
        if self._is_ahead():
            columns = [column for column in columns if not conventions.is_creation(column)]
        if len(columns) > 1:
            columns = [
                column for column in columns if conventions.is_creation(column) and self._draft.rank
            ] or columns
        if columns or any(column.kind is Kind.TIME for column in table.columns):
            return only(columns)
        years = [column for column in table.columns if conventions.is_year(column)]
        if years:
            return only(years)
        # An order's lines have the order's time; they have not the time when their product was added.
        parents = [self._lexicon.catalog.tables[join.parent] for join in self._lexicon.paths.parents[key]]
        return self._main_time(only([p.key for p in parents if conventions.is_happening(p)]))

    def _timed_table(self) -> str:
        draft, upward = self._draft, self._lexicon.paths.upward(self._root)
        for window in draft.windows[:1]:
            at = draft.items.index(window)
            before, after = draft.items[max(at - 2, 0) : at], draft.items[at + 1 : at + 3]
            if len(before) == 2 and before[1].word in ("from", "of") and before[0].means(Meaning.TABLE):
                return before[0].sense.table  # "posts from last week"
            if len(after) == 2 and after[0].word == "'s" and after[1].means(Meaning.TABLE):
                return after[1].sense.table  # "last week's posts"
        tables = self._lexicon.catalog.tables
        below = {i.sense.table for i in draft.mentions if i.sense.table not in upward}
        timed = {
            key
            for key in below
            if conventions.is_happening(tables[key]) or any(map(conventions.is_year, tables[key].columns))
        }
        return only(timed) if timed else self._root

    def _is_beside_window(self, event: Item) -> bool:
        items = [item for item in self._draft.items if item.cue not in GLUE]
        following = next((item for item in items if item.start >= event.end), None)
        return bool(following and following.window)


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
