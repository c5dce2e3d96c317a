"""CONVERT_TZ between named zones, as arithmetic.

A server knows zones by name only if someone has loaded its zone tables. Without them it gives NULL.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from itertools import pairwise
from zoneinfo import ZoneInfo

from agent.errors import QueryError, RefusedError
from agent.guard.statement import at, read_statement, split, walk
from agent.guard.tokens import Token, Type

MARK = "/* zone */"  # in each rewritten call
MAX_CALLS = 100

_EPOCH = datetime(1970, 1, 1)
_EPOCH_TO_SECONDS = 62_167_219_200  # TO_SECONDS('1970-01-01')
_WEEKS = range(0, 2_600_000_000, 7 * 86_400)  # until 2052


def with_zones_spelled_out(sql: str) -> str:
    if "convert_tz" not in sql.lower():
        return sql
    tokens = list(walk(read_statement(sql, "mysql")))
    calls = [
        (token, brackets)
        for token, brackets in pairwise(tokens)
        if token.word == "convert_tz" and brackets.is_parenthesised
    ]
    if len(calls) > MAX_CALLS:
        raise RefusedError(f"The query converts times more than {MAX_CALLS} times; simplify it.")
    for token, brackets in reversed(calls):
        if zones := _named_zones(brackets):
            moment = split(brackets.inner, ",")[0]
            if any(inner.word == "convert_tz" for inner in walk(moment)):
                raise QueryError("Write one CONVERT_TZ from the first zone to the last, not one in another.")
            sql = (
                sql[: token.start]
                + _shifted(sql[moment[0].start : moment[-1].end], *zones)
                + sql[brackets.end :]
            )
    return sql


def _named_zones(brackets: Token) -> tuple[str, str] | None:
    """Of a call with two strings for its zones, unless both are offsets, which every server knows."""
    moment, *zones = split(brackets.inner, ",")
    if not moment or len(zones) != 2 or any(len(z) != 1 or at(z, 0).type is not Type.STRING for z in zones):
        return None
    source, target = (zone[0].text for zone in zones)
    return None if source.startswith(("+", "-")) and target.startswith(("+", "-")) else (source, target)


def _shifted(moment: str, source: str, target: str) -> str:
    starts, shifts = _steps(source, target)
    shift = f"ELT(INTERVAL(TO_SECONDS({moment}), {starts}), {shifts})"
    # A call, as before: a bare bracket would make a call of whatever word precedes it.
    return f"TIMESTAMPADD({MARK} SECOND, CAST({shift} AS SIGNED), TIMESTAMP({moment}))"


@lru_cache(maxsize=64)
def _steps(source_name: str, target_name: str) -> tuple[str, str]:
    """The wall-clock times in the source zone from which a new shift applies, and those shifts."""
    source, target = _zone(source_name), _zone(target_name)

    def wall(second: int) -> datetime:
        return (_EPOCH + timedelta(seconds=second)).replace(tzinfo=source)

    def shift(second: int) -> int:
        there = wall(second).astimezone(target)
        return int((there.replace(tzinfo=source) - wall(second)).total_seconds())

    changes = {
        *_changes(lambda s: wall(s).utcoffset()),
        *_changes(lambda s: wall(s).astimezone(target).utcoffset()),
    }
    starts = [0, *(_EPOCH_TO_SECONDS + second for second in sorted(changes))]
    return ", ".join(map(str, starts)), ", ".join(str(shift(second)) for second in (0, *sorted(changes)))


def _changes(offset: Callable[[int], object]) -> Iterator[int]:
    """Each second at which the offset becomes another."""
    for low, high in pairwise(_WEEKS):
        before = offset(low)
        if before != offset(high):
            yield low + bisect_left(range(low, high), True, key=lambda s: offset(s) != before)


def _zone(name: str) -> tzinfo:
    try:
        if name.startswith(("+", "-")):
            return datetime.strptime(name, "%z").tzinfo or UTC
        return ZoneInfo("UTC" if name.upper() == "UTC" else name)
    except (KeyError, ValueError, OSError):
        raise QueryError("CONVERT_TZ needs zones such as 'Europe/Berlin' or '+01:00'.") from None
