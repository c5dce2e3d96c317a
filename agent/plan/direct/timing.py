"""Which column a question's period, trend or "latest" goes by."""

from itertools import pairwise

from agent.plan.direct.draft import Draft, only, require
from agent.plan.direct.item import Item
from agent.read import conventions
from agent.read.cues import GLUE, Cue
from agent.read.reading import Reading
from agent.read.senses import LOOSE, Meaning
from agent.read.words import is_past, name_words, stem, stems
from agent.sources.catalog import Column, Kind, Table

_OF_ADDING = set("in on at for from via through during over within get got made that who".split())
_ARRIVALS = {"made", "make", "placed", "came", "come", "received", "receive", "get"}
_OUTCOMES = stems("failed failure succeeded successful passed completed finished attended error")


class Timing:
    def __init__(self, draft: Draft, reading: Reading, root: str) -> None:
        self._draft = draft
        self._reading = reading
        self._lexicon = reading.lexicon
        self._tables = reading.lexicon.catalog.tables
        self._root = root
        self._conditions = [item for item, *_ in draft.conditions]
        content = [item for item in draft.items if item.cue not in GLUE]
        self._before_window = {item.start for item, following in pairwise(content) if following.window}

    def column(self) -> Column:
        """The verb's column if it has one, or else the main time of what is being measured."""
        table = self._timed_table()
        events = [item for item in self._conditions if item.means(Meaning.EVENT)]
        beside = [item for item in events if item.start in self._before_window]
        require(not any(item.negated for item in beside))  # "not seen this week" is not "never seen"
        events = [item for item in events if item.sense.table == table.key]
        require(table.key == self._root or not any(item.negated for item in events))
        events = beside[:1] or [item for item in events if not (item.negated or self._is_afterthought(item))]
        columns = {item.sense.column for item in events} or {*map(self._of_deed, self._draft.mentions)}
        if found := [column for column in columns if column]:
            return only(found)
        return self._of_reason(table) or self._of_state(table) or self._of_rows(table)

    def _is_afterthought(self, event: Item) -> bool:
        """In "orders last week that were cancelled", the period is the orders' own."""
        nouns = [
            item for item in self._draft.mentions if item.start in self._before_window and not item.is_verb
        ]
        return any(noun.start < event.start for noun in nouns)

    def _of_reason(self, table: Table) -> Column | None:
        """A `cancel_reason` dates from `cancelled_at`."""
        shown = [item.sense.column for item in (*self._draft.outputs, *self._draft.groups)]
        topics = [name_words(c.name)[0][:5] for c in shown if c and name_words(c.name)[1:] == ("reason",)]
        milestones = filter(conventions.is_milestone, table.columns)
        return next((column for column in milestones if column.name.lower()[:5] in topics), None)

    def _of_deed(self, item: Item) -> Column | None:
        """Who "closed" a ticket is in `closed_by`, and when is in `closed_at`."""
        role = item.sense.role
        require(not (role and item.negated and item.is_verb))  # what was "not closed" has no time of closing
        events = (s for s in self._reading.senses_of(item.start, item.end) if s.meaning is Meaning.EVENT)
        return next((event.column for event in events if role and event.table == role.child), None)

    def _of_state(self, table: Table) -> Column | None:
        """A deal is "won last month" by when that happened, which may well not be stored."""
        states = [i for i in self._conditions if i.means(Meaning.VALUE) and i.sense.table == table.key]
        labels = {
            str(value) for item in states for value in item.sense.values if _is_verb(str(value).lower())
        }
        milestones = filter(conventions.is_milestone, table.columns)
        if told := [c for c in milestones if labels and all(stems(s) <= stems(c.comment) for s in labels)]:
            return only(told)
        nouns = [item.start for item in self._draft.mentions]
        for item in states:
            is_said_after = any(start < item.start for start in nouns) and item.start in self._before_window
            is_deed = is_said_after and (item.is_verb or bool(labels))
            is_state = item.sense.column and conventions.is_state(item.sense.column)
            is_noun = item.start in nouns and is_state and item.end - item.start == 1  # "cancellations"
            require(not (is_deed or is_noun) or stem(item.word) in _OUTCOMES)
        return None

    def _of_rows(self, table: Table) -> Column:
        draft = self._draft
        created = list(filter(conventions.is_creation, table.columns))
        links = {self._reading.tokens[item.start].word for item in draft.items if item.cue is Cue.LINK}
        if Cue.NEW in draft.flags:
            new = next(item.start for item in draft.items if item.cue is Cue.NEW)
            require([item.sense.table for item in draft.mentions if item.start > new][:1] == [table.key])
            return only(created) if created else self._main(table)
        if draft.windows and (conventions.holds_people(table) or not conventions.is_happening(table)):
            self._require_added(table, links)
        elif created and links & _ARRIVALS and conventions.occasions(table):
            return only(created)  # a booking is made long before it starts
        elif self._lexicon.time_columns(table) == created:
            # Cars "come in" at each visit, not when they are first put on file.
            children = [self._tables[join.child] for join in self._lexicon.paths.children[table.key]]
            require(not links & {"came", "come"} or not any(map(conventions.occasions, children)))
            # Last week's no-shows are of last week's classes, whenever they were booked.
            is_state = any(i.sense.column and conventions.is_state(i.sense.column) for i in self._conditions)
            require(not is_state or not any(map(conventions.occasions, self._parents(table))))
        return self._main(table)

    def _require_added(self, table: Table, links: set[str]) -> None:
        """How many users there were in March, or came by then, is not how many were added then."""
        draft = self._draft
        if any(column.kind is Kind.TIME for column in table.columns):
            cues = {item.cue for item in draft.items}
            is_a_deed = any(item.is_verb or item.sense.cost >= LOOSE for item in draft.mentions)
            require((is_a_deed or Cue.HAVE not in cues) and links <= _OF_ADDING and Cue.RELATES not in cues)
            require(all(measure.function == "count" and not measure.distinct for measure in draft.measures))
        else:  # an order's lines have the order's time, but a course's quizzes are not taken when it is made
            require(not conventions.labels(table) or any(map(conventions.is_year, table.columns)))

    def _main(self, table: Table) -> Column:
        columns = self._lexicon.time_columns(table)
        has_state = any(
            item.sense.column and conventions.is_state(item.sense.column) for item in self._conditions
        )
        if (has_state or self.is_ahead()) and all(
            c.nullable and conventions.is_milestone(c) for c in columns
        ):
            # A delivery that failed, or is yet to come, has no delivered_at.
            columns = conventions.occasions(table)
        if self.is_ahead():
            columns = [column for column in columns if not conventions.is_creation(column)]
        if self._draft.rank and not self._draft.windows:
            published = [c for c in table.columns if c.kind is Kind.TIME and "publish" in stems(c.name)]
            created = list(filter(conventions.is_creation, columns))
            columns = published or (created if len(columns) > 1 else []) or columns
        if columns or any(column.kind is Kind.TIME for column in table.columns):
            return only(columns)
        if years := list(filter(conventions.is_year, table.columns)):
            return only(years)
        return self._main(only(list(filter(conventions.is_happening, self._parents(table)))))

    def is_ahead(self) -> bool:
        starts = [item.window.start for item in self._draft.windows if item.window]
        return any(start and start >= self._reading.now for start in starts)

    def _parents(self, table: Table) -> list[Table]:
        return [self._tables[join.parent] for join in self._lexicon.paths.parents[table.key]]

    def _timed_table(self) -> Table:
        draft, upward = self._draft, self._lexicon.paths.upward(self._root)
        for window in draft.windows[:1]:
            at = draft.items.index(window)
            before, after = draft.items[max(at - 2, 0) : at], draft.items[at + 1 : at + 3]
            if len(before) == 2 and before[1].word in ("from", "of") and before[0].means(Meaning.TABLE):
                return self._tables[before[0].sense.table]  # "posts from last week"
            if len(after) == 2 and after[0].word == "'s" and after[1].means(Meaning.TABLE):
                return self._tables[after[1].sense.table]  # "last week's posts"
        below = {self._tables[item.sense.table] for item in draft.mentions if item.sense.table not in upward}
        timed = [t for t in below if conventions.is_happening(t) or any(map(conventions.is_year, t.columns))]
        # "Orders with no refund last month" may be that month's orders.
        is_missing = any(item.negated and self._tables[item.sense.table] in timed for item in draft.mentions)
        root = self._tables[self._root]
        require(not (is_missing and conventions.is_happening(root)) or conventions.holds_people(root))
        return only(timed) if timed else self._tables[self._root]


def _is_verb(label: str) -> bool:
    return is_past(label) or label in ("done", "void")
