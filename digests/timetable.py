"""A schedule as people type it, or as cron does, read into the times and days that it means."""

import re
from dataclasses import dataclass
from itertools import pairwise

DAY_MINUTES = 24 * 60
WEEKDAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")  # in cron's order
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_DAYS = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)

_HOW = "write a schedule like 08:00, weekdays 08:30, mon 09:00, monthly 09:00 or every 15m, or as cron"
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_DAY_GROUPS = {"day": "0-6", "daily": "0-6", "weekday": "1-5", "weekend": "6,0", "weekly": "1"}
_TIME = re.compile(r"\b(\d\d?)(?:[:.](\d\d) ?(am|pm)?| ?(am|pm))\b")


@dataclass(frozen=True)
class Timetable:
    """Either `every_minutes`, or times on the days that the other fields allow."""

    times: tuple[tuple[int, int], ...] = ()  # hour and minute
    days: tuple[int, ...] = tuple(range(1, 32))
    months: tuple[int, ...] = tuple(range(1, 13))
    weekdays: tuple[int, ...] = tuple(range(7))  # 0 is Sunday
    either_day: bool = False  # cron's rule when both the days and the weekdays are named
    every_minutes: int | None = None

    @property
    def gap_minutes(self) -> int:
        """The shortest time between runs, up to a day."""
        minutes = [60 * hour + minute for hour, minute in self.times]
        return self.every_minutes or min((b - a for a, b in pairwise(minutes)), default=DAY_MINUTES)


def read_timetable(text: str) -> Timetable:
    """Raises ValueError, with advice."""
    text = " ".join(text.lower().replace("–", "-").split())
    text = _NICKNAMES.get(text, text)
    if match := re.fullmatch(r"every (\d{1,4})? ?(?:(m|mins?|minutes?)|h|hrs?|hours?)", text):
        return _every(int(match[1] or 1) * (1 if match[2] else 60))
    if re.fullmatch(r"[\d*,/-]+ [\d*,/-]+ \S+ \S+ \S+", text):
        return _cron(*text.split())
    return _spoken(text)


def _every(minutes: int) -> Timetable:
    if not 1 <= minutes <= DAY_MINUTES:
        raise ValueError("repeat between every 1m and every 24h; for less often, name a day and a time")
    if DAY_MINUTES % minutes:
        return Timetable(every_minutes=minutes)
    return Timetable(tuple(divmod(minute, 60) for minute in range(0, DAY_MINUTES, minutes)))


def _spoken(text: str) -> Timetable:
    times = tuple(sorted({_time(*match.groups()) for match in _TIME.finditer(text)}))
    rest = re.sub(r" ?- ?| to ", "-", _TIME.sub("", text))
    words = [word for word in re.split(r"[ ,&/]+", rest) if word not in ("", "at", "on", "every", "and")]
    if not times or re.search(r"\d", rest):
        raise ValueError(_HOW)
    if words in (["monthly"], ["month"]):
        return Timetable(times, days=(1,))
    try:
        field = ",".join(_DAY_GROUPS.get(word.removesuffix("s"), word) for word in words)
        return Timetable(times, weekdays=_weekdays(field or "*"))
    except ValueError:
        raise ValueError(_HOW) from None


def _time(hour: str, minute: str | None, *halves: str | None) -> tuple[int, int]:
    half = halves[0] or halves[1]
    if int(minute or 0) > 59 or int(hour) not in (range(1, 13) if half else range(24)):
        raise ValueError("give a time between 00:00 and 23:59")
    return int(hour) % 12 + 12 * (half == "pm") if half else int(hour), int(minute or 0)


def _cron(minute: str, hour: str, day: str, month: str, weekday: str) -> Timetable:
    minutes = _field(minute, "minute", 0, 59)
    timetable = Timetable(
        times=tuple((h, m) for h in _field(hour, "hour", 0, 23) for m in minutes),
        days=_field(day, "day", 1, 31),
        months=_field(month, "month", 1, 12, MONTHS),
        weekdays=_weekdays(weekday),
        either_day=not day.startswith("*") and not weekday.startswith("*"),
    )
    if not timetable.either_day and timetable.days[0] > max(_MONTH_DAYS[m - 1] for m in timetable.months):
        raise ValueError("that month has no such day, so it would never run")
    return timetable


def _weekdays(field: str) -> tuple[int, ...]:
    return tuple(sorted({day % 7 for day in _field(field, "weekday", 0, 7, WEEKDAYS)}))


def _field(text: str, what: str, low: int, high: int, names: tuple[str, ...] = ()) -> tuple[int, ...]:
    wrong = ValueError(f"cron's {what} field takes {low} to {high}, as *, a list, a range or a step")

    def number(word: str) -> int:
        stem = word.removesuffix("s") if len(word) > 3 else word
        named = [low + n for n, name in enumerate(names) if len(stem) >= 3 and name.startswith(stem)]
        if not named and not (word.isdecimal() and low <= int(word) <= high):
            raise wrong
        return named[0] if named else int(word)

    values: set[int] = set()
    for item in text.split(","):
        if not (match := re.fullmatch(r"(?:\*|(\w{1,10})(?:-(\w{1,10}))?)(?:/0?([1-9]\d?))?", item)):
            raise wrong
        first = number(match[1]) if match[1] else low
        last = number(match[2]) if match[2] else high if match[3] or not match[1] else first
        if last < first and names is not WEEKDAYS:
            raise wrong
        values.update(range(first, last + 7 * (last < first) + 1, int(match[3] or 1)))  # as in fri-mon
    return tuple(sorted(values))
