"""Elliptical follow-ups, such as "and last week?", written out as whole questions by code."""

from itertools import pairwise

from agent.read.cues import GLUE, RANKS, Cue
from agent.read.reading import Reading, Span
from agent.read.senses import Meaning

_OPENERS = (
    "and ",
    "what about",
    "how about",
    "now ",
    "only ",
    "just ",
    "but ",
    "then ",
    "of ",
    "sort ",
    "order by",
    "by ",
    "per ",
)
_POINTERS = set(
    "else other others instead same one ones such also too he she they them him results result".split()
)
_SKIPPED = {"about", "how", "same", "instead", "again", "many"}
_GROUPINGS = (Cue.BY, Cue.EACH, Cue.GRAIN)


def leans_on_context(reading: Reading, previous: Reading) -> bool:
    """Whether a question in mid-conversation may mean something else there than it would alone."""
    tables = [span for span in reading.links if _means(span, Meaning.TABLE, Meaning.MEASURE)]
    words = [token.word for token in reading.tokens if token.word.isalnum()]
    if not tables or reading.text.lower().startswith(_OPENERS) or reading.has(Cue.THOSE):
        return True
    if _POINTERS.intersection(words) or (
        words[-1] == "there" and words[-2] not in ("are", "is", "were", "was")
    ):
        return True
    before = {span.start - 1: reading.tokens[span.start - 1].word for span in tables if span.start}
    if {"that", "this"}.intersection(before.values()) or words[-1] in ("that", "this"):
        return True
    if any(span.cue is Cue.THEIR and span.start < tables[0].start for span in reading.gist):
        return True
    # After "orders from Oslo", "the orders" may be those. Not so if it narrows them down by itself.
    definite = {"the", "each"}.intersection(before.values())
    return bool(definite) and _is_narrowed(previous) and not _is_narrowed(reading)


def _is_narrowed(reading: Reading) -> bool:
    return (
        any(
            span.window
            or span.number is not None
            or span.cue in RANKS
            or _means(span, Meaning.VALUE, Meaning.FILTER)
            for span in reading.gist
        )
        or reading.has(Cue.NOT, Cue.HAVE)
        or any(token.quoted for token in reading.tokens)
    )


def write_out(fragment: Reading, previous: Reading) -> str | None:
    """The previous question with each part of the fragment in place of its like, or added."""
    if any(token.word not in _SKIPPED for token in fragment.unknown) or "also" in fragment.text.lower():
        return None
    idle = (*GLUE, Cue.SHOW, Cue.AND, Cue.STOP, Cue.THOSE, Cue.COUNT)
    parts = [span for span in fragment.gist if span.cue not in idle]
    text = previous.text.rstrip("?!. ")
    edits: dict[tuple[int, int], str] = {}
    additions = []
    while parts:
        part = parts.pop(0)
        words = fragment.text[slice(*fragment.extent(part))]
        if part.cue in (Cue.BY, Cue.EACH, Cue.NOT) and parts:
            words += " " + fragment.text[slice(*fragment.extent(parts.pop(0)))]
        elif part.cue is not Cue.GRAIN and not part.window and not _is_swappable(part, fragment):
            return None
        extents = _likes(part, previous, narrows=fragment.has(Cue.THOSE))
        if len(extents) > 1 or (not extents and _means(part, Meaning.TABLE)):
            return None
        if not extents and _would_replace(part, fragment, previous):
            return None
        if extents:
            edits[extents[0]] = words
        else:
            additions.append(words)
    recast = _recast(fragment, previous)
    if recast is None or not (edits or additions or recast):
        return None
    for (start, end), words in sorted((edits | recast).items(), reverse=True):
        text = text[:start] + words + text[end:]
    return " ".join([text, *additions]).strip()


def _means(span: Span, *meanings: Meaning) -> bool:
    return not span.cue and any(sense.meaning in meanings for sense in span.best())


def _is_swappable(part: Span, fragment: Reading) -> bool:
    if _means(part, Meaning.VALUE, Meaning.EVENT, Meaning.FILTER):
        return not fragment.has(Cue.HAVE) or fragment.has(Cue.THOSE)
    opens_so = fragment.text.lower().startswith(_OPENERS[:3])
    return _means(part, Meaning.TABLE) and opens_so and not fragment.has(Cue.THOSE, Cue.THEIR, Cue.HAVE)


def _would_replace(part: Span, fragment: Reading, previous: Reading) -> bool:
    """After "and", a condition stands in for an earlier one, but it isn't clear which."""
    conditions = (Meaning.VALUE, Meaning.EVENT, Meaning.FILTER)
    has_one = any(_means(span, *conditions) for span in previous.links)
    return has_one and _means(part, *conditions) and fragment.text.lower().startswith(_OPENERS[:3])


def _likes(part: Span, previous: Reading, narrows: bool) -> list[tuple[int, int]]:
    """Where the previous question has a part of the same kind."""
    gist = previous.gist
    if part.window:
        return [previous.extent(span) for span in gist if span.window]
    if part.cue in _GROUPINGS:
        pairs = pairwise((*gist, *gist[-1:]))
        return [
            (previous.extent(span)[0], previous.extent(span if span.cue is Cue.GRAIN else noun)[1])
            for span, noun in pairs
            if span.cue is Cue.GRAIN
            or (span.cue in _GROUPINGS and _means(noun, Meaning.TABLE, Meaning.COLUMN))
        ]
    if _means(part, Meaning.VALUE, Meaning.EVENT, Meaning.FILTER) or part.cue:
        columns = set() if narrows else {sense.column for sense in part.senses if sense.values}
        return [
            previous.extent(s)
            for s in previous.links
            if any(v.values and v.column in columns for v in s.best())
        ]
    return [previous.extent(span) for span in previous.links if _means(span, Meaning.TABLE)]


def _recast(fragment: Reading, previous: Reading) -> dict[tuple[int, int], str] | None:
    """From a list to its count ("how many?") and back ("show them"). None if that can't be done."""
    counts = [span for span in previous.gist if span.cue is Cue.COUNT]
    lists = fragment.has(Cue.SHOW) and not fragment.text.lower().startswith(_OPENERS)
    if fragment.has(Cue.COUNT) == bool(counts) or not (fragment.has(Cue.COUNT) or lists):
        return {}
    if counts:
        return (
            {previous.extent(counts[0]): "list"}
            if len(counts) == 1 and not previous.has(*_GROUPINGS)
            else None
        )
    first = next((span for span in previous.gist if span.cue not in (*GLUE, Cue.SHOW, Cue.WHO)), None)
    plain_list = (
        first
        and _means(first, Meaning.TABLE, Meaning.VALUE)
        and all(
            s.cue in (None, *GLUE, Cue.SHOW, Cue.STOP, Cue.NOT, Cue.ABOVE, Cue.BELOW, Cue.WHO, Cue.DISTINCT)
            for s in previous.gist
        )
    )
    return {(0, previous.extent(first)[0]): "how many "} if first and plain_list else None
