"""What a chart of some rows shows. `drawing` turns it into a picture."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import pairwise
from typing import Any

from dateutil.relativedelta import relativedelta

from adapters.tables import clip
from adapters.values import as_cell, is_number
from agent.answer import Result

MAX_BARS = 20
MAX_POINTS = 1000
MAX_SERIES = 6
_LABEL_CHARS = 80
_ID = re.compile(r"(?i:^id|_id)$|[a-z]I[dD]$")

_GRAINS = {  # each one's step, and how its periods are named
    "year": (relativedelta(years=1), "{0:%Y}"),
    "quarter": (relativedelta(months=3), "{0:%b %Y}"),
    "month": (relativedelta(months=1), "{0:%b %Y}"),
    "week": (relativedelta(weeks=1), "{0.day} {0:%b}"),
    "day": (relativedelta(days=1), "{0.day} {0:%b}"),
    "hour": (relativedelta(hours=1), "{0:%a %H:%M}"),
}

Rows = Sequence[Sequence[Any]]
Span = tuple[datetime, datetime]


@dataclass(frozen=True)
class Series:
    name: str
    values: tuple[float | None, ...]  # one for each label; None is no figure


@dataclass(frozen=True)
class Chart:
    title: str
    note: str
    labels: tuple[str, ...]
    series: tuple[Series, ...]
    over_time: bool  # or else a ranking


def chart_of(
    result: Result, title: str, note: str = "", span: Span | None = None, *, picked: bool = False
) -> Chart | None:
    """None unless the rows are labels with numbers.

    Periods with no row, out to `span`, show as zero, unless the query `picked` some and left others out.
    """
    rows = result.rows
    figures = [n for n in range(1, len(result.columns)) if _holds_numbers(rows, n)]
    figures = [n for n in figures if not _ID.search(result.columns[n])]
    if not figures:
        return None
    moments = [moment for row in rows if (moment := _as_moment(row[0]))]
    if len(moments) == len(rows) and not (picked or _is_ranked(moments, [row[figures[0]] for row in rows])):
        # Cut rows are not empty periods, so they get no chart.
        trend = None if result.truncated else _trend(result, moments, figures, span)
        return trend and Chart(title, note, *trend, over_time=True)
    # In `id, title, count`, the id is not a figure.
    names = [n for n in range(figures[-1]) if not _holds_numbers(rows, n)] or [0]
    figures = [n for n in figures if n > names[-1]][:MAX_SERIES]
    shown = rows[:MAX_BARS]
    if len(shown) < len(rows) or result.truncated:
        note = f"{note} · the first {len(shown)} of {len(rows)}{'+' * result.truncated}".removeprefix(" · ")
    labels = tuple(_label(*(row[n] for n in names)) for row in shown)
    series = tuple(
        Series(_label(result.columns[n]), tuple(as_point(row[n]) for row in shown)) for n in figures
    )
    return Chart(title, note, labels, series, over_time=False)


def as_point(value: Any) -> float | None:
    return float(value) if is_number(value) and math.isfinite(value) else None


def _trend(
    result: Result, moments: list[datetime], figures: list[int], span: Span | None
) -> tuple[tuple[str, ...], tuple[Series, ...]] | None:
    groups = [n for n in range(1, len(result.columns)) if n not in figures]
    lines: dict[str, dict[datetime, float | None]] = {}
    for moment, row in zip(moments, result.rows, strict=True):
        for n in figures:
            name = _label(*(row[g] for g in groups), *[result.columns[n]] * (len(figures) > 1 or not groups))
            if moment in lines.setdefault(name, {}):
                return None  # a list of events, not figures by period
            lines[name][moment] = as_point(row[n])
    grain = _grain(sorted(set(moments)), result.columns[0].lower())
    axis = _fill(min(moments), max(moments), grain, span) if grain else sorted(set(moments))
    if len(axis) > MAX_POINTS or len(lines) > MAX_SERIES:
        return None
    spelling = _GRAINS[grain][1] if grain else "{0.day} {0:%b %H:%M}"
    if grain == "hour" and axis[0].date() == axis[-1].date():
        spelling = "{0:%H:%M}"
    elif grain == "hour" and (axis[-1] - axis[0]).days >= 7:
        spelling = "{0.day} {0:%b %H:%M}"
    elif grain in ("day", "week") and (axis[-1] - axis[0]).days > 365:
        spelling += " {0:%Y}"
    series = tuple(Series(name, tuple(line.get(at, 0) for at in axis)) for name, line in lines.items())
    return tuple(map(spelling.format, axis)), series


def _grain(moments: list[datetime], column: str) -> str | None:
    """The one that the column is named after, or else the coarsest that the moments bear out."""
    if any(moment.minute or moment.second or moment.microsecond for moment in moments):
        return None
    if any(moment.hour for moment in moments):
        return "hour"
    firsts = all(moment.day == 1 for moment in moments)
    fits = {
        "year": firsts and all(moment.month == 1 for moment in moments),
        "quarter": firsts and all(moment.month % 3 == 1 for moment in moments),
        "month": firsts,
        "week": all((later - earlier).days % 7 == 0 for earlier, later in pairwise(moments)),
        "day": True,
        "hour": True,
    }
    possible = [grain for grain in _GRAINS if fits[grain]]
    named = [grain for grain in possible if grain in column]
    return (named or (possible if len(moments) > 1 else ["day"]))[0]


def _fill(first: datetime, last: datetime, grain: str, span: Span | None) -> list[datetime]:
    step = _GRAINS[grain][0]
    start, end = (bound.replace(tzinfo=None) for bound in span) if span else (first, last)
    if not (start < first + step and last < end):  # the rows are of other times than the span
        start, end = first, last
    while first > start:
        first -= step
    axis = [first]
    while len(axis) <= MAX_POINTS and (axis[-1] < last or axis[-1] + step < end):
        axis.append(axis[-1] + step)
    return axis


def _is_ranked(moments: list[datetime], values: list[Any]) -> bool:
    """As in "the five busiest days", where the days between them were not empty."""
    points = [as_point(value) or 0 for value in values]
    in_order = moments in (sorted(moments), sorted(moments, reverse=True))
    return not in_order and points in (sorted(points), sorted(points, reverse=True))


def _as_moment(value: object) -> datetime | None:
    """By the wall clock. SQLite gives its times as text."""
    if isinstance(value, str) and re.match(r"\d{4}-\d\d", value):
        try:
            value = datetime.fromisoformat(f"{value}-01" if len(value) == 7 else value)
        except ValueError:
            return None
    if not isinstance(value, date) or not 1000 < value.year < 9000:
        return None
    return value.replace(tzinfo=None) if isinstance(value, datetime) else datetime.combine(value, time())


def _holds_numbers(rows: Rows, column: int) -> bool:
    values = [row[column] for row in rows if row[column] is not None]
    return bool(values) and all(map(is_number, values))


def _label(*values: object) -> str:
    return clip(" · ".join(map(as_cell, values)), _LABEL_CHARS)
