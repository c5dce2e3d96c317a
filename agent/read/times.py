"""English time phrases as windows: a few kinds of period, and the words that bound or join them."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from dateutil.relativedelta import relativedelta

Bounds = tuple[datetime | None, datetime | None]
Period = tuple[datetime, datetime]

MONTHS = "january february march april may june july august september october november december".split()
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
UNITS = {
    spelling: spellings.split()[0]
    for spellings in (
        "minute minutes min mins",
        "hour hours hr hrs h",
        "day days d",
        "week weeks wk wks w",
        "fortnight fortnights",
        "month months mo mos mth mths",
        "quarter quarters qtr",
        "year years yr yrs y",
    )
    for spelling in spellings.split()
}
LENGTHS = {
    "minute": relativedelta(minutes=1),
    "hour": relativedelta(hours=1),
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "fortnight": relativedelta(weeks=2),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
}
DAY_PARTS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (18, 24), "night": (18, 30)}
_STEPS = {"last": -1, "previous": -1, "prev": -1, "prior": -1, "this": 0, "current": 0, "next": 1}
DAYS = {"today": 0, "yesterday": -1, "yday": -1, "tomorrow": 1, "tmrw": 1}
DAYS |= {"day before yesterday": -2, "day after tomorrow": 2}
TIME_SPELLINGS = (*MONTHS, *WEEKDAYS, "today", "yesterday", "tomorrow", "weekend", "weeks", "months")

PIECES = {
    "unit": "|".join(UNITS),
    "step": "|".join(_STEPS),
    "month": "|".join(f"{name}|{name[:3]}" for name in MONTHS) + "|sept",
    "weekday": "|".join(f"{name}|{name[:3]}" for name in WEEKDAYS) + "|tues|weds|thur|thurs",
    "year": r"1[6-9]\d\d|2[01]\d\d",
    "nth": r"\d\d?(?:st|nd|rd|th)",
    "count": r"\d{1,4}|an?|(?:a )?couple(?: of)?",
}
_PERIODS: list[tuple[re.Pattern[str], Callable[..., Period | None]]] = []


def floor(moment: datetime, unit: str) -> datetime:
    """The start of the calendar unit that holds this moment."""
    if unit in ("minute", "hour"):
        return moment.replace(minute=moment.minute if unit == "minute" else 0, second=0, microsecond=0)
    day = moment.replace(hour=0, minute=0, second=0, microsecond=0, fold=0)
    if unit in ("week", "fortnight"):
        return day - timedelta(days=day.weekday())
    months = {"month": 1, "quarter": 3, "year": 12}.get(unit)
    return day.replace(month=day.month - (day.month - 1) % months, day=1) if months else day


def shift(moment: datetime, unit: str, count: int) -> datetime:
    """Days and longer follow the wall clock; hours are elapsed time, also when the clocks change."""
    if unit in ("minute", "hour"):
        return (moment.astimezone(UTC) + LENGTHS[unit] * count).astimezone(moment.tzinfo)
    return moment + LENGTHS[unit] * count


def calendar(now: datetime, unit: str, step: int = 0) -> Period:
    start = shift(floor(now, unit), unit, step)
    return start, shift(start, unit, 1)


def _period(pattern: str) -> Callable[[Callable[..., Period | None]], None]:
    """Register a kind of period. Its function gets the present moment and the pattern's groups."""
    compiled = re.compile(re.sub(r"<(\w+)>", lambda piece: PIECES[piece[1]], pattern))
    return lambda resolve: _PERIODS.append((compiled, resolve))


def _count(text: str | None) -> int:
    return int(text) if text and text.isdigit() else 2 if text and "couple" in text else 1


def _index(names: list[str], name: str) -> int:
    return [full[:3] for full in names].index(name[:3])


@_period("(" + "|".join(DAYS) + ")")
def _named_day(now: datetime, name: str) -> Period:
    return calendar(now, "day", DAYS[name])


@_period(r"(?:(<step>) |to)(morning|afternoon|evening|night)")
def _part_of_today(now: datetime, step: str | None, part: str) -> Period | None:
    if step not in (None, "this") and (step, part) != ("last", "night"):
        return None
    return _hours(calendar(now, "day", _STEPS[step or "this"])[0], part)


@_period(r"(.+) (morning|afternoon|evening|night)")
def _part_of_day(now: datetime, day: str, part: str) -> Period | None:
    period = _simple(day, now)
    return _hours(period[0], part) if period and period == calendar(period[0], "day") else None


def _hours(midnight: datetime, part: str) -> Period:
    first, last = DAY_PARTS[part]
    return midnight + timedelta(hours=first), midnight + timedelta(hours=last)


@_period(r"(<step>) (?:calendar |full )?(day|week|month|quarter|year|wk|mo|qtr|yr)|(this|current) (hour)")
def _calendar_unit(now: datetime, *groups: str | None) -> Period:
    step, unit = (group for group in groups if group)
    if (step, unit) == ("last", "day"):
        return shift(now, "day", -1), now
    return calendar(now, UNITS[unit], _STEPS[step])


@_period(r"(last|past|previous|trailing|next|coming|upcoming) (?:(<count>) ?)?(<unit>)")
def _rolling(now: datetime, direction: str, count: str | None, unit: str) -> Period:
    if direction in ("next", "coming", "upcoming"):
        return now, shift(now, UNITS[unit], _count(count))
    return shift(now, UNITS[unit], -_count(count)), now


@_period(r"(?:last|past|previous) (<count>) (?:full|complete|whole|calendar) (<unit>)")
def _whole_units(now: datetime, count: str, unit: str) -> Period:
    end = floor(now, UNITS[unit])
    return shift(end, UNITS[unit], -_count(count)), end


@_period(
    r"(?:last|past|previous) (?:(<count>) )?(?:calendar |iso )?(<unit>) (?:, )?"
    r"(?:excluding|exclusive of|not including|not counting) (?:today|(?:the )?(?:this|current) (?:<unit>))"
)
def _without_the_present(now: datetime, count: str | None, unit: str) -> Period:
    end = floor(now, UNITS[unit])
    return shift(end, UNITS[unit], -_count(count)), end


@_period(r"((?:last|past) .+?) (?:, )?(?:including|inclusive of) (?:today(?: 's date)?|\d+ \w+ ago)")
def _with_the_present(now: datetime, phrase: str) -> Period | None:
    return _simple(phrase, now)


@_period(r"(week|month|quarter|year) (before last|after next)")
def _two_away(now: datetime, unit: str, side: str) -> Period:
    return calendar(now, unit, -2 if side == "before last" else 2)


@_period(r"(<count>) ?(<unit>) (ago|from now)")
def _ago(now: datetime, count: str, unit: str, side: str) -> Period:
    return calendar(now, UNITS[unit], _count(count) * (-1 if side == "ago" else 1))


@_period(r"([wmqy])td|(week|month|quarter|year) to date")
def _to_date(now: datetime, letter: str | None, unit: str | None) -> Period:
    unit = unit or {"w": "week", "m": "month", "q": "quarter", "y": "year"}[letter or "y"]
    return floor(now, unit), now


@_period(r"(?:(<step>) )?weekend")
def _weekend(now: datetime, step: str | None) -> Period:
    weeks = _STEPS[step] if step else 0 if now.weekday() >= 5 else -1
    _, monday = calendar(now, "week", weeks)
    return shift(monday, "day", -2), monday


@_period(r"(?:(<step>) )?(<weekday>)(?: (<step>) week)?")
def _weekday(now: datetime, step: str | None, name: str, week: str | None) -> Period | None:
    ahead = _index(WEEKDAYS, name) - now.weekday()
    if week or step in ("this", "current"):
        return calendar(now, "day", ahead + 7 * _STEPS[week or "this"])
    if step == "next":
        return calendar(now, "day", ahead % 7 or 7)
    return calendar(now, "day", -(-ahead % 7 or (7 if step else 0)))


def _in_year(now: datetime, start: datetime, unit: str, year: str | None) -> Period:
    """With no year, the latest one that has begun."""
    if year is None:
        return calendar(shift(start, "year", -(start > now)), unit)
    years = int(year) - now.year if year.isdigit() else _STEPS[year.removesuffix(" year")]
    return calendar(shift(start, "year", years), unit)


@_period(r"(?:month of )?(?:(<step>) )?(<month>)(?: (?:of |, )?(<year>|(?:<step>) year))?")
def _month(now: datetime, step: str | None, name: str, year: str | None) -> Period:
    start = floor(now, "year").replace(month=_index(MONTHS, name) + 1)
    if step and not year and _STEPS[step]:
        passed = start.month < now.month if _STEPS[step] < 0 else start.month <= now.month
        return calendar(shift(start, "year", passed - (_STEPS[step] < 0)), "month")
    return _in_year(now, start, "month", year or (step and "this year"))


@_period(
    r"(?:q([1-4])|(first|second|third|fourth|1st|2nd|3rd|4th) quarter)(?: (?:of )?(<year>|(?:<step>) year))?"
)
def _quarter(now: datetime, digit: str | None, ordinal: str | None, year: str | None) -> Period:
    index = (
        int(digit) - 1
        if digit
        else "first second third fourth 1st 2nd 3rd 4th".split().index(ordinal or "") % 4
    )
    return _in_year(now, shift(floor(now, "year"), "quarter", index), "quarter", year)


@_period(r"(?:h([12])|(first|second) half of) (<year>|(?:<step>) year)")
def _half(now: datetime, digit: str | None, ordinal: str | None, year: str) -> Period:
    start, _ = _in_year(now, floor(now, "year"), "year", year)
    start = shift(start, "month", 6 * (digit == "2" or ordinal == "second"))
    return start, shift(start, "month", 6)


@_period(r"(?:year (?:of )?)?(<year>)")
def _year(now: datetime, year: str) -> Period:
    return _in_year(now, floor(now, "year"), "year", year)


@_period(r"(<year>)-(\d\d)(?:-(\d\d))?")
def _iso(now: datetime, year: str, month: str, day: str | None) -> Period:
    start = datetime(int(year), int(month), int(day or 1), tzinfo=now.tzinfo)
    return calendar(start, "day" if day else "month")


@_period(r"(\d\d?)[/.](\d\d?)[/.](<year>)")
def _numeric_date(now: datetime, first: str, second: str, year: str) -> Period | None:
    month, day = sorted((int(first), int(second)))
    if day <= 12 and day != month:
        return None  # 03/04 is March or April, depending on who types it
    return calendar(datetime(int(year), month, day, tzinfo=now.tzinfo), "day")


@_period(r"(?:(<nth>|\d\d?) (?:of )?(<month>)|(<month>) (?:the )?(<nth>|\d\d?))(?: (?:, )?(<year>))?")
def _date(now: datetime, *groups: str | None) -> Period:
    day, month = groups[0] or groups[3] or "", groups[1] or groups[2] or ""
    date = (_index(MONTHS, month) + 1, int(day.rstrip("stndrh")))
    year = int(groups[4]) if groups[4] else now.year - (date > (now.month, now.day))
    return calendar(datetime(year, *date, tzinfo=now.tzinfo), "day")


@_period(r"(<nth>) of ((?:<step>) month)")
def _day_of_month(now: datetime, day: str, month: str) -> Period:
    start, _ = calendar(now, "month", _STEPS[month.split()[0]])
    return calendar(start.replace(day=int(day[:-2])), "day")


@_period(r"(?:(\d\d?)(?::(\d\d))? ?(am|pm)|(\d\d?):(\d\d)|(noon|midnight))(?: (today|yesterday|tomorrow))?")
def _clock_time(now: datetime, *groups: str | None) -> Period:
    hour12, minute12, half, hour24, minute24, named, day = groups
    hour = int(hour12) % 12 + 12 * (half == "pm") if hour12 else int(hour24 or 12 * (named == "noon"))
    midnight, _ = calendar(now, "day", DAYS[day or "today"])
    moment = midnight.replace(hour=hour, minute=int(minute12 or minute24 or 0))
    return moment, moment


@_period(r"(start|beginning|end) of (?:the )?(.+)")
def _edge(now: datetime, side: str, phrase: str) -> Period | None:
    period = _simple(f"this {phrase}" if phrase in UNITS else phrase, now)
    return period and (period[side == "end"], period[side == "end"])


@lru_cache(maxsize=5_000)
def _matches(phrase: str) -> list[tuple[re.Match[str], Callable[..., Period | None]]]:
    return [(match, resolve) for pattern, resolve in _PERIODS if (match := pattern.fullmatch(phrase))]


def _simple(phrase: str, now: datetime) -> Period | None:
    for match, resolve in _matches(phrase.removeprefix("the ")):
        try:
            if period := resolve(now, *match.groups()):
                return period
        except (ValueError, OverflowError):
            return None  # no such date
    return None


def _between(first: str, last: str, now: datetime) -> Bounds | None:
    closing = (now, now) if last == "now" else _simple(last, now)
    if closing is None:
        return None
    # "from March to May 2024": a start that names no year or week is read back from the end.
    relative = re.search(rf"\b(?:{PIECES['step']}|ago|{'|'.join(DAYS)})\b", first)
    opening = _simple(first, now if relative else closing[0])
    return (opening[0], closing[1]) if opening and opening[0] < closing[1] else None


_ROLLING = re.compile(r"(?:in|over|during|within|for) the last (week|month|quarter|year)")
_AGE = re.compile(
    rf"(more than|over|older than|at least|less than|under|within) ({PIECES['count']}) ?(\w+)( ago)?"
)
_RANGE = re.compile(r"(?:between (.+) and|from (.+) (?:to|until|till|through|thru)) (.+)")
_OPEN_ENDED = re.compile(r"(since|(?:on or )?(?:after|before)|prior to|until|till|up to) (.+)")


def resolve(phrase: str, now: datetime) -> Bounds | None:
    """The bounds of a whole phrase, given as lower-case words with single spaces."""
    if match := _ROLLING.fullmatch(phrase):
        return shift(now, match[1], -1), now
    if (match := _AGE.fullmatch(phrase)) and match[3] in UNITS:
        moment = shift(now, UNITS[match[3]], -_count(match[2]))
        if match[4] or match[1] == "older than":
            return (moment, now) if match[1] in ("less than", "under", "within") else (None, moment)
    if match := _RANGE.fullmatch(phrase):
        return _between(match[1] or match[2], match[3], now)
    if match := _OPEN_ENDED.fullmatch(phrase):
        if (period := _simple(match[2], now)) is None:
            return None
        if match[1] in ("since", "after", "on or after"):
            return period[match[1] == "after"], None
        return None, period[match[1] not in ("before", "prior to")]
    period = _simple(phrase, now)
    return period if period and period[0] < period[1] else None
