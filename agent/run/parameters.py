"""Put a window's bounds into a query."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlglot import exp

from agent.errors import QueryError
from agent.plan.parsed import COMPARISONS, PARAMETER, Parsed, extent, parameter, parse, splice
from agent.read.times import floor
from agent.read.window import Window
from agent.run.clocks import Zones, moment_literal, placeholder
from agent.sources.catalog import Catalog, Clock


def bind(sql: str, windows: Sequence[Window], catalog: Catalog, zones: Zones, now: datetime) -> str:
    """Each bound is written as the column beside it stores its times."""
    if not PARAMETER.search(sql):
        return sql
    parsed, edits = parse(sql, catalog), {}
    for node in parsed.tree.find_all(exp.Literal):
        if name := parameter(node):
            clock, column = _compared_with(node, parsed)
            moment = _moment(name[1], int(name[2] or 1), windows, clock, now)
            edits[extent(node)] = moment_literal(moment, clock, catalog.dialect, zones)
            if column and clock is Clock.AWARE and catalog.dialect == "sqlite":
                start, end = extent(column)
                edits[start, end] = f"datetime({parsed.text[start:end]})"
    return splice(parsed.text, edits)


def _moment(
    side: str, number: int, windows: Sequence[Window], clock: Clock | None, now: datetime
) -> datetime:
    if side == "now":
        return now + timedelta(seconds=1)
    window = windows[number - 1] if 0 < number <= len(windows) else Window(start=None, end=None)
    moment = window.start if side == "start" else window.end
    if moment is None:
        raise QueryError(f"The query uses :{placeholder(side, number - 1)}, but no period gives it a value.")
    return floor(moment, "day") if window.ahead and side == "start" and clock is Clock.DATE else moment


def _compared_with(bound: exp.Expr, parsed: Parsed) -> tuple[Clock | None, exp.Column | None]:
    test = bound.parent
    if not isinstance(test, COMPARISONS):
        return None, None
    other = (test.expression if test.this is bound else test.this).unnest()
    if isinstance(other, exp.Date) or (isinstance(other, exp.Cast) and other.is_type("date")):
        return Clock.DATE, None
    stored = parsed.column(other.this if isinstance(other, exp.Min | exp.Max | exp.Coalesce) else other)
    return stored.clock if stored else None, other if isinstance(other, exp.Column) else None
