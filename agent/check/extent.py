"""Does the data reach the period that was asked about? If not, a zero or a fall says nothing of it."""

from datetime import date, timedelta

from agent.answer import Result
from agent.cache.store import Cache
from agent.errors import QueryError, RefusedError
from agent.plan.parsed import parse
from agent.plan.plan import Plan
from agent.plan.spelling import quote, table_name
from agent.read.window import Window
from agent.run.clocks import bucket
from agent.run.database import Database
from agent.sources.catalog import Column
from agent.word.periods import day_text

_STALE = timedelta(days=7)


async def stale_note(plan: Plan, result: Result, database: Database, cache: Cache | None) -> str | None:
    """For an answer that found nothing, since nothing has been added for a while."""
    starts = [window.start.date() for window in plan.windows if window.start]
    if not starts or any(cell for row in result.rows for cell in row):
        return None
    if len(columns := parse(plan.sql, database.catalog).timed_columns) != 1:
        return None
    last = await _day("max", columns[0], database, cache)
    is_stale = last and last < min(*starts, database.now.date() - _STALE)
    return f"the latest {columns[0].name} is {_text(last)}" if last and is_stale else None


async def gap_in(window: Window, side: str, share: float, column: Column, database: Database) -> str | None:
    """A sentence, if this share of the period, or more, lies past the data's `min` or `max`."""
    assert window.start and window.end
    start, end = window.start.date(), window.end.date()
    if not (edge := await _day(side, column, database)):
        return None
    missing = (end - edge).days - 1 if side == "max" else (edge - start).days
    if missing < max(1, share * (end - start).days):
        return None
    return f"There are no rows {'after' if side == 'max' else 'before'} {_text(edge)}."


async def _day(function: str, column: Column, database: Database, cache: Cache | None = None) -> date | None:
    if database.catalog.tables[column.table].is_large:
        return None
    dialect = database.catalog.dialect
    day = bucket(f"{function}({quote(column.name, dialect)})", column, "day", dialect, database.zones)
    table = table_name(database.catalog.tables[column.table], dialect)
    plan = Plan(source=database.source.name, sql=f"SELECT {day} FROM {table}")
    try:
        fetched = await (database.fetch(plan, cache, fresh=False) if cache else database.fetch_fresh(plan))
        return date.fromisoformat(str(fetched.result.rows[0][0]))
    except (QueryError, RefusedError, ValueError):  # too slow, no rows, or infinity
        return None


def _text(day: date) -> str:
    return f"{day_text(day)} {day.year}"
