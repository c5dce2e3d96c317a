"""What a question such as "why did signups drop on Tuesday?" is about, and what to set it against."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from dateutil.relativedelta import relativedelta

from agent.read.times import floor
from agent.read.window import Window

_FALLS = (
    r"drop(?:ped|ping|s)?|fall(?:en|ing|s)?|fell|dip(?:ped|s)?|declin(?:e[ds]?|ing)|decreas(?:e[ds]?|ing)"
    r"|(?:(?:go|goes|gone|going|went) )?down|slump(?:ed)?|shr[iau]nk|low(?:er)?|fewer|few|less"
)
_RISES = (
    r"ris(?:e[ns]?|ing)|rose|jump(?:ed|s)?|spik(?:e[ds]?|ing)|increas(?:e[ds]?|ing)|surged?|gr[eo]w|grown"
    r"|(?:(?:go|goes|gone|going|went) )?up|high(?:er)?|more|many"
)
_OPENING = re.compile(
    r"\W*(?:why|how come|what (?:caused|explains|drove|is behind|['’]s behind)|explain)\b"
    r"(?: (?:did|do|does|has|have|is|are|was|were))?(?: (?:there|we (?:have|get|see)))?(?: been)?\s*",
    re.IGNORECASE,
)
_MOVE = re.compile(
    rf"(?<!\S)(?:(?:an?|the|so) )?(?:(?P<fall>{_FALLS})|(?P<rise>{_RISES})|changed?)(?: so much)?(?![^\s,])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Why:
    metric: str  # a question for the figure, with its period
    direction: int  # that the asker takes it to have moved in; 0 is either


def asks_why(text: str) -> bool:
    return bool(_OPENING.match(text))


def readings_of(text: str) -> list[Why]:
    """One for each word that may be the verb: "up" is not, in "why did sign ups go up"."""
    if not (opening := _OPENING.match(text)):
        return []
    rest = text[opening.end() :].rstrip("?!. ")
    found = []
    for move in _MOVE.finditer(rest):
        metric = " ".join(f"{rest[: move.start()]} {rest[move.end() :]}".split())
        metric = re.sub(r"(?i)^(?:(?:in|of|the|our) )+", "", metric)
        found.append(Why(metric, -1 if move["fall"] else 1 if move["rise"] else 0))
    return found


def with_period_before(window: Window, until: datetime) -> tuple[Window, Window] | None:
    """This period and the one before. If it runs past `until`, both are cut to the same length."""
    start, end = window.start, window.end
    if not start or not end or start >= until:
        return None
    step: relativedelta | timedelta = end - start
    if (start, end) == (floor(start, "month"), floor(end, "month")):
        step = relativedelta(end, start)
    elif "weekend" in window.phrase.lower():
        step = timedelta(weeks=1)
    elif re.search("morning|afternoon|evening|night", window.phrase, re.IGNORECASE):
        step = timedelta(days=(end - start).days + 1)
    before_end = end - step if end <= until else min(start - step + (until - start), end - step)
    return window.model_copy(update={"end": min(end, until)}), Window(start=start - step, end=before_end)
