"""A window as people write it."""

from datetime import date, datetime, timedelta

from agent.read.times import calendar, floor
from agent.read.window import Window


def period_text(window: Window, now: datetime) -> str:
    start, end = (bound and bound.astimezone(now.tzinfo) for bound in (window.start, window.end))
    if start is None or end is None:
        return f"since {_moment(start, now)}" if start else f"before {_moment(end or now, now)}"
    for unit, spelling in (("year", "%Y"), ("month", "%B %Y")):
        if (start, end) == calendar(start, unit):
            return start.strftime(spelling)
    if (start, end) == calendar(start, "quarter"):
        return f"Q{start.month // 3 + 1} {start.year}"
    if start == floor(start, "day") and end == floor(end, "day"):
        end -= timedelta(days=1)
    return " to ".join(dict.fromkeys((_moment(start, now), _moment(end, now))))


def zone_text(now: datetime) -> str:
    return "UTC" if str(now.tzinfo) == "Etc/UTC" else str(now.tzinfo)


def is_unfinished(window: Window, now: datetime) -> bool:
    return bool(window.start and window.end and window.start < now < window.end)


def day_text(moment: date) -> str:
    return f"{moment:%a} {moment.day} {moment:%b}"


def _moment(moment: datetime, now: datetime) -> str:
    year = f" {moment.year}" * (moment.year != now.year)
    return day_text(moment) + year + f" {moment:%H:%M}" * (moment != floor(moment, "day"))
