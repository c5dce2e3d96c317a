import threading
from datetime import date, datetime
from decimal import Decimal
from io import BytesIO

import pytest
from matplotlib.figure import Figure
from PIL import Image

from adapters.charts import chart_of
from adapters.drawing import draw_chart
from agent.answer import Result


def chart(columns, *rows, span=None, truncated=False):
    return chart_of(Result(tuple(columns.split()), rows, truncated), "Title", span=span)


def points(found):
    return dict(zip(found.labels, found.series[0].values, strict=True))


@pytest.mark.parametrize(
    ("column", "moments", "labels"),
    [
        ("day", (date(2026, 3, 1), date(2026, 3, 3)), ("1 Mar", "2 Mar", "3 Mar")),
        ("at", ("2026-03-02", "2026-03-16"), ("2 Mar", "9 Mar", "16 Mar")),
        ("at", ("2025-12", "2026-02"), ("Dec 2025", "Jan 2026", "Feb 2026")),
        ("at", (datetime(2026, 3, 1, 9), datetime(2026, 3, 1, 11)), ("09:00", "10:00", "11:00")),
    ],
)
def test_an_empty_period_is_zero(column, moments, labels):
    found = chart(f"{column} n", (moments[1], Decimal(5)), (moments[0], 2))
    assert (found.over_time, found.labels, found.series[0].values) == (True, labels, (2, 0, 5))


def test_so_are_those_at_the_ends_of_the_span():
    found = chart("day n", (date(2026, 3, 2), 4), span=(datetime(2026, 3, 1), datetime(2026, 3, 4)))
    assert points(found) == {"1 Mar": 0, "2 Mar": 4, "3 Mar": 0}


def test_groups_become_lines():
    found = chart("day plan n", ("2026-03-01", "free", 1), ("2026-03-02", "pro", 2))
    assert {series.name: series.values for series in found.series} == {"free": (1, 0), "pro": (0, 2)}


def test_the_busiest_days_are_a_ranking_and_an_id_is_no_figure():
    assert not chart("day n", ("2026-03-05", 9), ("2026-03-01", 7), ("2026-03-09", 3)).over_time
    assert points(chart("id title n", (7, "Dal", 3), (9, None, float("nan")))) == {"Dal": 3, "NULL": None}


def test_what_would_mislead_gets_no_chart():
    assert chart("a b", ("x", "y")) is None
    assert chart("a b") is None
    assert chart("day n", ("2026-03-01", 1), ("2026-03-01", 2)) is None
    assert chart("day n", ("2026-03-01", 1), truncated=True) is None
    assert chart("name n", *[(f"n{n}", n) for n in range(50)]).note == "the first 20 of 50"


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    "found",
    [
        chart("name a b", *[("$x^ _ \\frac $ 拉面" + "W" * 200, -n, 10**30) for n in range(30)]),
        chart("day n", ("2026-03-01", 0), ("2026-03-02", None)),
        chart("day a b", ("2024-03-01", 1, None), ("2026-03-02", -2.5, 3)),
    ],
)
async def test_any_chart_is_drawn_off_the_event_loop(found, monkeypatch):
    threads, save = [], Figure.savefig
    monkeypatch.setattr(
        Figure, "savefig", lambda *a, **k: threads.append(threading.current_thread()) or save(*a, **k)
    )
    picture = Image.open(BytesIO(await draw_chart(found)))
    assert picture.format == "PNG"
    assert sum(picture.size) <= 10_000
    assert threads[0] is not threading.current_thread()
