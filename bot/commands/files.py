"""An answer as a CSV file or a chart."""

import asyncio
import re
from dataclasses import dataclass
from datetime import UTC, datetime

from adapters.charts import MAX_POINTS, Chart, Span, chart_of
from adapters.drawing import draw_chart
from adapters.messages import File, Reply
from adapters.presenter import is_cut
from adapters.spreadsheet import as_csv
from agent.agent import Agent
from agent.answer import Answer, Route
from agent.errors import RefusedError, RowcallError
from agent.plan.plan import Plan
from agent.word.periods import is_unfinished
from bot.commands.cards import Card
from bot.commands.turn import Turn

CSV_ROWS = 10_000
_GROUPS = re.compile(r"\bgroup\s+by\b", re.IGNORECASE)
_ORDERS = re.compile(r"\border\s+by\b", re.IGNORECASE)
_PICKS = re.compile(r"\b(?:limit|having|fetch)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Files:
    agent: Agent

    async def csv(self, turn: Turn, card: Card) -> None:
        await self._send_csv(turn, await self._run(turn, card.shown_plan(), CSV_ROWS))

    async def chart(self, turn: Turn, card: Card) -> None:
        if not (chart := chart_for(await self._run(turn, card.shown_plan(), MAX_POINTS))):
            raise RefusedError("That makes no chart: it takes rows with a label or a date, and a number.")
        await self._send_chart(turn, chart)

    async def accompany(self, turn: Turn, answer: Answer) -> None:
        """A trend or a ranking comes with its chart, and a table that was cut with all its rows."""
        is_short_of_rows = is_cut(answer.result)
        if answer.result.truncated and answer.plan:
            answer = await self._run(turn, answer.plan, CSV_ROWS)
        if deserves_a_chart(answer) and (chart := chart_for(answer)):
            await self._send_chart(turn, chart)
        if is_short_of_rows:
            await self._send_csv(turn, answer)

    async def _run(self, turn: Turn, plan: Plan, max_rows: int) -> Answer:
        answer = await self.agent.run(plan, turn.rights, max_rows=max_rows)
        turn.sql, turn.outcome = answer.sql, answer.status
        if not answer.result.columns:
            raise RowcallError(answer.text)
        return answer

    async def _send_csv(self, turn: Turn, answer: Answer) -> None:
        title, result = _title(answer), answer.result
        name = "-".join(re.findall(r"\w+", title.lower()))[:50] or "rows"
        if result.truncated:
            name += f"-first-{len(result.rows)}-rows"
        await turn.send(Reply(file=File(f"{name}.csv", title, await asyncio.to_thread(as_csv, result))))
        if result.truncated:
            await turn.notify(
                f"The file holds only the first {len(result.rows):,} rows: narrow the question."
            )

    async def _send_chart(self, turn: Turn, chart: Chart) -> None:
        await turn.send(Reply(file=File("chart.png", chart.title, await draw_chart(chart))))


def chart_for(answer: Answer) -> Chart | None:
    if not answer.plan or len(answer.result.rows) < 2:
        return None
    picked = bool(_PICKS.search(answer.plan.sql))
    windows = answer.plan.windows
    is_open = any(is_unfinished(window, datetime.now(UTC)) for window in windows)
    note = "So far: the period is not over" * is_open  # or its last bar would read as a fall
    if answer.route is Route.TOOL:  # a moment with no sample is not a zero
        return chart_of(answer.result, _title(answer))
    return chart_of(answer.result, _title(answer), note, _span(answer.plan), picked=picked)


def deserves_a_chart(answer: Answer) -> bool:
    """Figures by period or by group, or in order of size; not any list that happens to hold a number."""
    if not answer.plan or not (chart := chart_for(answer)) or len(chart.labels) < 3:
        return False
    if answer.route is Route.TOOL:
        return chart.over_time
    values = [value or 0 for value in chart.series[0].values]
    is_ranking = (
        _ORDERS.search(answer.plan.sql) and values == sorted(values, reverse=True) and values[0] != values[-1]
    )
    return bool(is_ranking or _GROUPS.search(answer.plan.sql))


def _title(answer: Answer) -> str:
    question = answer.plan.request.rstrip("?!. ") if answer.plan else ""
    return question[:1].upper() + question[1:] or "Rows"


def _span(plan: Plan) -> Span | None:
    """Up to now, since the rest of this month is not empty, only still to come."""
    window = plan.windows[0] if len(plan.windows) == 1 else None
    if not window or not window.start:
        return None
    now = datetime.now(window.start.tzinfo)
    return window.start, window.end if window.end and (window.ahead or window.end < now) else now
