from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.read.when import find_windows, windows_in
from agent.read.words import tokenize
from tests.agent.market import BERLIN, NOW


def windows(text, now=NOW):
    return [window for _, _, window in find_windows(tokenize(text), text, now)]


def moment(text):
    return NOW if text == "now" else datetime.fromisoformat(text).replace(tzinfo=BERLIN) if text else None


@pytest.mark.parametrize(
    ("phrase", "start", "end"),
    [
        ("today", "2026-03-18", "2026-03-19"),
        ("the day before yesterday", "2026-03-16", "2026-03-17"),
        ("last night", "2026-03-17 18:00", "2026-03-18 06:00"),
        ("this week", "2026-03-16", "2026-03-23"),
        ("last week", "2026-03-09", "2026-03-16"),
        ("in the last week", "2026-03-11 14:30", "now"),
        ("past 24h", "2026-03-17 14:30", "now"),
        ("last three months", "2025-12-18 14:30", "now"),
        ("last 2 full weeks", "2026-03-02", "2026-03-16"),
        ("last 6 months excluding the current month", "2025-09-01", "2026-03-01"),
        ("past 7 days, inclusive of today", "2026-03-11 14:30", "now"),
        ("next 7 days", "now", "2026-03-25 14:30"),
        ("next month", "2026-04-01", "2026-05-01"),
        ("the week before last", "2026-03-02", "2026-03-09"),
        ("last weekend", "2026-03-14", "2026-03-16"),
        ("on friday", "2026-03-13", "2026-03-14"),
        ("last wednesday", "2026-03-11", "2026-03-12"),
        ("next friday", "2026-03-20", "2026-03-21"),
        ("in november", "2025-11-01", "2025-12-01"),
        ("feb 2024", "2024-02-01", "2024-03-01"),
        ("Q4", "2025-10-01", "2026-01-01"),
        ("the 1st quarter of 2023", "2023-01-01", "2023-04-01"),
        ("ytd", "2026-01-01", "now"),
        ("3 days ago", "2026-03-15", "2026-03-16"),
        ("more than 3 days ago", None, "2026-03-15 14:30"),
        ("since monday", "2026-03-16", None),
        ("since the start of the year", "2026-01-01", None),
        ("since 9am", "2026-03-18 09:00", None),
        ("after 2024", "2025-01-01", None),
        ("on or after Apr 1, 2023", "2023-04-01", None),
        ("before march", None, "2026-03-01"),
        ("from march to may 2024", "2024-03-01", "2024-06-01"),
        ("between 2026-01-05 and 2026-01-07", "2026-01-05", "2026-01-08"),
        ("25/12/2025", "2025-12-25", "2025-12-26"),
    ],
)
def test_a_phrase_has_its_bounds(phrase, start, end):
    (window,) = windows(f"how many {phrase}?")
    assert (window.start, window.end) == (moment(start), moment(end))


@pytest.mark.parametrize(
    "text", ["may I see them", "03/04/2026", "2026-02-30", 'titled "last week"', "top 10"]
)
def test_some_text_only_looks_like_a_time(text):
    assert windows(text) == []


@pytest.mark.parametrize("second", ["the month before", "the previous month", "last"])
def test_the_second_period_steps_back_from_the_first(second):
    assert [window.start.month for window in windows(f"last month vs {second}")] == [2, 1]


def test_a_day_follows_the_wall_clock_and_hours_do_not():
    now = datetime(2026, 3, 29, 12, tzinfo=BERLIN)  # the clocks went forward that night
    today, rolling = windows("today", now)[0], windows("last 24 hours", now)[0]
    assert today.end.timestamp() - today.start.timestamp() == 23 * 3600
    assert rolling.end.timestamp() - rolling.start.timestamp() == 24 * 3600


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.datetimes(datetime(2000, 1, 1), datetime(2090, 1, 1)),
    st.sampled_from(["week", "month", "quarter", "year"]),
)
def test_calendar_periods_meet_and_hold_the_present(naive, unit):
    now = naive.replace(tzinfo=BERLIN)
    last, this, following = (windows(f"{step} {unit}", now)[0] for step in ("last", "this", "next"))
    assert last.end == this.start <= now < this.end == following.start
    assert this.end - this.start >= timedelta(days=7)


@pytest.mark.parametrize(
    ("text", "starts"),
    [
        ("may vs june 2022", ["2022-05", "2022-06"]),
        ("Q1 2022 and Q3", ["2022-01", "2022-07"]),
        ("december vs january 2022", ["2021-12", "2022-01"]),
        ("january vs december 2022", ["2022-01", "2022-12"]),
        ("december vs december 2022", ["2025-12", "2022-12"]),
        ("december vs this year", ["2025-12", "2026-01"]),
        ("in december by those who joined in 2022", ["2025-12", "2022-01"]),
        ("june vs july last year", ["2025-06", "2025-07"]),
    ],
)
def test_a_year_that_is_said_once_is_of_both_periods(text, starts):
    assert [f"{window.start:%Y-%m}" for window in windows_in(text, NOW)] == starts
