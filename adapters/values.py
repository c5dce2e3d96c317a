"""A stored value as JSON, or as text for people."""

import json
import math
import re
from dataclasses import replace
from datetime import date, datetime, time
from decimal import Decimal

from agent.answer import Result, rounded

Json = None | bool | int | float | str | list["Json"] | dict[str, "Json"]

# Controls, halves of surrogate pairs, and the marks that reverse the text around them.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_PERIODS = {"year": ("{0}", 12), "quarter": ("{0} Q{2}", 3), "month": ("{0}-{1}", 1)}
_FIRST_OF_MONTH = re.compile(r"(\d{4})-(\d\d)-01(?: 00:00:00\S*)?")


def as_json(value: object) -> Json:
    """Exact, and valid JSON whatever the type."""
    match value:
        case float() if not math.isfinite(value):
            return str(Decimal(value))
        case None | bool() | int() | float() | str():
            return value
        case Decimal():
            return format(value, "f")
        case date() | time():
            return value.isoformat()
        case bytes():
            return "\\x" + value.hex()
        case list() | tuple():
            return [as_json(item) for item in value]
        case dict():
            return {str(key): as_json(item) for key, item in value.items()}
    return str(value)


def as_cell(value: object) -> str:
    """One printable line."""
    match value:
        case None:
            return "NULL"
        case float() if math.isfinite(value) and value and not 1e-15 < abs(value) < 1e15:
            return repr(value)
        case float() | Decimal():
            return as_figure(value)
        case datetime():
            return value.isoformat(" ", "seconds")
    plain = as_json(value)
    text = plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)
    return printable(" ".join(text.split()))


def is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def printable(text: str) -> str:
    """Text that can be encoded, and that no terminal takes for an order."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n").replace("\t", " "))


def as_figure(number: int | float | Decimal, *, grouped: bool = False) -> str:
    exact = Decimal(str(number))
    shown = rounded(exact)
    return "≈" * (exact.is_finite() and shown != exact) + format(shown, ",f" if grouped else "f")


def with_period_names(result: Result) -> Result:
    """In a column named `year`, `quarter` or `month`, a period's first day stands for all of it."""
    if _PERIODS.keys().isdisjoint(map(str.lower, result.columns)):
        return result
    columns = map(_period_names, result.columns, zip(*result.rows, strict=True))
    return replace(result, rows=tuple(zip(*columns, strict=True)))


def _period_names(name: str, values: tuple[object, ...]) -> tuple[object, ...]:
    spelling, months = _PERIODS.get(name.lower(), ("", 1))
    firsts = [first for value in values if (first := _FIRST_OF_MONTH.fullmatch(str(value)))]
    if not spelling or len(firsts) < len(values) or any((int(first[2]) - 1) % months for first in firsts):
        return values
    return tuple(spelling.format(*first.groups(), int(first[2]) // 3 + 1) for first in firsts)
