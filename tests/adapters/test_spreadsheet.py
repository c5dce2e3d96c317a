import csv
from datetime import date
from decimal import Decimal
from io import StringIO

from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.spreadsheet import as_csv
from agent.answer import Result


def opened(*row, delimiter=","):
    text = as_csv(Result(("=name",) * len(row), (row,))).decode("utf-8-sig")
    return list(csv.reader(StringIO(text, newline=""), delimiter=delimiter))


def test_values_are_exact_and_a_negative_number_is_no_formula():
    [names, row] = opened(-5, Decimal("-0.10"), None, date(2026, 3, 1), '拉面, "a"\nb', "-5+A1")
    assert names[0] == "'=name"
    assert row == ["-5", "-0.10", "", "2026-03-01", '拉面, "a"\nb', "'-5+A1"]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.text('=+-@;,"\t\r\n a', max_size=5), min_size=1, max_size=2), st.sampled_from(",;"))
def test_no_text_opens_as_a_formula(row, delimiter):
    cells = [cell for line in opened(*row, delimiter=delimiter) for cell in line]
    assert not [cell for cell in cells if cell.strip().startswith(("=", "+", "-", "@"))]
