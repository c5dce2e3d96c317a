"""Elliptical follow-ups, such as "and last week?", written out as whole questions by code."""

from itertools import pairwise

from agent.read.cues import GLUE, RANKS, Cue
from agent.read.reading import Reading, Span, read
from agent.read.senses import LOOSE, Meaning
from agent.read.times import calendar, floor, shift
from agent.read.when import in_year_of, names_its_year, takes_a_year, windows_in
from agent.read.window import Window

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
_LINKS = {"from", "on", "with", "without", "in", "for", "to", "at", "excluding", "not"}
_SKIPPED = {"about", "how", "same", "instead", "again", "many"}
_GROUPINGS = (Cue.BY, Cue.EACH, Cue.GRAIN)
_ENDS = (Cue.TOP, Cue.BOTTOM)


def leans_on_context(reading: Reading, previous: str) -> bool:
    """Whether a question in mid-conversation may mean something else there than it would alone."""
    subjects = _subjects(reading)
    # After "orders from Oslo", "the orders" may be those.
    is_definite = not _leads(reading).isdisjoint(("the", "each"))
    return not subjects or _points_back(reading) or (is_definite and _may_inherit(reading, previous))


def may_be_whole(reading: Reading, previous: str) -> bool:
    """As "price of the oak tray" is, though it names no table. A direct reading of it settles that."""
    has_noun = any(_means(span, Meaning.COLUMN) for span in reading.links) or reading.has(Cue.HOW_MUCH)
    is_vague = not has_noun or any(span.cost >= LOOSE for span in reading.links)
    return not (is_vague or _points_back(reading) or _may_inherit(reading, previous))


def _subjects(reading: Reading) -> list[Span]:
    return [
        span
        for span in reading.links
        if _means(span, Meaning.TABLE, Meaning.MEASURE) or any(s.term == "revenue" for s in span.best())
    ]


def _leads(reading: Reading) -> set[str]:
    """The words just before its subjects."""
    return {reading.tokens[span.start - 1].word for span in _subjects(reading) if span.start}


def _points_back(reading: Reading) -> bool:
    subjects = _subjects(reading)
    *_, next_to_last, last = words = ["", "", *(t.word for t in reading.tokens if t.word.isalnum())]
    opens_with_a_link = not _LINKS.isdisjoint(words[2:3])  # "from agents", "with ratings"
    first = subjects[0].start if subjects else len(reading.tokens)
    return (
        reading.text.lower().startswith(_OPENERS)
        or reading.has(Cue.THOSE)
        or (opens_with_a_link and not reading.asks)
        or not _POINTERS.isdisjoint(words)
        or (last == "there" and next_to_last not in ("are", "is", "were", "was"))
        or not {"that", "this"}.isdisjoint((*_leads(reading), last))
        or any(span.cue is Cue.THEIR and span.start < first for span in reading.gist)
    )


def _may_inherit(reading: Reading, previous: str) -> bool:
    """The conditions of the question before, having none of its own."""
    if _is_narrowed(reading):
        return False
    earlier = read(previous, reading.lexicon, reading.now)
    return _is_narrowed(earlier) or earlier.has(*RANKS)


def _is_narrowed(reading: Reading) -> bool:
    return (
        any(
            span.window or span.number is not None or _means(span, Meaning.VALUE, Meaning.FILTER)
            for span in reading.gist
        )
        or reading.has(Cue.NOT, Cue.HAVE)
        or any(token.quoted for token in reading.tokens)
    )


def in_its_time(fragment: Reading, previous: Reading) -> str:
    """After "in June 2022", July is of that year, and "the month before" is May."""
    if len(previous.windows) != 1:
        return fragment.text
    [before] = previous.windows
    spans = [span for span in fragment.gist if span.window]
    if len(spans) == 1 and takes_a_year(spans[0].text) and names_its_year(before):
        start = in_year_of(spans[0].text, before, fragment.now, (-1, 1)).start or fragment.now
        end = fragment.extent(spans[0])[1]
        return f"{fragment.text[:end]} {start.year}{fragment.text[end:]}"
    both = () if spans else windows_in(f"{before.phrase}, {fragment.text}", fragment.now)
    if len(both) == 2 and (typed := _as_typed(both[1])):
        return fragment.text.replace(both[1].phrase, typed)
    return fragment.text


def _as_typed(window: Window) -> str | None:
    start, end = window.start, window.end
    if not (start and end) or (start, end) != (floor(start, "day"), floor(end, "day")):
        return None
    for unit, spelling in (("year", "%Y"), ("month", "%B %Y"), ("day", "%Y-%m-%d")):
        if (start, end) == calendar(start, unit):
            return start.strftime(spelling)
    return f"from {start:%Y-%m-%d} to {shift(end, 'day', -1):%Y-%m-%d}"


def write_out(fragment: Reading, previous: Reading) -> str | None:
    """The previous question with each part of the fragment in place of its like, or added."""
    if previous.unknown and fragment.has(Cue.COUNT):  # which would take the place of the opening words
        return None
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
        is_counted_end = part.cue in _ENDS and parts and parts[0].number is not None
        if is_counted_end or (part.cue in (Cue.BY, Cue.EACH, Cue.NOT) and parts):
            words += " " + fragment.text[slice(*fragment.extent(parts.pop(0)))]
        elif part.cue is not Cue.GRAIN and not part.window and not _is_swappable(part, fragment):
            return None
        extents = _likes(part, previous, narrows=fragment.has(Cue.THOSE))
        if len(extents) > 1 or (not extents and (part.cue in _ENDS or _means(part, Meaning.TABLE))):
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
    # After "how many were cancelled?", "how many are online?" may be of all, or of those.
    was_added = has_one and _means(previous.gist[-1], *conditions)
    is_like_it = was_added and fragment.has(Cue.COUNT) and not fragment.has(Cue.THOSE)
    opens_so = fragment.text.lower().startswith(_OPENERS[:3])
    return has_one and _means(part, *conditions) and (opens_so or is_like_it)


def _likes(part: Span, previous: Reading, narrows: bool) -> list[tuple[int, int]]:
    """Where the previous question has a part of the same kind."""
    gist = previous.gist
    if part.window:
        return [previous.extent(span) for span in gist if span.window]
    if part.cue in _ENDS:
        ends = ((span, count) for span, count in pairwise(gist) if span.cue in _ENDS and count.number)
        return [(previous.extent(span)[0], previous.extent(count)[1]) for span, count in ends]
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
