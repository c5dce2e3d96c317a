"""Give each item its part in the question. A cue waits for the next noun, and says what that noun is for."""

from collections.abc import Sequence
from dataclasses import replace

from agent.plan.direct.cursor import Cursor
from agent.plan.direct.draft import Draft, Measure, require
from agent.plan.direct.item import Item
from agent.plan.direct.query import Function, Test
from agent.read.conventions import is_money, is_numeric
from agent.read.cues import GRAIN_OF, HIGH, RANKS, Cue
from agent.read.lexicon import FEW_VALUES
from agent.read.senses import LOOSE, TRIMMED, Meaning
from agent.read.words import is_plural
from agent.sources.catalog import Kind

_FUNCTIONS: dict[Cue | None, Function] = {
    Cue.COUNT: "count",
    Cue.HOW_MUCH: "sum",
    Cue.SUM: "sum",
    Cue.AVG: "avg",
    Cue.HIGHEST: "max",
    Cue.LOWEST: "min",
}
_KEYED_BY: dict[Cue | None, Cue] = {cue: cue for cue in (Cue.TOP, Cue.BOTTOM, Cue.HIGHEST, Cue.LOWEST)}
_KEYED_BY |= {Cue.COMMONEST: Cue.TOP, Cue.RAREST: Cue.BOTTOM}
_FLAGS = (Cue.HOW, Cue.VERSUS, Cue.BREAKDOWN, Cue.TREND, Cue.SHARE, Cue.NEW)


def parse(items: Sequence[Item]) -> Draft:
    return _Parser([item for item in items if item.cue is not Cue.FILLER]).parse()


class _Parser:
    def __init__(self, items: list[Item]) -> None:
        self._cursor = Cursor(items)
        self._draft = Draft(items)
        self._functions: list[Cue] = []
        self._purpose: Cue | None = None  # EACH, BY or SORT; a ranking waits for its key as SORT
        self._waiting: set[Cue] = set()  # NOT, OR, DISTINCT
        self._opening = True  # where what is asked for may stand

    def parse(self) -> Draft:
        for item in self._cursor:
            if item.cue:
                self._cue(item)
            elif item.window:
                require(not self._waiting - {Cue.DISTINCT})
                self._draft.windows.append(item)
            elif item.number is not None:
                require(self._draft.limit is None and item.number > 0 and item.number == int(item.number))
                require(
                    not self._has_asked()
                    or not RANKS.isdisjoint((self._cursor.near(-1).cue, self._cursor.near(1).cue))
                )
                self._draft.limit = int(item.number)
            elif item.is_condition:
                self._condition(item)
            elif item.means(Meaning.TABLE):
                self._table(item)
            else:
                self._column(item)
        self._finish()
        return self._draft

    def _has_asked(self) -> bool:
        return bool(self._draft.subject or self._draft.outputs or self._draft.measures)

    def _take(self, cue: Cue) -> bool:
        taken = cue in self._waiting
        self._waiting.discard(cue)
        return taken

    def _cue(self, item: Item) -> None:
        cue, draft = item.cue, self._draft
        assert cue
        if cue in (Cue.SHOW, Cue.WHO, Cue.WHEN):
            require(not self._has_asked() or self._cursor.near(-1).cue in (Cue.AND, Cue.STOP))
            draft.flags.add(cue)
            self._opening = True
        elif cue in (Cue.AND, Cue.STOP):
            self._end_each()
            require(not self._waiting - {Cue.DISTINCT} and self._purpose not in (Cue.EACH, Cue.BY))
            self._opening = True
            if cue is Cue.STOP:
                self._apply_backwards()
        elif cue in (Cue.LINK, Cue.RELATES, Cue.HAVE):
            require(item.word not in ("over", "under") or not self._cursor.near(1).means(Meaning.COLUMN))
            # "who" and "where" that open a question ask for something.
            require(self._cursor.at or item.word not in ("who", "where", "whose", "which"))
            self._opening = self._opening and not self._has_asked()
        elif cue is Cue.THEIR:
            require(draft.mentions or draft.outputs or draft.groups)
        elif cue in (Cue.GREATER, Cue.LESSER, Cue.THAN):  # "more orders this week than last week"
            require(cue is not Cue.THAN or self._cursor.near(-1).window)
            require(any(other.cue is Cue.THAN for other in self._draft.items))
            draft.flags.add(Cue.VERSUS)
        elif cue in _FLAGS:
            draft.flags.add(cue)
        elif cue in (Cue.NOT, Cue.OR, Cue.DISTINCT):
            require(cue not in self._waiting and (cue is not Cue.OR or self._cursor.near(-1).is_condition))
            self._waiting.add(cue)
        elif cue in RANKS:
            self._superlative(item)
        elif cue in _FUNCTIONS:
            require(Cue.DISTINCT not in self._waiting)
            self._functions.append(cue)
        elif cue is Cue.GRAIN:
            require(draft.grain is None)
            draft.grain = GRAIN_OF[item.word]
            if (
                not self._cursor.at and self._cursor.near(1).cue is Cue.HAVE
            ):  # "which month had the highest…" ranks
                self._opening = False
        elif cue is Cue.BUSIEST:
            require(draft.grain is None and draft.rank is None and not self._has_asked())
            draft.grain, draft.rank, draft.descending = GRAIN_OF[item.word], Cue.MOST, True
            self._purpose = Cue.SORT
        elif cue in (Cue.EACH, Cue.BY, Cue.SORT, Cue.ASCENDING, Cue.DESCENDING):
            self._arrangement(item)
        else:
            require(cue in (Cue.OF, Cue.IS) or (cue is Cue.EQUAL and self._cursor.near(1).is_condition))

    def _arrangement(self, item: Item) -> None:
        draft = self._draft
        if item.cue in (Cue.ASCENDING, Cue.DESCENDING):
            require(draft.descending is None or draft.descending == (item.cue is Cue.DESCENDING))
            draft.descending = item.cue is Cue.DESCENDING
            self._purpose = None if draft.key else Cue.SORT
        elif item.cue is Cue.SORT:
            draft.flags.add(Cue.SORT)
            self._purpose = Cue.SORT if self._has_asked() else None
        elif item.cue is Cue.EACH:
            self._apply_backwards()
            self._purpose = Cue.EACH
        elif not draft.key and (draft.rank in _KEYED_BY or self._is_sorting()):
            draft.rank = _KEYED_BY.get(draft.rank, draft.rank)
            self._purpose = Cue.SORT
        elif self._cursor.is_grouping_next():
            self._apply_backwards()
            self._purpose = Cue.BY

    def _is_sorting(self) -> bool:
        ordered = any(item.cue in (Cue.ASCENDING, Cue.DESCENDING) for item in self._draft.items)
        return ordered or Cue.SORT in self._draft.flags

    def _superlative(self, item: Item) -> None:
        """A figure in "the highest price"; a ranking in "the item with the highest price"."""
        draft, following = self._draft, self._cursor.next_noun()
        names_a_figure = item.cue in _FUNCTIONS and self._opening and not item.senses
        if names_a_figure and (following.cue is Cue.AND or following.cue in (Cue.HIGHEST, Cue.LOWEST)):
            self._functions.append(item.cue or Cue.HIGHEST)
            return
        if names_a_figure and not draft.limit and self._is_plain_column_next():
            self._functions.append(item.cue or Cue.HIGHEST)
            return
        if draft.rank is Cue.TOP and not draft.key:  # "top 3 cheapest"
            draft.rank = None
        require(draft.rank is None and not self._functions and Cue.NOT not in self._waiting)
        draft.rank, draft.descending = item.cue, item.cue in HIGH
        if item.senses:
            require(not following.means(Meaning.COLUMN) or following.sense.column is item.sense.column)
            draft.key = Measure(None, replace(item, cue=None))
        elif item.cue in (Cue.MOST, Cue.FEWEST) or (
            item.cue in _FUNCTIONS and not self._cursor.is_table_next()
        ):
            self._purpose = Cue.SORT

    def _is_plain_column_next(self) -> bool:
        """A column that does not itself describe a table, as "rated" does in "highest rated film"."""
        following = self._cursor.next_noun()
        if following.means(Meaning.TABLE):
            return self._cursor.qualifies(self._draft.items.index(following))
        if not following.means(Meaning.COLUMN):
            return False
        after = self._cursor.near(self._draft.items.index(following) - self._cursor.at + 1)
        asked = self._cursor.near(-1).cue is Cue.IS and self._has_asked()
        return not after.means(Meaning.TABLE) and not after.is_condition and not asked

    def _condition(self, item: Item) -> None:
        draft = self._draft
        item = replace(item, negated=(item.negated != item.sense.negated) != self._take(Cue.NOT))
        if self._take(Cue.OR):
            require(not any(other.negated for other in draft.conditions[-1]))  # "not A or B" is unclear
            draft.conditions[-1].append(item)
        else:
            draft.conditions.append([item])
        if self._heads_its_phrase(item):
            self._table(item.as_table())

    def _heads_its_phrase(self, item: Item) -> bool:
        """A kind of row can stand for its table: "how many no-shows", "returns per day"."""
        column, following = item.sense.column, self._cursor.near(1)
        is_kind = column and (column.repeats or not column.values) and len(column.values) <= FEW_VALUES
        is_kind = is_kind and item.is_lower_case and not item.test and item.sense.cost < LOOSE
        is_free = not self._has_asked() or self._functions or self._purpose is Cue.SORT
        stands_alone = not following.senses or following.is_verb or following.means(Meaning.EVENT)
        after_a_link = self._cursor.near(-1).cue is Cue.LINK
        is_noun = is_plural(item.word) and not item.word.endswith("ings")  # bookings are not all "booked"
        is_plain = not (item.negated or after_a_link or following.cue is Cue.OR)
        is_term = item.means(Meaning.FILTER) and is_plural(item.word)
        return bool((is_term or (is_kind and is_noun)) and is_free and stands_alone and is_plain)

    def _table(self, item: Item) -> None:
        draft = self._draft
        require(Cue.OR not in self._waiting)
        if item.test and item.test.operator == "=":  # "show 3 orders" is a limit
            require(self._cursor.near(-1).cue is Cue.HAVE and self._has_asked())
        item = replace(item, negated=self._take(Cue.NOT))
        require(
            not (
                item.negated and item.sense.role and item.end - item.start == 1 and item.sense.cost > TRIMMED
            )
        )
        draft.mentions.append(item)
        if item.negated or item.test or self._cursor.qualifies(self._cursor.at):
            require(self._has_asked() or not (item.negated or item.test))
            if item.test or item.negated:
                require(self._purpose is None and not self._functions)
            return
        counting = self._purpose is Cue.SORT and draft.rank in (Cue.MOST, Cue.FEWEST)
        if item.is_verb and not counting and Cue.HOW_MUCH not in self._functions:
            return
        if self._purpose is Cue.SORT and (self._has_asked() or counting):
            require(not self._functions or self._functions[-1] in (Cue.COUNT, Cue.SUM))
            self._set_key(Measure("count", item))
        elif self._purpose in (Cue.EACH, Cue.BY):
            self._group(item)
        elif self._functions:
            self._measure(item)
        elif (
            draft.outputs
            and not draft.measures
            and self._opening
            and self._cursor.near(-1).cue in (Cue.AND, Cue.THEIR)
        ):
            draft.outputs.append(item)
        elif not draft.subject and (not draft.measures or self._cursor.near(-1).cue in (Cue.AND, Cue.SHOW)):
            draft.subject = item
            self._take(Cue.DISTINCT)
        elif self._cursor.near(-1).cue in (Cue.AND, Cue.SHOW, Cue.THEIR) and self._opening:
            draft.outputs += [draft.subject] if draft.subject and not draft.outputs else []
            draft.outputs += [item] * (not draft.subject or item.sense != draft.subject.sense)
        self._opening = False

    def _column(self, item: Item) -> None:
        draft, before = self._draft, self._cursor.near(-1)
        require(Cue.OR not in self._waiting)
        column = item.sense.column
        if self._take(Cue.NOT):
            draft.conditions.append([replace(item, test=Test("present"), negated=True)])
        elif self._purpose is Cue.SORT:
            function = _FUNCTIONS[self._functions[-1]] if self._functions else None
            self._set_key(
                Measure(
                    function, item, self._functions[-1] if self._functions else None, self._take(Cue.DISTINCT)
                )
            )
        elif self._purpose:
            self._group(item)
        elif self._functions or item.means(Meaning.MEASURE):
            self._measure(item)
        elif (
            column and column.kind is Kind.TIME and not draft.key and before.cue in (Cue.LATEST, Cue.EARLIEST)
        ):
            draft.key = Measure(None, item)
            draft.outputs += [item] * (not self._has_asked())
        elif column and column.kind is Kind.TIME and self._cursor.is_window_next():
            draft.conditions.append([replace(item, senses=(replace(item.sense, meaning=Meaning.EVENT),))])
        elif (
            before.cue is Cue.AND
            and draft.groups
            and self._cursor.near(-2) is draft.groups[-1]
            and draft.measures
        ):
            draft.groups.append(item)
        elif before.cue is Cue.AND and draft.measures and self._cursor.near(-2) is draft.measures[-1].item:
            require(draft.groups or any(other.cue is Cue.EACH for other in self._draft.items))
            require(not column or column.kind is Kind.TEXT)  # "average age and weight" is unclear
            draft.outputs.append(item)
        elif self._opening or (before.cue in (Cue.COMMONEST, Cue.RAREST) and not draft.outputs):
            draft.distinct |= self._take(Cue.DISTINCT)
            draft.outputs += (
                [draft.subject] if draft.subject and not draft.outputs and self._is_added() else []
            )
            draft.outputs.append(item)
        elif before.cue is Cue.HAVE and column and column.nullable and not self._cursor.is_echo(item):
            draft.conditions.append([replace(item, test=Test("present"))])
        else:
            draft.echoes.append(item)
        self._opening = False

    def _is_added(self) -> bool:
        """Whether the subject is asked for too, as in "the shops and their cities"."""
        start = self._draft.subject.end if self._draft.subject else 0
        return next((item.cue for item in self._draft.items if item.start >= start), None) is Cue.AND

    def _group(self, item: Item) -> None:
        self._draft.groups.append(item)
        self._purpose = None

    def _set_key(self, key: Measure) -> None:
        require(self._draft.key is None and len(self._functions) < 2)
        self._draft.key, self._purpose, self._functions = key, None, []

    def _measure(self, item: Item) -> None:
        cues, distinct = list(dict.fromkeys(self._functions)), self._take(Cue.DISTINCT)
        column = item.sense.column
        is_tally = column and is_numeric(column) and not is_money(column)
        if is_tally and cues[1:] == [Cue.COUNT] and self._cursor.near(-2).cue is cues[0]:
            cues.pop()  # in "the highest number of seats", seats are the number
        if Cue.COUNT in cues or Cue.HOW_MUCH in cues:
            cues = [cue for cue in cues if cue is not Cue.SUM]  # "how many in total"
        # "average number of orders" is two steps; "minimum and average age" is two figures.
        listed = sum(other.cue is Cue.AND for other in self._draft.items[: self._cursor.at])
        require(
            len(cues) + bool(self._draft.measures) <= listed + 1 and (len(cues) < 2 or Cue.COUNT not in cues)
        )
        self._draft.measures += [Measure(_FUNCTIONS[cue], item, cue, distinct) for cue in cues] or [
            Measure(None, item)
        ]
        self._functions = []

    def _apply_backwards(self) -> None:
        """A function may follow its noun: "order count", "… how many?", "views in total"."""
        draft = self._draft
        if not self._has_asked() and self._cursor.at and len(set(self._functions) - {Cue.SUM}) < 2:
            draft.loose_end, self._functions = draft.loose_end or next(iter(self._functions), None), []
        if not self._functions or not self._has_asked():
            return
        if draft.measures:
            require(self._functions == [Cue.SUM] and draft.measures[-1].function in ("count", "sum"))
            self._functions = []
        elif len(draft.outputs) == 1 and Cue.COUNT not in self._functions:
            self._measure(draft.outputs.pop())
        elif draft.outputs:  # "each type and its count"
            require(self._functions == [Cue.COUNT])
            draft.flags.add(Cue.BREAKDOWN)
            self._functions = []
        else:
            assert draft.subject
            self._measure(draft.subject)
            draft.subject = None

    def _end_each(self) -> None:
        """A closing "in each" points back at what was asked for."""
        if (
            self._purpose is Cue.EACH
            and self._draft.measures
            and (self._draft.outputs or self._draft.subject or self._draft.groups)
        ):
            self._purpose = None

    def _finish(self) -> None:
        draft = self._draft
        self._end_each()
        self._apply_backwards()
        if self._purpose is Cue.SORT and not draft.rank:  # "in alphabetical order", "by count"
            self._purpose = None
        if self._purpose is Cue.SORT and draft.rank and len(draft.echoes) == 1 and not self._functions:
            self._set_key(Measure(None, draft.echoes.pop()))  # "the shop whose rent is the highest"
        verbs = [item for item in draft.mentions if item.is_verb and not item.sense.role]
        if self._purpose is Cue.SORT and draft.rank is Cue.MOST and len(verbs) == 1:  # "who replied most"
            self._set_key(Measure("count", verbs[0]))
        require(not (draft.loose_end and self._has_asked()))
        require(not self._functions and not self._waiting and self._purpose is None)
