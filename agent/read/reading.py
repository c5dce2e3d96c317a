"""A question, with everything that each stretch of it could mean."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

from agent.read import conventions
from agent.read.cues import ASKING, CUE_WORDS, CUES, CURRENCIES, GLUE, GRAINS, SCALES, Cue
from agent.read.lexicon import FEW_VALUES, Lexicon, Meanings
from agent.read.senses import LOOSE, PARTIAL, TRIMMED, Meaning, Sense
from agent.read.when import find_windows
from agent.read.window import Window
from agent.read.words import Token, is_doer, is_past, is_plural, name_words, plain, stem, tokenize
from agent.sources.catalog import Kind

_LONGEST_NAME = 5
_LONGEST_VALUE = 12
_RUNS_KEPT = 5_000
_OPPOSITES = ("un", "in", "non", "dis")


@dataclass(frozen=True)
class Span:
    """One meaning for the tokens from `start` up to `end`. An adjective has both a cue and senses."""

    start: int
    end: int
    text: str
    cue: Cue | None = None
    senses: tuple[Sense, ...] = ()
    window: Window | None = None
    number: Decimal | None = None

    @cached_property
    def cost(self) -> float:
        return min((sense.cost for sense in self.senses), default=0)

    def best(self) -> list[Sense]:
        return [sense for sense in self.senses if sense.cost < self.cost + PARTIAL]


@dataclass(frozen=True, eq=False)
class Reading:
    text: str
    tokens: tuple[Token, ...]
    spans: tuple[Span, ...]
    lexicon: Lexicon
    now: datetime
    corrections: dict[str, str]

    @cached_property
    def starting(self) -> dict[int, list[Span]]:
        by_start = defaultdict(list)
        for span in self.spans:
            by_start[span.start].append(span)
        return by_start

    @cached_property
    def gist(self) -> tuple[Span, ...]:
        """The likeliest spans, none overlapping: for those who need the drift and not a full parse."""
        taken: set[int] = set()
        chosen = []
        for span in sorted(self.spans, key=_precedence):
            if taken.isdisjoint(covered := range(span.start, span.end)):
                taken.update(covered)
                chosen.append(span)
        return tuple(sorted(chosen, key=lambda span: span.start))

    @property
    def links(self) -> list[Span]:
        return [span for span in self.gist if span.senses and not span.cue]

    @property
    def windows(self) -> tuple[Window, ...]:
        return tuple(span.window for span in self.spans if span.window)

    @property
    def unknown(self) -> list[Token]:
        """The words that mean nothing to us."""
        known = {index for span in self.gist for index in range(span.start, span.end)}
        return [token for index, token in enumerate(self.tokens) if index not in known]

    @property
    def asks(self) -> bool:
        """Whether it is worded as a question for data."""
        return any(span.window or span.cue in ASKING for span in self.gist)

    def has(self, *cues: Cue) -> bool:
        return any(span.cue in cues for span in self.gist)

    def senses_of(self, start: int, end: int) -> list[Sense]:
        """All that just these tokens could mean."""
        return [sense for span in self.starting[start] if span.end == end for sense in span.senses]

    def extent(self, span: Span) -> tuple[int, int]:
        """Where the span stands in the text."""
        return self.tokens[span.start].start, self.tokens[span.end - 1].end


def _precedence(span: Span) -> tuple[float, ...]:
    """Longer first; then times, the words of grammar, names, glue, and the loosest links."""
    if span.window or span.number is not None:
        rank = 0 if span.window else 1
    elif span.cue:
        rank = 4 if span.cue in GLUE and span.start else 2
    else:
        rank = 3 if span.cost < PARTIAL else 5
    return span.start - span.end, rank, span.cue in GLUE, span.start


def read(question: str, lexicon: Lexicon, now: datetime) -> Reading:
    text = plain(question)
    tokens = tokenize(text)
    spans = list(_spans(text, tokens, lexicon, now))
    known = {index for span in spans for index in range(span.start, span.end)}
    corrections = {}
    for index, token in enumerate(tokens):
        if index not in known and not token.quoted and (word := lexicon.correct(token.word)):
            corrections[token.text] = word
            tokens[index] = replace(token, word=word)
    if corrections:
        spans = list(_spans(text, tokens, lexicon, now))
    return Reading(text, tuple(tokens), tuple(spans), lexicon, now, corrections)


def opening(reading: Reading) -> Reading:
    """Up to the end of the first sentence that is about the data."""
    first = reading.links[0].end if reading.links else 0
    for token, following in pairwise(reading.tokens[first:]):
        ends_sentence = token.word in ("?", "!") or (token.word == "." and following.text[0].isupper())
        if ends_sentence and not token.quoted:
            return read(reading.text[: token.end], reading.lexicon, reading.now)
    return reading


def _spans(text: str, tokens: list[Token], lexicon: Lexicon, now: datetime) -> Iterator[Span]:
    for start, end, window in find_windows(tokens, text, now):
        yield Span(start, end, window.phrase, window=window)
    spellings = [(token.text, token.word) for token in tokens]
    for start, token in enumerate(tokens):
        if token.number is not None:
            yield Span(start, start + 1, token.text, number=token.number)
        for end in range(start + 1, min(len(tokens), start + _LONGEST_VALUE) + 1):
            run = tokens[start:end]
            if len(run) > 1 and (token.quoted or run[-1].quoted):
                break
            typed = token.text if token.quoted else text[token.start : run[-1].end]
            # All that the meanings depend on, since the same few words come up in question after question.
            key = (typed, token.quoted, start > 0, *spellings[start:end])
            if (meanings := lexicon.recent.get(key)) is None:
                if len(lexicon.recent) >= _RUNS_KEPT:
                    lexicon.recent.clear()
                meanings = lexicon.recent[key] = _meanings(Span(start, end, typed), run, lexicon)
            for cue, senses in meanings:
                yield Span(start, end, typed, cue, senses)


def _meanings(span: Span, run: list[Token], lexicon: Lexicon) -> Meanings:
    phrase = " ".join(token.word for token in run)
    found = [] if run[0].quoted else list(_cues(phrase, lexicon))
    if senses := _names(run, lexicon) + _values(span, run, lexicon):
        found.append((None, _cheapest(_without_echoes(senses, run[-1].word))))
    return tuple(found)


def _cues(phrase: str, lexicon: Lexicon) -> Iterator[tuple[Cue | None, tuple[Sense, ...]]]:
    for cue in CUES.get(phrase, ()):
        yield cue, ()
    currency = phrase.startswith("in ") and CURRENCIES.get(phrase[3:])
    if currency and (lexicon.currency == currency or (lexicon.currency == "" and currency != "gbp")):
        yield Cue.FILLER, ()  # pounds may be a weight
    scales = [(cue, _scale_columns(names, lexicon)) for cue, names in SCALES.get(phrase, ())]
    for cue, columns in [scale for scale in scales if scale[1]] or scales:
        yield cue, columns
        if columns:  # the column may be named outright: "the slowest by wait"
            yield cue, ()


def _scale_columns(names: str, lexicon: Lexicon) -> tuple[Sense, ...]:
    phrases = [name.split() for name in names.split(", ")]
    found = [sense for words in phrases for sense in lexicon.find(words) if _is_same_rate(words, sense)]
    return _cheapest([s for s in found if s.meaning is Meaning.COLUMN and s.cost <= LOOSE + PARTIAL / 2])


def _names(run: list[Token], lexicon: Lexicon) -> list[Sense]:
    if len(run) > _LONGEST_NAME or run[0].quoted or not all(token.word[0].isalnum() for token in run):
        return []
    words = [word for token in run for word in _words(token)]
    if {words[0], words[-1]} & {"of", "the", "at"} or (len(run) == 1 and run[0].number is not None):
        return []
    if words == ["times"] or (is_plural(words[0]) and words[1:3] == ["of", "the"]):
        return []  # "forms of the type A" are not form types
    senses = _without_rivals_of_a_table(lexicon.find(words))
    senses = [sense for sense in senses if _is_same_rate(words, sense)]
    if words == ["time"]:  # its stem is that of "timing" and "timed"
        senses = [sense for sense in senses if not sense.values]
    if is_plural(words[-1]) and not is_doer(words[-1]):  # "deploys" are not those who deployed
        things = [s for s in senses if not (s.role and s.role.child_columns[0].lower().count("by"))]
        senses = things if any(sense.meaning is Meaning.TABLE for sense in things) else senses
    if len(words) == 1 and words[0] in CUE_WORDS:
        senses = [s for s in senses if s.cost < LOOSE or (s.meaning is Meaning.EVENT and is_past(words[0]))]
        senses = [s for s in senses if len(words[0]) > 3 or not (s.role or (s.values and s.cost))]
    for prefix in _OPPOSITES if not senses else ():
        if words[0].startswith(prefix) and len(words[0]) > len(prefix) + 3:
            for sense in lexicon.find([words[0].removeprefix(prefix), *words[1:]]):
                if sense.meaning is Meaning.EVENT or sense.values == (True,):
                    senses.append(replace(sense, negated=True))
    return senses


def _is_same_rate(words: list[str], sense: Sense) -> bool:
    """A "rate" shares its stem with a "rating", and by itself mostly asks for a ratio."""
    is_rate = bool(sense.column and "rate" in name_words(sense.column.name))
    if words[-1] in ("rate", "rates"):
        return is_rate and (len(words) > 1 or sense.cost < PARTIAL)
    return not is_rate or stem(words[-1]) != stem("rating")


def _without_rivals_of_a_table(senses: list[Sense]) -> list[Sense]:
    """A table's own name means that table, or at a stretch a column of text that is named just so."""
    tables = [s for s in senses if s.meaning is Meaning.TABLE and not s.role and s.cost < TRIMMED]
    if not tables or any(sense.cost < 0 for sense in senses):
        return senses
    rivals = []
    for sense in senses:
        is_text = sense.meaning is Meaning.COLUMN and sense.column and sense.column.kind is Kind.TEXT
        if is_text and not sense.cost:
            rivals.append(sense.costing(PARTIAL))
        elif sense.meaning in (Meaning.VALUE, Meaning.EVENT) and sense.cost < LOOSE:
            rivals.append(sense)
    return tables + rivals


def _without_echoes(senses: list[Sense], word: str) -> list[Sense]:
    """A table's first state often echoes its name, but not all bookings are still "booked"."""
    tables = {sense.table for sense in senses if sense.meaning is Meaning.TABLE and not sense.role}
    is_general = is_plural(word) or is_past(word)
    if word == "opened":  # nor is all that was opened still open
        senses = [sense for sense in senses if not sense.values or not sense.cost]
    return [
        sense
        for sense in senses
        if not (
            is_general
            and sense.table in tables
            and sense.values
            and sense.column
            and conventions.is_state(sense.column)
        )
    ]


def _words(token: Token) -> tuple[str, ...]:
    """A name may be typed as the schema spells it."""
    typed = name_words(token.text)
    return typed if len(typed) > 1 and token.word != "not" else (token.word,)


def _values(span: Span, run: list[Token], lexicon: Lexicon) -> list[Sense]:
    first, last = run[0], run[-1]
    if not first.quoted:
        if not (first.word[0].isalnum() and last.word[0].isalnum()):
            return []
        if len(run) == 1 and first.number is not None:
            return []
        # "us" and "on" are words before they are values, unless they are written as values.
        marked = span.text != span.text.lower() and span.start > 0 and span.text != "I"
        if not marked and all(_is_glue(token.word) or token.word in GRAINS for token in run):
            found = lexicon.stored.find(span.text) if len(span.text) > 2 and first.word != "was" else []
            return [s for s in found if s.column and s.column.repeats and len(s.column.values) <= FEW_VALUES]
    return lexicon.stored.find(span.text) or lexicon.stored.by_shape(span.text)


def _is_glue(word: str) -> bool:
    return word in CUES and (len(word) < 4 or not GLUE.isdisjoint(CUES[word])) and stem(word) != "new"


def _cheapest(senses: list[Sense]) -> tuple[Sense, ...]:
    """Each sense once, and a value in one spelling only where the stored ones are known."""
    cheapest: dict[object, Sense] = {}
    for sense in sorted(senses, key=lambda sense: sense.cost):
        spelling = str(sense.values[0]).strip().casefold() if sense.values else None
        kind = (sense.meaning, sense.table, sense.column, sense.negated, sense.role)
        cheapest.setdefault((kind, sense.term, sense.sql, sense.unit, spelling), sense)
    return tuple(cheapest.values())
