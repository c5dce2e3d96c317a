"""Where a figure's change sits: code sets it against the period before, column by column."""

from dataclasses import dataclass, replace
from decimal import Decimal
from math import sqrt
from statistics import NormalDist

from agent.answer import Answer, Result, Route, Status
from agent.check.extent import gap_in
from agent.check.review import objection_to_direct
from agent.errors import QueryError, RefusedError
from agent.explore.groups import MOST_VALUES, Grouping, groupings
from agent.explore.why import Why, readings_of, with_period_before
from agent.plan.direct.candidates import Candidate, candidates
from agent.plan.direct.compile import compile_query
from agent.plan.direct.query import Aggregate, Defined, During, Query
from agent.plan.plan import Plan
from agent.read.times import floor
from agent.read.window import Window
from agent.run.database import Database
from agent.sources.catalog import Clock, Column
from agent.word.periods import period_text, zone_text
from agent.word.reading import outline
from agent.word.values import in_words

_SHOWN = (3, 1, 1)  # contributors, from the most telling column on
_STANDS_OUT = Decimal("0.15")  # its share of the change, less its share of the figure
_NEARLY_ALL = Decimal("0.9")  # of the figure: to name such a group says nothing
_BY_CHANCE = 0.05  # how often rows that fall at random may pass for a finding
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
    stands_out: bool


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
        found = candidates(database.read(question))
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
    plan = Plan(source=database.source.name, sql=alone, request=why.metric, windows=windows[:1])
    if objection := await objection_to_direct(plan, database):
        return objection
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
    gap = await _gap(whole, windows, during.field.column, database) if adds_up else None
    is_worth_it = adds_up and whole.change and not gap
    ways = groupings(database.catalog.tables[query.table], database.lexicon) if is_worth_it else []
    tried = [await _break_down(both, way, whole, windows, database) for way in ways]
    ranked = sorted(filter(None, tried), key=lambda breakdown: (not breakdown.stands_out, -breakdown.excess))
    breakdowns = ranked[: len(_SHOWN) if ranked and ranked[0].stands_out else 1]
    whereabouts = gap or _whereabouts(whole, breakdowns, is_small=_counts(query) and _is_small(whole))
    parts = [part for one, count in zip(breakdowns, _SHOWN, strict=False) for part in one.parts[:count]]
    rows = tuple((part.name, part.before, part.after, part.change) for part in (whole, *parts))
    later, earlier = (period_text(window, now) for window in windows)
    return Answer(
        Status.ANSWERED,
        f"{_movement(whole, why.direction, earlier, later)} {whereabouts}".strip(),
        Route.DIRECT,
        f"{outline(alone, database.catalog)}, {later} against {earlier} ({zone_text(now)})",
        ";\n".join([sql, *(breakdown.sql for breakdown in breakdowns)]),
        Result(("where", "before", "after", "change"), rows),
    )


async def _gap(whole: Part, windows: tuple[Window, ...], column: Column, database: Database) -> str | None:
    """Where the data ends or begins, if that accounts for half of the change."""
    largest = max(abs(whole.before), abs(whole.after))
    if largest and not whole.change:
        return None
    share = float(abs(whole.change) / largest) / 2 if largest else 1
    window, side = (windows[1], "min") if whole.change > 0 else (windows[0], "max")
    return await gap_in(window, side, share, column, database)


async def _break_down(
    both: Query, grouping: Grouping, whole: Part, windows: tuple[Window, ...], database: Database
) -> Breakdown | None:
    """None unless there are several parts, and they add up to the whole."""
    sql = _sql(replace(both, group=grouping.fields), windows, database)
    sql = sql.replace("SELECT ", f"SELECT {sql.rpartition(' GROUP BY ')[2]}, ", 1)
    try:
        result = await database.run(sql, MOST_VALUES)
    except (QueryError, RefusedError):
        return None
    parts = [Part(grouping.name_of(row), *map(_number, row[-2:])) for row in result.rows]
    gaps = (sum(p.before for p in parts) - whole.before, sum(p.after for p in parts) - whole.after)
    if result.truncated or len(parts) < 2 or max(map(abs, gaps)) > _ROUNDING * len(parts):
        return None
    moved = sorted((p for p in parts if p.change / whole.change > 0), key=lambda p: (-abs(p.change), p.name))
    if not moved:
        return None
    size = moved[0].before / whole.before if whole.before else Decimal(1) / len(parts)
    excess = moved[0].change / whole.change - size
    by_chance = _counts(both) and _may_be_chance(moved[0], whole, len(parts))
    is_a_part = abs(moved[0].before + moved[0].after) <= _NEARLY_ALL * abs(whole.before + whole.after)
    return Breakdown(sql, moved, excess, excess >= _STANDS_OUT and is_a_part and not by_chance)


def _counts(query: Query) -> bool:
    measure = query.select[0]
    return isinstance(measure, Aggregate) and measure.function == "count"


def _is_small(count: Part) -> bool:
    """Whether the rows could have fallen so unevenly on two like periods by chance."""
    return float(abs(count.change)) < _deviations(2) * sqrt(count.before + count.after)


def _may_be_chance(part: Part, whole: Part, groups: int) -> bool:
    """A z-test of two proportions. Among many groups, one always looks odd."""
    rows, own = float(whole.before + whole.after), float(part.before + part.after)
    later = float(whole.after) / rows
    spread = sqrt(own * later * (1 - later) * (1 - own / rows))
    return abs(float(part.after) - own * later) < _deviations(groups) * spread if spread else _is_small(whole)


def _deviations(tries: int) -> float:
    return NormalDist().inv_cdf(1 - _BY_CHANCE / tries)


def _sql(query: Query, windows: tuple[Window, ...], database: Database) -> str:
    sql = compile_query(query, database.catalog, database.zones)
    return database.bind(Plan(source=database.source.name, sql=sql, windows=windows))


def _number(cell: object) -> Decimal:
    """SQL's sum of nothing is NULL."""
    return Decimal(str(round(cell, 9) if isinstance(cell, float) else cell or 0))


def _movement(whole: Part, supposed: int, earlier: str, later: str) -> str:
    if not whole.change:
        return f"It did not change: {in_words(whole.after)} in both periods."
    verb = "rose" if whole.change > 0 else "fell"
    denial = f"did not {'rise' if supposed > 0 else 'fall'}: it " * (supposed * whole.change < 0)
    return (
        f"It {denial}{verb} from {in_words(whole.before)} ({earlier}) to {in_words(whole.after)} ({later})."
    )


def _whereabouts(whole: Part, breakdowns: list[Breakdown], *, is_small: bool) -> str:
    if not whole.change:
        return ""
    size = "A change this small may be chance. " * is_small
    if not breakdowns:
        return f"{size}I can't tell where it sits."
    if not breakdowns[0].stands_out:
        return f"{size}No group stands out: the change is spread across them."
    part = breakdowns[0].parts[0]
    return (
        f"What stands out is {part.name}, from {in_words(part.before)} to {in_words(part.after)}."
        " That is where the change sits, not its cause."
    )
