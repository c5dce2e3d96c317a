"""The stretch of time that a run covers, and the earlier ones that it is compared with."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from agent.read.times import calendar, shift
from agent.word.periods import day_text

Span = tuple[datetime, datetime]

HISTORY = 14  # periods in a sparkline
USUAL_WEEKS = 6

_UNITS = {"m": "minute", "h": "hour", "d": "day"}
_MINUTES = {"minute": 1, "hour": 60, "day": 24 * 60}


@dataclass(frozen=True)
class Period:
    kind: Literal["whole", "so far", "rolling"]
    unit: str
    count: int = 1

    def span(self, at: datetime, back: int = 0) -> Span:
        """For a run at this local time, or `back` periods before that."""
        if self.kind == "whole":
            return calendar(at, self.unit, -1 - back)
        end = shift(at, self.unit, -back * self.count)
        if self.kind == "so far":
            return calendar(at, self.unit, -back)[0], end
        return shift(end, self.unit, -self.count), end

    def history(self, at: datetime) -> list[Span]:
        """The latest first."""
        return [self.span(at, back) for back in range(HISTORY)]

    def peers(self, at: datetime) -> list[Span]:
        """What is usual is learnt from these: for less than a week, the same time in earlier weeks."""
        if self.unit in _MINUTES and _MINUTES[self.unit] * self.count < 7 * _MINUTES["day"]:
            return [self.span(shift(at, "week", -weeks)) for weeks in range(1, USUAL_WEEKS + 1)]
        return self.history(at)[1:]

    @property
    def name(self) -> str:
        if self.kind == "rolling":
            return f"last {self.count} {self.unit}s" if self.count > 1 else f"last {self.unit}"
        if self.kind == "whole":
            return "yesterday" if self.unit == "day" else f"last {self.unit}"
        return "today so far" if self.unit == "day" else f"this {self.unit} so far"

    def heading(self, at: datetime) -> str:
        """With its dates, since it may be read on a later day."""
        start, end = self.span(at)
        if self.kind != "whole":
            dates = f"to {moment_text(end)}"
        elif self.unit == "day":
            dates = day_text(start)
        elif self.unit == "month":
            dates = f"{start:%B %Y}"
        else:
            dates = f"{day_text(start)} to {day_text(end - timedelta(days=1))}"
        return f"{self.name.capitalize()}, {dates}"

    def tick(self, span: Span) -> str:
        """A period's name on a chart."""
        if self.unit in ("minute", "hour"):
            return f"{span[0]:%H:%M}" if self.count * _MINUTES[self.unit] <= 60 else f"{span[0]:%a %H:%M}"
        return f"{span[0]:%b %Y}" if self.unit in ("month", "quarter") else f"{span[0].day} {span[0]:%b}"


def read_period(text: str) -> Period:
    """Raises ValueError, with advice."""
    text = " ".join(text.lower().split()).removesuffix(" so far")
    if text in ("yesterday", "today"):
        return Period("whole" if text == "yesterday" else "so far", "day")
    if match := re.fullmatch(r"(last|this) (week|month|quarter)", text):
        return Period("whole" if match[1] == "last" else "so far", match[2])
    if match := re.fullmatch(r"(?:last|past) ([1-9]\d{0,3})? ?(m|mins?|minutes?|h|hours?|d|days?)", text):
        return Period("rolling", _UNITS[match[2][0]], int(match[1] or 1))
    raise ValueError("write a period like yesterday, last week, last month, today, this month or last 15m")


def moment_text(moment: datetime) -> str:
    return f"{day_text(moment)} {moment:%H:%M}"
