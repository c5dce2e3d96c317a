"""When a timetable runs in a time zone. Every moment that leaves here is in UTC."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from itertools import groupby
from zoneinfo import ZoneInfo

from apscheduler.triggers.base import BaseTrigger
from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.cron import CronTrigger
from apscheduler.triggers.interval import IntervalTrigger
from dateutil.tz import datetime_exists

from digests.timetable import WEEKDAYS, Timetable, read_timetable

_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)


def runs_after(schedule: str, zone: ZoneInfo, moment: datetime) -> Iterator[datetime]:
    """Without end. As in cron, what runs every hour follows elapsed time, and all else the wall clock."""
    timetable = read_timetable(schedule)
    elapsed = timetable.every_minutes or len({hour for hour, _ in timetable.times}) == 24
    moment = moment.astimezone(UTC)
    while True:
        if elapsed:
            moment = _next(_trigger(timetable, zone), moment)
        else:
            moment = _next_on_the_wall(timetable, zone, moment)
        yield moment


def _next_on_the_wall(timetable: Timetable, zone: ZoneInfo, moment: datetime) -> datetime:
    """APScheduler would fire twice at a repeated time, so it is given the wall clock as if that were UTC."""
    wall = moment.astimezone(zone).replace(tzinfo=UTC, fold=0)
    while True:
        wall = _next(_trigger(timetable, UTC), wall)
        local = wall.replace(tzinfo=zone)
        while not datetime_exists(local):  # a skipped time runs as soon as the clocks have changed
            local += timedelta(minutes=1)
        if local.astimezone(UTC) > moment:
            return local.astimezone(UTC)


def _next(trigger: BaseTrigger, moment: datetime) -> datetime:
    run: datetime = trigger.get_next_fire_time(None, moment.replace(microsecond=0) + timedelta(seconds=1))
    return run.astimezone(UTC)


@lru_cache(maxsize=1024)
def _trigger(timetable: Timetable, zone: tzinfo) -> BaseTrigger:
    """Not `from_crontab`, which counts weekdays from Monday and wants both kinds of day to match."""
    if timetable.every_minutes:
        return IntervalTrigger(minutes=timetable.every_minutes, start_date=_EPOCH, timezone=UTC)
    days = {"day": _join(timetable.days)}
    weekdays = {"day_of_week": ",".join(WEEKDAYS[day][:3] for day in timetable.weekdays)}
    hours_by_minutes: dict[tuple[int, ...], tuple[int, ...]] = {}
    for hour, times in groupby(timetable.times, key=lambda time: time[0]):
        minutes = tuple(minute for _, minute in times)
        hours_by_minutes[minutes] = (*hours_by_minutes.get(minutes, ()), hour)
    return OrTrigger(
        [
            CronTrigger(
                month=_join(timetable.months), hour=_join(hours), minute=_join(minutes), timezone=zone, **rule
            )
            for minutes, hours in hours_by_minutes.items()
            for rule in ([days, weekdays] if timetable.either_day else [days | weekdays])
        ]
    )


def _join(numbers: tuple[int, ...]) -> str:
    return ",".join(map(str, numbers))
