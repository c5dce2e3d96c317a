import json
from datetime import UTC, date, datetime, time
from decimal import Decimal
from ipaddress import ip_address
from uuid import UUID

import pytest

from adapters.json_answer import json_line
from adapters.values import as_cell, as_json, with_period_names
from agent.answer import Answer, Result, Route, Status


@pytest.mark.parametrize(
    ("value", "in_json", "in_cell"),
    [
        (None, None, "NULL"),
        (True, True, "true"),
        (2**70, 2**70, "1180591620717411303424"),
        (Decimal("19.90"), "19.90", "19.90"),
        (Decimal("0E-8"), "0.00000000", "0"),
        (Decimal("12345678901234567890.12"), "12345678901234567890.12", "12345678901234567890.12"),
        (Decimal("20.0000000000000000"), "20.0000000000000000", "20"),
        (Decimal("3.3333333333333333"), "3.3333333333333333", "≈3.33"),
        (Decimal("0.00000333333333333333"), "0.00000333333333333333", "≈0.00000333"),
        (Decimal("NaN"), "NaN", "NaN"),
        (0.1 + 0.2, 0.1 + 0.2, "≈0.3"),
        (52.520007, 52.520007, "52.520007"),
        (1e300, 1e300, "1e+300"),
        (float("nan"), "NaN", "NaN"),
        (float("-inf"), "-Infinity", "-Infinity"),
        (date(2027, 1, 2), "2027-01-02", "2027-01-02"),
        (time(9, 30), "09:30:00", "09:30:00"),
        (
            datetime(2027, 1, 2, 9, 0, 0, 5, UTC),
            "2027-01-02T09:00:00.000005+00:00",
            "2027-01-02 09:00:00+00:00",
        ),
        (UUID(int=1), "00000000-0000-0000-0000-000000000001", "00000000-0000-0000-0000-000000000001"),
        (b"\xff\x00", "\\xff00", "\\xff00"),
        (ip_address("192.0.2.1"), "192.0.2.1", "192.0.2.1"),
        ([Decimal("1.5"), None], ["1.5", None], '["1.5", null]'),
        ({"é": [float("inf")]}, {"é": ["Infinity"]}, '{"é": ["Infinity"]}'),
        ("two\r\nlines\x1b[2J", "two\r\nlines\x1b[2J", "two lines\ufffd[2J"),
    ],
)
def test_every_type_has_an_exact_and_a_readable_form(value, in_json, in_cell):
    assert as_json(value) == in_json
    assert as_cell(value) == in_cell


def test_a_json_answer_is_one_line_with_every_field():
    result = Result(("n", "n"), ((Decimal("1.10"), "a\nb\u2028\ud800"),), truncated=True)
    line = json_line(Answer(Status.ANSWERED, "", Route.DIRECT, "read so", "SELECT 1", result, ms=1.26))
    assert line.isascii()
    assert len(line.splitlines()) == 1
    assert json.loads(line) == {
        "status": "answered",
        "route": "direct",
        "text": "",
        "reading": "read so",
        "sql": "SELECT 1",
        "columns": ["n", "n"],
        "rows": [["1.10", "a\nb\u2028\ud800"]],
        "truncated": True,
        "choices": [],
        "model_calls": 0,
        "ms": 1.3,
    }


def test_a_period_is_shown_by_its_name():
    columns = ("year", "quarter", "month", "day")
    shown = with_period_names(
        Result(columns, ((date(2026, 1, 1), "2026-10-01", date(2026, 2, 1), "2026-02-01"),))
    )
    assert shown.rows == (("2026", "2026 Q4", "2026-02", "2026-02-01"),)
    others = Result(columns, ((2026, date(2026, 2, 1), date(2026, 2, 3), None),))
    assert with_period_names(others) == others
