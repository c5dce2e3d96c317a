"""Where a figure's change sits: code sets it against the period before, column by column."""

from dataclasses import dataclass, replace
from decimal import Decimal

from agent.answer import Answer, Result, Route, Status
from agent.check.values import not_stored
from agent.errors import QueryError, RefusedError
from agent.explore.why import Why, readings_of, with_period_before
from agent.plan.direct.candidates import Candidate, candidates
from agent.plan.direct.compile import compile_query
from agent.plan.direct.query import Aggregate, Defined, During, Field, Query
from agent.plan.parsed import parse
from agent.plan.plan import Plan
from agent.read import conventions
from agent.read.reading import read
from agent.read.times import floor
from agent.read.window import Window
from agent.run.database import Database
from agent.sources.catalog import Clock, Column, Kind
from agent.word.periods import period_text
from agent.word.reading import outline
from agent.word.values import in_words

MOST_COLUMNS = 8
MOST_VALUES = 200
_SHOWN = (3, 1, 1)  # contributors, from the most telling column on
_STANDS_OUT = Decimal("0.15")  # its share of the change, less its share of the figure
_ROUNDING = Decimal("0.01")
_PERIODS = ("yesterday", "last week", "last month")


@dataclass(frozen=True)
class Part:
    name: str
    before: Decimal
    after: Decimal

    @property
    def change(self) -> Decimal:
        return self.after - self.before


@dataclass(frozen=True)
class Breakdown:
    sql: str
    parts: list[Part]  # those that moved as the whole did, the largest move first
    excess: Decimal  # how much more of the change the first holds than its size would explain


async def explain_change(text: str, databases: list[Database]) -> Answer | None:
    """None unless the question has exactly one reading, as one figure over one period."""
    whys = readings_of(text)
    found = [(why, one, db) for why in whys for db in databases for one in _figures(why.metric, db)]
    if len(found) == 1:
        return await _explain(*found[0])
    if not found and any(_figures(f"{why.metric} yesterday", db) for why in whys for db in databases):
        choices = tuple(f"{text.rstrip('?!. ')} {period}?" for period in _PERIODS)
        return Answer(Status.CLARIFY, "Over which period?", choices=choices)
    return None


def _figures(metric: str, database: Database) -> list[Candidate]:
    for question in (metric, f"how many {metric}"):
        found = candidates(read(question, database.lexicon, database.now))
        if found and all(map(_is_one_figure, found)):
            return found
    return []


def _is_one_figure(candidate: Candidate) -> bool:
    query = candidate.query
    return (
        len(query.select) == 1
        and not (query.group or query.having or query.limit or query.cases or query.share)
        and isinstance(query.select[0], Aggregate | Defined)
        and len(candidate.windows) == sum(isinstance(test, During) for test in query.where) == 1
    )


async def _explain(why: Why, candidate: Candidate, database: Database) -> Answer | None:
    query, now = candidate.query, database.now
    during = next(test for test in query.where if isinstance(test, During))
    until = floor(now, "day") if during.field.column.clock is Clock.DATE else now  # dates hold no hours
    if not (windows := with_period_before(candidate.windows[0], until)):
        return None
    alone = compile_query(query, database.catalog, database.zones)
    if missing := await not_stored(parse(alone, database.catalog), database):
        return Answer(Status.DECLINED, " ".join(missing), Route.DIRECT)
    both = replace(
        query,
        where=tuple(test for test in query.where if test != during),
        cases=(("earlier", replace(during, window=1)), ("later", during)),
    )
    sql = _sql(both, windows, database)
    [figures] = (await database.run(sql)).rows
    measure = query.select[0]
    adds_up = not isinstance(measure, Aggregate) or (
        measure.function in ("count", "sum") and not measure.distinct
    )
    if not all(isinstance(f, int | float | Decimal) or (f is None and adds_up) for f in figures):
        return None
    whole = Part("all", *map(_number, figures))
    fields = _categories(query, database) if adds_up and whole.change else []
    tried = [await _break_down(both, field, whole, windows, database) for field in fields]
    breakdowns = sorted(filter(None, tried), key=lambda breakdown: -breakdown.excess)[: len(_SHOWN)]
    parts = [part for one, count in zip(breakdowns, _SHOWN, strict=False) for part in one.parts[:count]]
    rows = tuple((part.name, part.before, part.after, part.change) for part in (whole, *parts))
    later, earlier = (period_text(window, now) for window in windows)
    return Answer(
        Status.ANSWERED,
        f"{_movement(whole, why.direction, earlier, later)} {_whereabouts(whole, breakdowns)}".strip(),
        Route.DIRECT,
        f"{outline(alone, database.catalog)}, {later} against {earlier}, {now.tzinfo}",
        ";\n".join([sql, *(breakdown.sql for breakdown in breakdowns)]),
        Result(("where", "before", "after", "change"), rows),
    )


def _categories(query: Query, database: Database) -> list[Field]:
    """The table's own, and then those of the rows that it refers to."""
    tables, paths = database.catalog.tables, database.lexicon.paths
    fields = [Field(column) for column in tables[query.table].columns]
    fields += [Field(c, (join,)) for join in paths.parents[query.table] for c in tables[join.parent].columns]
    return [
        field
        for field in fields
        if _is_category(field.column) and not paths.reference(field.column.table, field.column.name)
    ][:MOST_COLUMNS]


def _is_category(column: Column) -> bool:
    is_flag = column.kind is Kind.BOOLEAN or conventions.is_whole_flag(column)
    is_label = column.kind is Kind.TEXT and column.repeats and len(column.values) <= MOST_VALUES
    return is_flag or is_label or bool(conventions.coded_values(column))


async def _break_down(
    both: Query, field: Field, whole: Part, windows: tuple[Window, ...], database: Database
) -> Breakdown | None:
    """None unless there are several parts, and they add up to the whole."""
    sql = _sql(replace(both, group=(field,)), windows, database)
    sql = sql.replace("SELECT ", f"SELECT {sql.rpartition(' GROUP BY ')[2]}, ", 1)
    try:
        result = await database.run(sql, MOST_VALUES)
    except (QueryError, RefusedError):
        return None
    column = field.column
    name = f"{column.table}." * bool(field.path) + column.name
    labels = {str(code): label for label, code in conventions.coded_values(column).items()}
    parts = [
        Part(
            f"no {name}" if value is None else f"{name} = {labels.get(str(value)) or in_words(value)[:60]}",
            *map(_number, figures),
        )
        for value, *figures in result.rows
    ]
    gaps = (sum(p.before for p in parts) - whole.before, sum(p.after for p in parts) - whole.after)
    if result.truncated or len(parts) < 2 or max(map(abs, gaps)) > _ROUNDING * len(parts):
        return None
    moved = sorted((p for p in parts if p.change / whole.change > 0), key=lambda p: (-abs(p.change), p.name))
    if not moved:
        return None
    size = moved[0].before / whole.before if whole.before else Decimal(1) / len(parts)
    return Breakdown(sql, moved, moved[0].change / whole.change - size)


def _sql(query: Query, windows: tuple[Window, ...], database: Database) -> str:
    sql = compile_query(query, database.catalog, database.zones)
    return database.bind(Plan(source=database.source.name, sql=sql, windows=windows))


def _number(cell: object) -> Decimal:
    """SQL's sum of nothing is NULL."""
    return Decimal(str(round(cell, 6) if isinstance(cell, float) else cell or 0))


def _movement(whole: Part, supposed: int, earlier: str, later: str) -> str:
    if not whole.change:
        return f"It did not change: {in_words(whole.after)} in both periods."
    verb = "rose" if whole.change > 0 else "fell"
    denial = f"did not {'rise' if supposed > 0 else 'fall'}: it " * (supposed * whole.change < 0)
    return (
        f"It {denial}{verb} from {in_words(whole.before)} ({earlier}) to {in_words(whole.after)} ({later})."
    )


def _whereabouts(whole: Part, breakdowns: list[Breakdown]) -> str:
    if not breakdowns:
        return "I can't tell where that change sits." * bool(whole.change)
    if breakdowns[0].excess < _STANDS_OUT:
        return "No group stands out: the largest ones moved about in step with the whole."
    part = breakdowns[0].parts[0]
    return (
        f"What stands out is {part.name}, from {in_words(part.before)} to {in_words(part.after)}."
        " That is where the change sits, not its cause."
    )
