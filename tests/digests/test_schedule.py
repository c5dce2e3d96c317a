from datetime import UTC, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from digests.periods import read_period
from digests.schedule import runs_after
from digests.timetable import read_timetable

FRIDAY_NOON = "2026-03-06 12:00"


def runs(schedule, after=FRIDAY_NOON, zone="UTC", count=3, spelling="%a %d %H:%M"):
    zone = ZoneInfo(zone)
    found = runs_after(schedule, zone, datetime.fromisoformat(after).replace(tzinfo=zone))
    return ", ".join(run.astimezone(zone).strftime(spelling) for run in islice(found, count))


@pytest.mark.parametrize(
    ("schedules", "expected"),
    [
        (
            ["08:00", "8am", "Daily at 8:00", "every day 8.00", "0 8 * * *"],
            "Sat 07 08:00, Sun 08 08:00, Mon 09 08:00",
        ),
        (
            ["weekdays 08:30", "Mon–Fri 8:30am", "8:30 monday to friday", "30 8 * * 1-5", "30 8 * * MON-FRI"],
            "Mon 09 08:30, Tue 10 08:30, Wed 11 08:30",
        ),
        (
            ["mon 09:00", "every Monday at 9 AM", "mondays 9:00", "0 9 * * 1"],
            "Mon 09 09:00, Mon 16 09:00, Mon 23 09:00",
        ),
        (["0 0 * * 0", "0 0 * * 7", "sun 12am", "@weekly"], "Sun 08 00:00, Sun 15 00:00, Sun 22 00:00"),
        (["weekends 6pm", "sat, sun 18:00", "0 18 * * 6-7"], "Sat 07 18:00, Sun 08 18:00, Sat 14 18:00"),
        (["sun-thu 9am", "0 9 * * sun-thu"], "Sun 08 09:00, Mon 09 09:00, Tue 10 09:00"),
        (["sat-mon 9am"], "Sat 07 09:00, Sun 08 09:00, Mon 09 09:00"),
        (["tues and thurs 9am"], "Tue 10 09:00, Thu 12 09:00, Tue 17 09:00"),
        (["08:15, 17:45"], "Fri 06 17:45, Sat 07 08:15, Sat 07 17:45"),
        (["every 15m", "every 15 minutes", "*/15 * * * *"], "Fri 06 12:15, Fri 06 12:30, Fri 06 12:45"),
        (["every 90m"], "Fri 06 13:30, Fri 06 15:00, Fri 06 16:30"),
        (["every hour", "hourly"], "Fri 06 13:00, Fri 06 14:00, Fri 06 15:00"),
        (["monthly 09:00", "0 9 1 * *"], "Wed 01 09:00, Fri 01 09:00, Mon 01 09:00"),
        (["0 9 10 * fri"], "Tue 10 09:00, Fri 13 09:00, Fri 20 09:00"),  # either day will do
        (["0 9 */2 * fri"], "Fri 13 09:00, Fri 27 09:00, Fri 03 09:00"),  # both, since one starts with *
    ],
)
def test_what_a_schedule_means(schedules, expected):
    assert {schedule: runs(schedule) for schedule in schedules} == dict.fromkeys(schedules, expected)


def test_an_interval_that_does_not_divide_the_day_stays_even():
    first, second, third = islice(
        runs_after("every 7h", ZoneInfo("UTC"), datetime(2026, 1, 1, tzinfo=UTC)), 3
    )
    assert second - first == third - second == timedelta(hours=7)


@pytest.mark.parametrize(
    "schedule",
    ["", "8", "25:00", "13pm", "funday 08:00", "every 0m", "every 48h", "mon 3 08:00", "0 8 * *",
     "0 0 8 * * *", "60 * * * *", "0 8 * * 8", "0 8 30 2 *", "0 9-5 * * *", "*/0 * * * *",
     "0 8 L * *", "every other mon 9am"],
)  # fmt: skip
def test_a_schedule_that_cannot_run_is_refused(schedule):
    with pytest.raises(ValueError, match=r"write|give|cron|never|repeat"):
        read_timetable(schedule)


@pytest.mark.parametrize(
    ("schedule", "zone", "after", "expected"),
    [
        ("02:30", "Europe/Berlin", "2026-03-28 12:00", "29 03:00+0200, 30 02:30+0200, 31 02:30+0200"),
        ("02:30", "Europe/Berlin", "2026-10-24 12:00", "25 02:30+0200, 26 02:30+0100, 27 02:30+0100"),
        ("@daily", "America/Santiago", "2026-09-05 12:00", "06 01:00-0300, 07 00:00-0300, 08 00:00-0300"),
        ("hourly", "Europe/Berlin", "2026-10-25 01:30", "25 02:00+0200, 25 02:00+0100, 25 03:00+0100"),
        ("hourly", "Europe/Berlin", "2026-03-29 00:30", "29 01:00+0100, 29 03:00+0200, 29 04:00+0200"),
    ],
)
def test_the_nights_when_the_clocks_change(schedule, zone, after, expected):
    assert runs(schedule, after, zone, spelling="%d %H:%M%z") == expected


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.sampled_from(["02:30", "02:00, 03:00", "every 15m", "every 2h"]),
    st.sampled_from([datetime(2026, 3, 28, 22, tzinfo=UTC), datetime(2026, 10, 24, 22, tzinfo=UTC)]),
    st.integers(0, 6 * 3600),
)
def test_the_next_run_is_the_same_whenever_it_is_asked_for(schedule, evening, seconds):
    zone, moment = ZoneInfo("Europe/Berlin"), evening + timedelta(seconds=seconds)
    in_turn = next(run for run in runs_after(schedule, zone, evening) if run > moment)
    assert next(runs_after(schedule, zone, moment)) == in_turn


@pytest.mark.parametrize(
    ("period", "latest", "before", "peer"),
    [
        ("yesterday", "03-30 00:00 03-31 00:00", "03-29 00:00 03-30 00:00", "03-23 00:00 03-24 00:00"),
        ("Last Week", "03-23 00:00 03-30 00:00", "03-16 00:00 03-23 00:00", "03-16 00:00 03-23 00:00"),
        ("last month", "02-01 00:00 03-01 00:00", "01-01 00:00 02-01 00:00", "01-01 00:00 02-01 00:00"),
        ("today", "03-31 00:00 03-31 08:00", "03-30 00:00 03-30 08:00", "03-24 00:00 03-24 08:00"),
        ("this month", "03-01 00:00 03-31 08:00", "02-01 00:00 02-28 08:00", "02-01 00:00 02-28 08:00"),
        ("last 15m", "03-31 07:45 03-31 08:00", "03-31 07:30 03-31 07:45", "03-24 07:45 03-24 08:00"),
    ],
)
def test_a_period_is_compared_with_its_like(period, latest, before, peer):
    at, period = datetime(2026, 3, 31, 8, tzinfo=ZoneInfo("Europe/Berlin")), read_period(period)
    spans = [*period.history(at)[:2], period.peers(at)[0]]
    assert [f"{start:%m-%d %H:%M} {end:%m-%d %H:%M}" for start, end in spans] == [latest, before, peer]
