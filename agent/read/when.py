"""Finding the time phrases in a question, and what they mean beside each other."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from dateutil.relativedelta import relativedelta

from agent.read.times import DAY_PARTS, DAYS, LENGTHS, PIECES, UNITS, Bounds, resolve, shift
from agent.read.window import Window
from agent.read.words import Token, tokenize

_LONGEST_PHRASE = 12
_TIME_WORD = re.compile(
    "|".join([*PIECES.values(), *DAY_PARTS, *DAYS, "tonight|weekend|noon|midnight|.td|[qh]\\d|\\d.*"])
)
_NEEDS_A_LEAD = {"may", "mar", "march", "sat", "sun", "wed", "mon", "jan", "dec"}


_PAIRING = {"vs", "versus", "v", "and", "or", "to", "than", "compared", "with", "against", "in", ",", "."}
_YEAR = re.compile(rf"(?<![\w-])(?:{PIECES['year']}|(?:last|this|next) year)(?![\w-])", re.IGNORECASE)
_YEARLESS = re.compile(
    rf"(?:the )?(?:(?:\d\d?\w*(?: of)? )?(?:{PIECES['month']})(?: \d\d?(?:st|nd|rd|th)?)?|q[1-4]"
    r"|(?:first|second|third|fourth|1st|2nd|3rd|4th) quarter)",
    re.IGNORECASE,
)


def takes_a_year(phrase: str) -> bool:
    return bool(_YEARLESS.fullmatch(phrase))


def names_its_year(window: Window) -> bool:
    return bool(window.start and window.end and _YEAR.search(window.phrase))


def in_year_of(phrase: str, other: Window, now: datetime, steps: tuple[int, ...]) -> Window:
    """Or so many years off, if that puts it right beside the other, as January is beside December."""
    assert other.start

    def in_year(year: int | str) -> Window:
        start, end = resolve(f"{phrase} {year}".lower().strip(), now) or (None, None)
        return Window(start=start, end=end, phrase=phrase)

    same = in_year(other.start.year)
    is_inside = same.start and other.end and other.start <= same.start < other.end
    moved = () if is_inside else (in_year(other.start.year + step) for step in steps)
    beside = (window for window in moved if window.start == other.end or window.end == other.start)
    found = next(beside, same)
    is_other = (found.start, found.end) == (other.start, other.end)
    return found if found.start and found.start <= now and not is_other else in_year("")


def find_windows(tokens: Sequence[Token], text: str, now: datetime) -> Iterator[tuple[int, int, Window]]:
    """Each longest time phrase, with the positions of its first token and of the one after it."""
    found = list(_longest_phrases(tokens, text, now))
    for index, (first, end, window) in enumerate(found):
        # "May vs June 2022" are both of that year.
        for start, stop, other in found[max(index - 1, 0) : index + 2] if takes_a_year(window.phrase) else ():
            between = {token.word for token in tokens[min(end, stop) : max(first, start)]}
            if names_its_year(other) and between <= _PAIRING:
                window = in_year_of(window.phrase, other, now, (-1,) if first < start else (1,))
                break
        yield first, end, window


def _longest_phrases(tokens: Sequence[Token], text: str, now: datetime) -> Iterator[tuple[int, int, Window]]:
    words = [
        "\0" if token.quoted else str(token.number) if token.word.isalpha() and token.number else token.word
        for token in tokens
    ]
    timely = [bool(_TIME_WORD.fullmatch(word)) and word not in ("a", "an") for word in words]
    first, previous = 0, None
    while first < len(words):
        ends = range(min(len(words), first + _LONGEST_PHRASE), first, -1)
        for end in ends if any(timely[first : first + 6]) else ():
            phrase = " ".join(words[first:end])
            led = first and words[first - 1] in ("in", "on", "for", "of", "during", "vs", "and", "about")
            led = led or words[end : end + 1] in (["vs"], ["versus"])
            if phrase in _NEEDS_A_LEAD and not led and phrase != "march":
                continue
            after_versus = words[first - 1] in ("vs", "versus") and end == len(words) - (words[-1] == "?")
            bounds = (previous and _step_back(phrase, previous, after_versus)) or resolve(phrase, now)
            if bounds:
                typed = text[tokens[first].start : tokens[end - 1].end]
                previous = Window(start=bounds[0], end=bounds[1], phrase=typed, ahead=bounds[0] == now)
                yield first, end, previous
                first = end - 1
                break
        first += 1


def _step_back(phrase: str, window: Window, after_versus: bool) -> Bounds | None:
    """The second half of a comparison: "… vs last", "… than the month before", "… the same day last week"."""
    if not (window.start and window.end):
        return None
    if match := re.fullmatch(r"(?:the )?same (?:day|week|month|period|time) last (week|month|year)", phrase):
        return shift(window.start, match[1], -1), shift(window.end, match[1], -1)
    phrase = re.sub(r"^(?:the )?(?:previous|prior|preceding) (.+)", r"\1 before", phrase)
    match = re.fullmatch(r"(?:the )?(?:(\d+) )?(\w+) (?:before(?: that)?|prior|earlier)", phrase)
    if not match and not (after_versus and phrase in ("last", "previous")):
        return None
    length = relativedelta(window.end, window.start)
    named = match and match[2] in UNITS and LENGTHS[UNITS[match[2]]] * int(match[1] or 1)
    if match and match[2] not in ("one", "1", "period") and named != length:
        return None
    return window.start - length, window.start


def windows_in(text: str, now: datetime) -> tuple[Window, ...]:
    return tuple(window for _, _, window in find_windows(tokenize(text), text, now))
