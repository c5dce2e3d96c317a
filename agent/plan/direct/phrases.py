"""The ways to cut a question into items, with every word in one. Conditions are put together here."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cache

from agent.plan.direct.item import Item
from agent.plan.direct.query import Operator, Test
from agent.read import conventions
from agent.read.cues import CUES, GLUE, RANKS, SCALES, Cue
from agent.read.reading import Reading, Span
from agent.read.senses import LOOSE, PARTIAL, Meaning, Sense
from agent.read.words import is_past, is_plural, stem, stems
from agent.sources.catalog import Kind

_BEAM = 32
_LONGEST_LIST = 1000
_PER_WORD_SAVED = 0.4  # a phrase that is known whole beats its words one by one
_OPERATORS: dict[Cue | None, Operator] = {
    Cue.EQUAL: "=",
    Cue.ABOVE: ">",
    Cue.BELOW: "<",
    Cue.AT_LEAST: ">=",
    Cue.AT_MOST: "<=",
}
_PATTERNS: dict[Cue | None, str] = {Cue.CONTAINS: "%{}%", Cue.STARTS: "{}%", Cue.ENDS: "%{}"}
_JOINERS = (Cue.FILLER, Cue.IS, Cue.OF)
_TEXT_NOUNS = {"word", "letter", "substring", "string", "text", "phrase"}


def phrasings(reading: Reading) -> list[tuple[Item, ...]]:
    """The cheapest few, cheapest first."""
    phrases = _Phrases(reading)

    @cache
    def onward(start: int) -> list[tuple[float, tuple[Item, ...]]]:
        if start == len(reading.tokens):
            return [(0, ())]
        found = [
            (item.least_cost + cost, (item, *rest))
            for item in phrases.at(start)
            for cost, rest in onward(item.end)
        ]
        return sorted(found, key=lambda entry: entry[0])[:_BEAM]

    for start in reversed(range(len(reading.tokens))):  # from the end, so that the recursion stays shallow
        onward(start)
    return [items for _, items in onward(0)]


class _Phrases:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._spans = reading.starting
        self._nouns_by_span: dict[int, list[Item]] = {}

    def at(self, start: int) -> Iterator[Item]:
        found = [*self._plain(start), *self._value_lists(start), *self._conditions(start)]
        if any(span.cue in _OPERATORS and span.end > start + 1 for span in self._spans[start]):
            found = [item for item in found if item.end > start + 1]  # "at least" is never "at" and "least"
        for item in found:
            yield replace(item, cost=item.cost - _PER_WORD_SAVED * (item.end - item.start - 1))

    def _plain(self, start: int) -> Iterator[Item]:
        for span in self._spans[start]:
            item = Item(start, span.end, self._reading.tokens[span.end - 1].word)
            if span.cue:
                cost = self._glue_cost(span) if span.cue in GLUE else _scale_cost(span)
                yield replace(item, cue=span.cue, senses=span.senses, cost=cost)
            elif span.window or (span.number is not None and span.number <= _LONGEST_LIST):
                yield replace(item, window=span.window, number=span.number)
            else:
                yield from self._nouns_of(span)

    def _glue_cost(self, span: Span) -> float:
        """Passing over a word that names something here is a last resort, and over a condition no resort."""
        rivals = [
            sense
            for other in self._spans[span.start]
            for sense in other.best() * (not other.cue)
            if other.end > span.end or (span.start and other.end == span.end and other.cost < PARTIAL)
        ]
        if any(sense.meaning in (Meaning.VALUE, Meaning.EVENT) for sense in rivals):
            return LOOSE * 3
        return LOOSE * 1.5 if rivals else 0.01

    def _nouns_of(self, span: Span) -> list[Item]:
        if id(span) not in self._nouns_by_span:  # a span's hash would go over all its senses
            self._nouns_by_span[id(span)] = list(self._read_as_nouns(span))
        return self._nouns_by_span[id(span)]

    def _read_as_nouns(self, span: Span) -> Iterator[Item]:
        words = [token.word for token in self._reading.tokens[span.start : span.end]]
        past = any(map(is_past, words))
        meanings = {sense.meaning for sense in span.senses if sense.cost < span.cost + PARTIAL}
        stated = any(
            str(value).lower() == span.text.lower() for sense in span.senses for value in sense.values
        )
        is_event = Meaning.EVENT in meanings and (past or not stated)
        names_a_table = any(s.meaning is Meaning.TABLE and s.cost < PARTIAL for s in span.senses)
        is_timed = self._reading.windows or self._word(0) == "when" or self._reading.has(Cue.LATEST)
        for meaning in dict.fromkeys(sense.meaning for sense in span.senses):
            senses = tuple(sense for sense in span.senses if sense.meaning is meaning)
            cost = 0.0
            if meaning is Meaning.TABLE and past and len(meanings) > 1:
                cost = PARTIAL
            elif meaning is Meaning.COLUMN and self._is_rather_a_condition(span, past):
                cost = PARTIAL * 1.5
            elif meaning is Meaning.EVENT and not past:
                cost = PARTIAL if len(meanings) > 1 else 0
            elif meaning is Meaning.VALUE and (is_event or words == ["new"]) and is_timed:
                cost = LOOSE  # "shipped yesterday" is about when it shipped, whatever its state is now
            elif meaning is Meaning.VALUE and names_a_table and (is_timed or is_plural(words[-1])):
                cost = LOOSE  # refunds have a table, and with it a time, of their own
            if meaning is Meaning.VALUE and is_event and self._word(span.start - 1) in ("not", "never"):
                cost = LOOSE  # what has since moved on to a later state did happen
            if meaning is Meaning.VALUE and words[0] == "no" and self._is_table_at(span.start + 1):
                cost = LOOSE * 2  # "with no driver" is not the reason no_driver
            word = next((word for word in words if is_past(word)), words[-1])
            yield Item(
                span.start, span.end, word, senses=senses, is_lower_case=span.text.islower(), cost=cost
            )

    def _is_rather_a_condition(self, span: Span, past: bool) -> bool:
        """Both "pinned threads" and "users who joined" ask for no column; "threads by pinned" does."""
        if self._word(span.start - 1) in ("by", "per", "each") or self._word(span.end) in ("of", "for"):
            return False
        flagged = any(s.values and s.column is span.senses[0].column for s in span.senses)
        verb = (past or span.cost >= LOOSE) and any(s.meaning is Meaning.EVENT for s in span.senses)
        return flagged or verb

    def _is_table_at(self, start: int) -> bool:
        is_said_so = self._word(start - 2) in ("with", "have", "has")
        return is_said_so and any(
            s.meaning is Meaning.TABLE for span in self._spans[start] for s in span.senses
        )

    def _nouns(self, start: int, *meanings: Meaning) -> Iterator[Item]:
        for span in self._spans[start]:
            if span.senses and not span.cue:
                yield from (item for item in self._nouns_of(span) if item.means(*meanings))

    def _after(self, start: int, *cues: Cue) -> int | None:
        return max((span.end for span in self._spans[start] if span.cue in cues), default=None)

    def _skip(self, start: int, *cues: Cue) -> int:
        """Past these cues, but never past a value or a comparison."""
        while (end := self._after(start, *cues)) and not any(
            span.end >= end and span.cue not in (*GLUE, Cue.SHOW) for span in self._spans[start]
        ):
            start = end
        return start

    def _value_lists(self, start: int) -> Iterator[Item]:
        """Two or more values of one column: "red, green or blue"."""
        for first in self._nouns(start, Meaning.VALUE):
            if after := self._after(first.end, Cue.OR) or (self._word(first.end) == "," and first.end + 1):
                after = self._skip(self._after(after, Cue.OR) or after, Cue.FILLER, Cue.LINK)
                closed = self._reading.tokens[first.end].word == "or" or self._after(first.end + 1, Cue.OR)
                for rest in [
                    *(self._nouns(after, Meaning.VALUE) if closed else ()),
                    *self._value_lists(after),
                ]:
                    senses = tuple(
                        replace(a, values=a.values + b.values, cost=a.cost + b.cost)
                        for a in first.senses
                        for b in rest.senses
                        if a.column is b.column
                    )
                    if senses:
                        yield replace(first, end=rest.end, senses=senses)

    def _word(self, index: int) -> str:
        return self._reading.tokens[index].word if 0 <= index < len(self._reading.tokens) else ""

    def _values(self, start: int) -> Iterator[Item]:
        yield from self._nouns(start, Meaning.VALUE)
        yield from self._value_lists(start)

    def _number(self, start: int) -> Decimal | None:
        return next((span.number for span in self._spans[start] if span.number is not None), None)

    def _comparisons(self, start: int) -> Iterator[tuple[Test, int]]:
        """With where each ends: "over 5", "5 or more", "between 5 and 9", "5 or 9", "5"."""
        for span in self._spans[start]:
            if span.cue in _OPERATORS and not span.senses and (number := self._number(span.end)) is not None:
                yield Test(_OPERATORS[span.cue], (number,)), span.end + 1
            if span.cue in (Cue.ABOVE, Cue.BELOW) and (
                end := self._after(self._skip(span.end, Cue.FILLER), Cue.AVG)
            ):
                yield Test(_OPERATORS[span.cue]), end
            if span.cue is Cue.BETWEEN and (second := self._after(span.end + 1, Cue.AND)):
                low, high = self._number(span.end), self._number(second)
                if low is not None and high is not None:
                    yield Test("between", (min(low, high), max(low, high))), second + 1
        if (number := self._number(start)) is not None:
            if not any(span.cue in RANKS for span in self._spans[start + 1]):  # "the 5 largest"
                yield Test("=", (number,)), start + 1
            if end := self._after(start + 1, Cue.OR_MORE):
                yield Test(">=", (number,)), end
            if end := self._after(start + 1, Cue.OR_LESS):
                yield Test("<=", (number,)), end
            if (end := self._after(start + 1, Cue.OR)) and (other := self._number(end)) is not None:
                yield Test("=", (number, other)), end + 1

    def _conditions(self, start: int) -> Iterator[Item]:
        for column in self._nouns(start, Meaning.COLUMN):
            yield from self._said_of(column)
        for value in self._values(start):  # "the north region"
            for column in self._nouns(value.end, Meaning.COLUMN):
                yield from _labelled(value, column)
        for test, end in self._comparisons(start):  # "over 4 seats", "3 or more comments"
            for noun in self._nouns(self._skip(end, Cue.DISTINCT), Meaning.COLUMN, Meaning.TABLE):
                yield from self._tested(replace(noun, start=start), test, noun.end)
                if test.operator == "=" and (after := self._after(noun.end, Cue.OR_MORE)):
                    yield from self._tested(replace(noun, start=start), Test(">=", test.values), after)
        for span in self._spans[start]:
            if span.cue in _OPERATORS:
                subjects = list(
                    self._nouns(self._skip(span.end, Cue.FILLER), Meaning.COLUMN)
                )  # "above age 20"
                subjects += (
                    [Item(start, span.end, senses=span.senses)] if span.senses else []
                )  # "older than 20"
                for column in subjects:
                    after = self._skip(column.end, Cue.OF)
                    if (number := self._number(after)) is not None:
                        test = Test(_OPERATORS[span.cue], (number,))
                        yield from self._tested(replace(column, start=start), test, after + 1)
            if span.cue in (Cue.GREATER, Cue.LESSER):  # "a greater weight than 10"
                for column in self._nouns(span.end, Meaning.COLUMN):
                    if (at := self._after(column.end, Cue.THAN)) and (number := self._number(at)) is not None:
                        test = Test(">" if span.cue is Cue.GREATER else "<", (number,))
                        yield from self._tested(replace(column, start=start), test, at + 1)
            if span.cue in (Cue.ABOVE, Cue.BELOW) and (
                at := self._after(self._skip(span.end, Cue.FILLER), Cue.AVG)
            ):
                for column in self._nouns(at, Meaning.COLUMN):  # "above the average age"
                    yield from self._tested(
                        replace(column, start=start), Test(_OPERATORS[span.cue]), column.end
                    )
        for table in self._nouns(start, Meaning.TABLE):
            yield from self._by_id(table)
        for test, end in self._comparisons(start):  # "orders over $200"
            if self._word(end - 1)[:1] in ("$", "€", "£"):
                amounts = tuple(s for s in self._reading.lexicon.find(["amount"]) if s.cost < LOOSE)
                yield from self._tested(Item(start, end, senses=amounts), test, end)

    def _said_of(self, column: Item) -> Iterator[Item]:
        """A column, then what it is: "price over 5", "city is not Oslo", "title containing 'x'"."""
        start = column.end + (self._word(column.end) in ("that", "which"))
        start = self._skip(start, *_JOINERS)
        if negation := self._after(start, Cue.NOT):
            column, start = replace(column, negated=True), self._skip(negation, *_JOINERS)
        for test, end in self._comparisons(start):
            yield from self._tested(column, test, end)
        tokens = self._reading.tokens
        for span in self._spans[start]:
            if span.cue in (Cue.ABOVE, Cue.BELOW) and (number := self._number(span.end)) is not None:
                same = tuple(s for s in column.senses if any(s.column is t.column for t in span.senses))
                test = Test(_OPERATORS[span.cue], (number,))  # "weight heavier than 10"
                yield from self._tested(replace(column, senses=same), test, span.end + 1)
            if span.cue in _PATTERNS:
                at = self._skip(span.end, Cue.FILLER)
                at += self._word(at) in _TEXT_NOUNS
                if at < len(tokens) and (tokens[at].quoted or not tokens[at].text.islower()):
                    escaped = tokens[at].text.replace("!", "!!").replace("%", "!%").replace("_", "!_")
                    yield from self._tested(
                        column, Test("like", (_PATTERNS[span.cue].format(escaped),)), at + 1
                    )
        start = (
            self._skip(start, *_JOINERS, Cue.EQUAL, Cue.BY) if not self._after(start, Cue.EQUAL) else start
        )
        start = self._after(start, Cue.EQUAL) or self._after(start, Cue.BY) or start
        stored = [item for value in self._values(start) for item in _labelled(value, column)]
        yield from stored
        if not stored and start < len(tokens) and tokens[start].quoted:
            yield from self._tested(replace(column, cost=LOOSE), Test("=", (tokens[start].text,)), start + 1)

    def _tested(self, noun: Item, test: Test, end: int) -> Iterator[Item]:
        senses = tuple(sense for sense in noun.senses if _can_take(sense, test))
        if senses:
            yield replace(noun, end=end, senses=senses, test=test)
        if end < len(self._reading.tokens):  # its unit may follow: "longer than 30 minutes"
            unit = stem(self._reading.tokens[end].word)
            lexicon = self._reading.lexicon
            in_unit = [
                s for s in senses if s.column and unit in stems(f"{s.column.name} {lexicon.unit(s.column)}")
            ]
            if in_unit and unit != "cent":
                yield replace(noun, end=end + 1, senses=tuple(in_unit), test=test)

    def _by_id(self, table: Item) -> Iterator[Item]:
        """One row by its key: "ticket #12"."""
        tokens = self._reading.tokens
        at = table.end + (self._word(table.end) == "#")
        if (
            is_plural(table.word)
            or table.is_verb
            or self._number(at) is None
            or not tokens[at].word.isdigit()
        ):
            return
        for sense in table.senses:
            found = self._reading.lexicon.catalog.tables[sense.table]
            if len(found.primary_key) == 1 and not sense.role and not found.column("number"):
                key = replace(sense, meaning=Meaning.COLUMN, column=found.column(found.primary_key[0]))
                yield from self._tested(
                    replace(table, senses=(key,), cost=LOOSE), Test("=", (int(tokens[at].word),)), at + 1
                )


def _scale_cost(span: Span) -> float:
    """An adjective with no column is a last resort, unless it is a cue by itself, as "largest" is."""
    if span.senses:
        return 0.1
    return LOOSE if span.text.lower() in SCALES.keys() - CUES else 0


def _labelled(value: Item, column: Item) -> Iterator[Item]:
    senses = tuple(
        replace(held, cost=held.cost + label.cost)
        for held in value.senses
        for label in column.senses
        if held.column is label.column
    )
    if senses:
        start, end = min(value.start, column.start), max(value.end, column.end)
        yield Item(start, end, senses=senses, negated=column.negated)


def _can_take(sense: Sense, test: Test) -> bool:
    column = sense.column
    if not test.values:
        return column is not None and conventions.is_numeric(column)
    if column is None:
        return all(isinstance(value, Decimal) and value == int(value) for value in test.values)
    if isinstance(test.values[0], str):
        return column.kind is Kind.TEXT
    in_digits = column.kind is Kind.TEXT and (test.operator == "=" or conventions.is_year(column))
    return conventions.is_numeric(column) or (in_digits and any(map(str.isdigit, column.values[:5])))
