"""When an answer's rows count as those of a gold query."""

from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time
from decimal import Decimal

Rows = Sequence[Sequence[object]]
Column = tuple[Hashable, ...]


def matches(answer: Rows, gold: Rows, *, prefix: bool = False) -> bool:
    """Extra columns are allowed, and the order of rows counts only for a prefix."""
    answer = answer[: len(gold)] if prefix and gold else answer
    if len(answer) != len(gold):
        return False
    return _can_pick(_columns(answer), _columns(gold), [], prefix)


def _can_pick(offered: list[Column], wanted: list[Column], picked: list[Column], in_order: bool) -> bool:
    """Pick a column for each wanted one in turn, and give up on a choice as soon as the rows differ."""
    ours, theirs = (list(zip(*columns, strict=True)) for columns in (picked, wanted[: len(picked)]))
    if ours != theirs and (in_order or Counter(ours) != Counter(theirs)):
        return False
    return len(picked) == len(wanted) or any(
        _can_pick(offered, wanted, [*picked, column], in_order) for column in dict.fromkeys(offered)
    )


def _columns(rows: Rows) -> list[Column]:
    return [tuple(map(_comparable, column)) for column in zip(*rows, strict=True)]


def _comparable(value: object) -> Hashable:
    """Numbers to two places, a date as its midnight, and a month as its first day."""
    if isinstance(value, str) and value[4:5] == "-":
        with suppress(ValueError):
            value = datetime.fromisoformat(f"{value}-01" if len(value) == 7 else value)
    match value:
        case int() | float() | Decimal():
            return f"{float(value) + 0:.2f}"
        case datetime():
            return value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
        case date():
            return datetime.combine(value, time())
    return None if value is None else str(value)
