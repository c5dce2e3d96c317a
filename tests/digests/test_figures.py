from decimal import Decimal

import pytest

from digests.figures import change, sparkline, usual_if_far


def numbers(*values):
    return [None if value is None else Decimal(str(value)) for value in values]


@pytest.mark.parametrize(
    ("value", "before", "reads"),
    [
        (15, 12, "▲ 25%"),
        (0, 4, "▼ 100%"),
        (1, 1000, "▼ 99%"),
        (3, 0, "▲ from 0"),
        (0, 0, "no change"),
        (1001, 1000, "▲ <1%"),
        (-5, -10, "▲ 50%"),
        (None, 3, ""),
        (3, None, ""),
    ],
)
def test_change(value, before, reads):
    assert change(*numbers(value, before)) == reads


@pytest.mark.parametrize(
    ("values", "line"),
    [((0, 1, 4, None, 7), "▁▂▅·█"), ((0, 0), "▁▁"), ((100, 101), "██"), ((-7, 0), "▁█"), ((None, 3), "")],
)
def test_sparkline(values, line):
    assert sparkline(numbers(*values)) == line


@pytest.mark.parametrize(
    ("value", "peers", "usual"),
    [
        (60, (20, 22, 19, 21, 20, 500), Decimal("20.5")),
        (0, (40, 42, 38, 40), 40),
        (25, (0, 0, 0, 0), 0),
        (0.09, (0.02, 0.021, 0.019, 0.02), Decimal("0.02")),
        (28, (20, 20, 20, 20), None),  # within chance
        (7, (0, 1, 0, 0, 1, 0), None),  # tiny
        (90, (10, 80, 20, 70, 30, 60), None),  # it always varies
        (90, (20, 20, None, None), None),
    ],
)
def test_far_from_usual(value, peers, usual):
    assert usual_if_far(*numbers(value), numbers(*peers)) == usual
