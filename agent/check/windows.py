"""Does the query keep the rows of the window that was asked for, and no others?

SQL has countless ways to say "last week", so the database is asked: the query's own conditions are
evaluated at moments just inside and just outside the window.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import pairwise

from sqlglot import exp

from agent.errors import QueryError, RefusedError
from agent.plan.parsed import COMPARISONS, Parsed, parameter, unmark
from agent.read.cues import Cue
from agent.read.reading import Reading, opening
from agent.read.senses import Meaning
from agent.read.times import floor, shift
from agent.read.window import Window
from agent.run.clocks import moment_literal
from agent.run.database import Database
from agent.run.parameters import bind
from agent.sources.catalog import Clock, Column, Kind
from agent.word.periods import period_text

_SECOND = timedelta(seconds=1)
_TYPES: dict[str, dict[Clock | None, str]] = {
    "postgres": {Clock.DATE: "date", Clock.NAIVE: "timestamp", Clock.AWARE: "timestamptz"},
    "mysql": {Clock.DATE: "date", Clock.NAIVE: "datetime", Clock.AWARE: "datetime"},
}


async def faults(parsed: Parsed, reading: Reading, database: Database) -> list[str]:
    asked = [span.window for span in opening(reading).gist if span.window]
    evaluated = Parsed(
        bind(unmark(parsed.text), reading.windows, parsed.catalog, database.zones, reading.now),
        parsed.catalog,
    )
    filters, opaque = _time_filters(evaluated)
    if not asked:
        limiting = [column for column, tests in filters if any(test.find(exp.Literal) for test in tests)]
        timely = (
            reading.windows
            or reading.unknown
            or reading.has(Cue.LATEST, Cue.NEW)
            or any(s.number for s in reading.gist)
        )
        return (
            [f"It limits {limiting[0].name} to a period that was not asked for."]
            if limiting and not timely
            else []
        )
    found = []
    for window in asked:
        if opaque or (not filters and _is_typed_in(window, parsed)):
            continue
        columns = [c for c, tests in filters if await _keeps(window, c, tests, evaluated, database)]
        if not columns:
            fault = "It covers another period than" if filters else "It leaves out"
            period = period_text(window, reading.now)
            meaning = f", which is {period}" * (period.lower() != window.phrase.lower())
            found.append(f'{fault} "{window.phrase}"{meaning}.')
        elif len(asked) == 1:
            found += _wrong_column(columns, reading, parsed)
    return found


def _wrong_column(columns: list[Column], reading: Reading, parsed: Parsed) -> Iterator[str]:
    """What "shipped yesterday" goes by when it shipped."""
    gist = reading.gist
    for span, following in pairwise(gist):
        events = [sense.column for sense in span.best() if sense.meaning is Meaning.EVENT and sense.column]
        events = [event for event in events if parsed.catalog.tables[event.table] in parsed.tables]
        if following.window and events and not span.cue and not set(events) & set(columns):
            yield f'It takes the period by {columns[0].name}, but "{span.text}" is {events[0].name}.'


def _is_typed_in(window: Window, parsed: Parsed) -> bool:
    """A year may be held as a plain number, or a day of the week as text."""
    literals = {literal.name.strip("%").lower() for literal in parsed.tree.find_all(exp.Literal)}
    literals |= {column.name.lower() for column in parsed.tree.find_all(exp.Column)}
    words = window.phrase.lower().replace(",", " ").split()
    years = [word for word in words if word.isdigit() and len(word) == 4]
    return all(any(year in text for text in literals) for year in years) if years else words[-1] in literals


def _time_filters(parsed: Parsed) -> tuple[list[tuple[Column, list[exp.Expr]]], bool]:
    """The conditions on each time column that must hold together; and whether some can't be evaluated."""
    together: dict[tuple[int, str, Column], list[exp.Expr]] = defaultdict(list)
    opaque = False
    for test in parsed.tree.find_all(*COMPARISONS):
        references = list(test.find_all(exp.Column))
        origins = {parsed.origin(reference) for reference in references}
        times = [origin for origin in origins if origin and origin[1].kind is Kind.TIME]
        if not times or (test.find(exp.Select) and parsed.columns(test.this)[:1] != [times[0][1]]):
            continue
        if len(origins) > 1 or test.find(exp.Select):
            opaque |= None in origins or bool(test.find(exp.Select))
            continue
        whole: exp.Expr = test.parent if isinstance(test.parent, exp.Not) else test
        group = whole
        while isinstance(group.parent, exp.And | exp.Paren):
            group = group.parent
        together[(id(group), *times[0])].append(whole)
    return [(column, tests) for (_, _, column), tests in together.items()], opaque


def _probes(window: Window, column: Column, now: datetime) -> tuple[list[datetime], list[datetime]]:
    """Moments that must be kept, and moments that must not. "The last 7 days" may start at a midnight."""
    start, end = window.start, window.end
    slack = _slack(window, now)
    step = timedelta(days=1) if column.clock is Clock.DATE else _SECOND
    runs_to_now = bool(start and start < now and (not end or now <= end))
    last = (now if runs_to_now or not end else end) - slack - step
    if not start:
        return [last, shift(last, "year", -2)], [(end or now) + slack]
    # A year earlier too, since a test of the month alone would keep that.
    outside = [start - slack - step, shift(start, "year", -1) - step * 2]
    return [start + slack, max(start + slack, last)], outside + (
        [end + slack] if end and not runs_to_now else []
    )


def _slack(window: Window, now: datetime) -> timedelta:
    """A rolling window may be rounded to the unit that it is given in."""
    if all(bound in (None, now) or bound == floor(bound, "hour") for bound in (window.start, window.end)):
        return timedelta()
    if max(abs(now - (bound or now)) for bound in (window.start, window.end)) < timedelta(days=1.5):
        return timedelta(minutes=2)
    units = {"week|wk|fortnight": 7, "month|quarter|year": 31}
    days = max((days for unit, days in units.items() if re.search(unit, window.phrase, re.I)), default=1)
    return timedelta(days=days if re.search(r"\d|s$", window.phrase) else 1, minutes=2)


async def _keeps(
    window: Window, column: Column, tests: list[exp.Expr], parsed: Parsed, database: Database
) -> bool:
    inside, outside = _probes(window, column, database.now)
    dialect = parsed.catalog.dialect

    def verdict_at(moment: datetime) -> str:
        moment = floor(moment, "day") if column.clock is Clock.DATE else moment
        value = moment_literal(moment, column.clock, dialect, database.zones)
        if type_name := _TYPES.get(dialect, {}).get(column.clock):
            value = f"CAST({value} AS {type_name})"

        def substitute(node: exp.Expr) -> exp.Expr:
            is_time = isinstance(node, exp.Column) or (
                isinstance(node, exp.Min | exp.Max) and not parameter(node)
            )
            return exp.Var(this=value) if is_time else node

        condition = " AND ".join(f"({test.transform(substitute).sql(dialect)})" for test in tests)
        return f"CASE WHEN {condition} THEN 1 ELSE 0 END"

    try:
        result = await database.run("SELECT " + ", ".join(map(verdict_at, inside + outside)))
    except (QueryError, RefusedError):
        return False
    return list(result.rows[0]) == [1] * len(inside) + [0] * len(outside)
