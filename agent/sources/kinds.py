"""What a column really holds, where its declared type doesn't say."""

import re
from collections.abc import Collection
from typing import Any

from agent.sources.catalog import Clock, Column, Dialect, Kind
from agent.sources.names import vocabulary, words

_TEXT_CLOCKS = {
    Clock.DATE: re.compile(r"\d{4}-[01]\d-[0-3]\d"),
    Clock.NAIVE: re.compile(r"\d{4}-[01]\d-[0-3]\d \d\d:\d\d:\d\d(\.\d+)?"),
    Clock.AWARE: re.compile(r"\d{4}-[01]\d-[0-3]\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)? ?(Z|[+-]\d\d:\d\d)?)?"),
}
_EPOCHS = {Clock.EPOCH_S: (3e8, 4.2e9), Clock.EPOCH_MS: (3e11, 4.2e12)}  # 1979 to 2103
_TIME_WORDS = vocabulary(
    "at on date time timestamp datetime ts epoch created updated modified deleted expires expiry "
    "since until login seen ctime mtime"
)
_TIME_AFFIX = re.compile(r"^ts|(at|edon|time|date|ts|stamp|seen|login|before|after|since|until|ed)$")
_NOT_TIME_ENDINGS = vocabulary("id by count total bytes size ns us duration elapsed spent")
_FLAG_WORDS = vocabulary("is has can was should allow allows")


def may_be_disguised(column: Column, dialect: Dialect) -> bool:
    """Whether a sample could show this column to be of another kind than it is declared."""
    if column.kind == Kind.INTEGER and _is_named_as_time(column):  # or, as `archived` is, a flag
        return True
    if dialect == "mysql":  # its booleans are small integers
        return column.kind == Kind.BOOLEAN or (column.kind == Kind.INTEGER and _is_named_as_flag(column))
    if dialect != "sqlite":
        return False
    if column.kind in (Kind.INTEGER, Kind.NUMBER):
        return _is_named_as_time(column) or _is_named_as_flag(column)
    return column.kind != Kind.OTHER or not column.type


def sampled_kind(column: Column, values: Collection[Any], dialect: Dialect) -> tuple[Kind, Clock | None]:
    """`values` are distinct and not NULL."""
    types = set(map(type, values))
    numeric = bool(values) and types <= {int, float}
    if numeric and (column.kind == Kind.TIME or _is_named_as_time(column)):
        moments = [value for value in values if value > 0]  # 0 and -1 stand for "never"
        for clock, (first, last) in _EPOCHS.items():
            if moments and first <= min(moments) and max(moments) <= last:
                return Kind.TIME, clock
    if dialect == "mysql" and (column.kind == Kind.BOOLEAN or (numeric and _is_named_as_flag(column))):
        return (Kind.BOOLEAN if set(values) <= {0, 1} else Kind.INTEGER), None
    if dialect != "sqlite":
        return column.kind, column.clock
    if numeric:
        if set(values) <= {0, 1} and (column.kind == Kind.BOOLEAN or _is_named_as_flag(column)):
            return Kind.BOOLEAN, None
        if column.kind in (Kind.INTEGER, Kind.NUMBER):
            return column.kind, None
        return (Kind.INTEGER if types == {int} else Kind.NUMBER), None
    if types == {str}:
        return _kind_of_text(column, [value for value in values if value])
    if not values and column.kind == Kind.TEXT and words(column.name)[-1:] == ("at",):
        return Kind.TIME, Clock.AWARE
    if not values and column.kind == Kind.INTEGER and _is_named_as_flag(column):
        return Kind.BOOLEAN, None
    return (Kind.OTHER, None) if values and column.kind == Kind.TIME else (column.kind, column.clock)


def _kind_of_text(column: Column, texts: list[str]) -> tuple[Kind, Clock | None]:
    if not texts:
        return column.kind, column.clock
    for clock, pattern in _TEXT_CLOCKS.items():
        if all(map(pattern.fullmatch, texts)):
            return Kind.TIME, clock
    return Kind.TEXT, None


def _is_named_as_time(column: Column) -> bool:
    name = words(column.name)
    run_together = len(name) == 1 and _TIME_AFFIX.search(name[0])
    return bool(run_together) or (not _TIME_WORDS.isdisjoint(name) and name[-1] not in _NOT_TIME_ENDINGS)


def _is_named_as_flag(column: Column) -> bool:
    name = words(column.name)
    return len(name) > 1 and (name[0] in _FLAG_WORDS or name[-1] == "flag")
