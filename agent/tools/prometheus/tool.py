"""Prometheus as a tool."""

import re
from dataclasses import replace
from datetime import datetime

from agent.answer import Answer, Route, Status
from agent.plan.model.calls import Calls
from agent.plan.plan import Plan
from agent.read.when import windows_in
from agent.read.window import Window
from agent.read.words import straight_quotes
from agent.tools.options import PrometheusOptions
from agent.tools.prometheus.server import RANGE, Server, bind, bounds
from agent.tools.prometheus.writer import write
from agent.word.periods import period_text
from agent.word.values import in_words

_TYPED = re.compile(r"/?promql[:\s]\s*(.+)", re.IGNORECASE | re.DOTALL)


class Prometheus:
    name = "prometheus"
    example = "promql: up"

    def __init__(self, options: PrometheusOptions, max_rows: int) -> None:
        self.description = options.description
        self._server = Server(options)
        self._max_rows = max_rows

    def plan(self, text: str, now: datetime) -> Plan | None:
        """`promql: QUERY`"""
        typed = _TYPED.fullmatch(text.strip())
        return Plan(source=self.name, sql=straight_quotes(typed[1]), request=text) if typed else None

    async def ask(self, text: str, now: datetime, calls: Calls) -> Answer:
        windows = windows_in(text, now)
        start, end = bounds(windows, now)
        query, doubts = await write(text, windows, self._server, calls)
        if not query:
            return Answer(Status.DECLINED, "I found no metric in Prometheus that answers that.", Route.TOOL)
        plan = Plan(source=self.name, sql=query, request=text, windows=windows)
        if doubts:
            text = " ".join(["I'm not sure of my query, so I'm holding its result back.", *doubts[:2]])
            return Answer(Status.UNSURE, text, Route.TOOL, sql=bind(query, start, end), plan=plan)
        return await self.run(plan, now)

    async def run(self, plan: Plan, now: datetime, max_rows: int | None = None) -> Answer:
        """At the end of the plan's window, or else now."""
        start, end = bounds(plan.windows, now)
        promql, limit = bind(plan.sql, start, end), max_rows or self._max_rows
        result = await self._server.query(promql, end, now)
        result = replace(result, rows=result.rows[:limit], truncated=len(result.rows) > limit)
        text = "" if result.rows else "No series matches."
        if result.is_single_value:
            value = result.rows[0][0]
            text = "That has no finite value." if value is None else in_words(value)
        first, last = (datetime.fromtimestamp(bound, now.tzinfo) for bound in (start, end))
        when = (
            f"{period_text(Window(start=first, end=last), now)}, {now.tzinfo}"
            if plan.windows or RANGE in plan.sql
            else "now"
        )
        notes = [
            f"{promql}, {when}",
            f"from {self.name}",
            *[f"cut short at {limit:,} rows"] * result.truncated,
        ]
        return Answer(Status.ANSWERED, text, Route.TOOL, " · ".join(notes), promql, result, plan)
