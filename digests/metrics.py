"""Running one metric over a period, and over those before it."""

import re
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from functools import lru_cache

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from adapters.values import is_number
from agent.answer import Answer, Result, Status
from agent.plan.plan import Plan
from agent.read.window import Window
from agent.word.answers import TIED
from digests.definition import Metric
from digests.figures import usual_if_far
from digests.periods import Period, Span

HISTORY_BUDGET_S = 20  # a slow metric loses its sparkline, rather than hold the digest up

Run = Callable[[Plan], Awaitable[Answer]]

_BOUND = re.compile(r"(?<![:\w]):(?:start|end)\b|\$__range\b")  # of SQL, or of PromQL


@dataclass(frozen=True)
class Measurement:
    metric: Metric
    error: str = ""
    result: Result = field(default_factory=Result)
    reading: str = ""
    tie: str = ""  # says so if a ranking's cut falls in one
    over_period: bool = True  # or else a present state
    aggregate: str = ""  # "count" or "sum", if the query's figure is one
    value: Decimal | None = None
    history: tuple[Decimal | None, ...] = ()  # the oldest first, and `value` last
    usual: Decimal | None = None  # set only if `value` is far from it
    is_partial: bool = False  # some earlier periods could not be read

    @property
    def is_number(self) -> bool:
        """Or the lack of one."""
        rows = self.result.rows
        single = len(self.result.columns) <= 1 and len(rows) <= 1
        return single and (not rows or rows[0][0] is None or is_number(rows[0][0]))


async def measure(metric: Metric, plan: Plan, run: Run, span: Span) -> Measurement:
    window = Window(start=span[0], end=span[1])
    over_period = bool(_BOUND.search(plan.sql))
    answer = await run(plan.model_copy(update={"windows": (window,) * over_period}))
    blank = Measurement(metric, reading=answer.reading or "", over_period=over_period)
    if answer.status is not Status.ANSWERED and not answer.result.rows:  # a tie is declined, but has its rows
        # SQLite gives NULL for this, where PostgreSQL raises.
        return blank if "division by zero" in answer.text else replace(blank, error=answer.text)
    found = replace(
        blank, result=answer.result, aggregate=_aggregate(plan.sql, answer.dialect), tie=_tie(answer)
    )
    if not found.is_number:
        return found
    cell = answer.result.rows[0][0] if answer.result.rows else None
    if cell is None:  # SQL's sum of nothing is NULL
        return replace(found, value=Decimal(0) if found.aggregate else None)
    number = Decimal(str(cell).removesuffix(".0"))
    return replace(found, value=number if number.is_finite() else None)


async def compare(
    latest: Measurement, plan: Plan, run: Run, period: Period, at: datetime, past: Mapping[datetime, Decimal]
) -> Measurement:
    """Earlier periods are read afresh. A present state can't be, so it is set against its `past`."""
    history, peers = period.history(at), period.peers(at)
    values = {_key(history[0]): latest.value}
    deadline = time.monotonic() + HISTORY_BUDGET_S
    for span in (*history, *peers):
        if _key(span) in values:
            continue
        if not latest.over_period:
            values[_key(span)] = past.get(span[0])
            continue
        earlier = await measure(latest.metric, plan, run, span) if time.monotonic() < deadline else None
        if earlier is None or earlier.error:
            latest = replace(latest, is_partial=True)
            break
        values[_key(span)] = earlier.value
    return replace(
        latest,
        history=tuple(values.get(_key(span)) for span in reversed(history)),
        usual=usual_if_far(latest.value, [values.get(_key(span)) for span in peers]),
    )


def _tie(answer: Answer) -> str:
    if answer.status is Status.DECLINED:
        return answer.text
    return f"{TIED.capitalize()}." * (TIED in (answer.reading or ""))


def _key(span: Span) -> tuple[float, float]:
    """Times in one zone compare by the wall clock, which repeats an hour each autumn."""
    return span[0].timestamp(), span[1].timestamp()


@lru_cache(maxsize=4096)
def _aggregate(sql: str, dialect: str | None) -> str:
    if dialect is None:  # a tool's query is not SQL
        return ""
    try:
        query = sqlglot.parse_one(_BOUND.sub("NULL", sql), dialect=dialect)
    except SqlglotError:
        return ""
    figure = query.selects[0] if isinstance(query, exp.Select) and query.selects else None
    while isinstance(figure, exp.Alias | exp.Paren | exp.Round | exp.Cast | exp.Filter) or (
        isinstance(figure, exp.Div | exp.Mul) and figure.expression.is_number
    ):
        figure = figure.this
    return figure.key if isinstance(figure, exp.Count | exp.Sum) else ""
