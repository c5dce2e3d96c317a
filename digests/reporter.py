"""From a digest's metrics to its figures, with no model."""

import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from zoneinfo import ZoneInfo

from adapters.charts import MAX_POINTS
from agent.agent import Agent
from agent.errors import RefusedError, RowcallError, UnavailableError
from agent.plan.plan import Plan
from agent.question import Rights
from digests import alerts
from digests.definition import AlertOptions, Metric
from digests.metrics import Measurement, compare, measure
from digests.periods import USUAL_WEEKS
from digests.records import Digest, Memory
from digests.wording import Report

PAST_KEPT = 7 * USUAL_WEEKS + 1

_NOW = re.compile(r"\s+(?:right )?now$", re.IGNORECASE)


@dataclass(frozen=True)
class Reporter:
    agent_in: Callable[[ZoneInfo], Agent]
    sources: Sequence[str]
    vocabulary: Callable[[], Awaitable[str]]  # changes when a phrase may have come to mean something else

    async def resolve(self, digest: Digest, rights: Rights) -> tuple[Digest, dict[str, str]]:
        """With a plan for each phrase that has none yet, and the reason for each that can't have one.

        A phrase may read differently with other rights, so each set of them has its own plans.
        """
        vocabulary = await self.vocabulary()
        known = digest.plans if digest.vocabulary == vocabulary else {}
        phrases = [metric.phrase for metric in digest.definition.metrics if metric.phrase]
        plans, problems = {key: plan for key, plan in known.items() if key.partition(" ")[2] in phrases}, {}
        for phrase in phrases:
            try:
                if (key := _plan_key(phrase, rights)) not in plans:
                    plans[key] = await self._plan(phrase, rights, digest.zone)
            except RowcallError as error:
                problems[phrase] = str(error)
        return digest.model_copy(update={"plans": plans, "vocabulary": vocabulary}), problems

    async def metric_for(self, plan: Plan, words: str, label: str, rights: Rights, zone: ZoneInfo) -> Metric:
        """An answer's plan as a phrase, which follows the glossary, if its words give that very query."""
        phrase = words + " now" * (not plan.windows)
        with suppress(RefusedError, UnavailableError):
            direct = await self._plan(phrase, rights, zone)
            if (direct.source, direct.sql) == (plan.source, plan.sql):
                return Metric(phrase=phrase, label=label)
        if not await self.agent_in(zone).fits_any_period(plan, rights):
            raise RefusedError(
                "That query has its period's dates or length built in, so it won't suit the digest's:"
                " use `digest add`, with SQL and a `period:` that suit each other."
            )
        return Metric(sql=plan.sql, source=plan.source, label=label, ranked_by=plan.ranked_by)

    async def _plan(self, phrase: str, rights: Rights, zone: ZoneInfo) -> Plan:
        return await self.agent_in(zone).plan_metric(
            _NOW.sub("", phrase), rights, over_period=not _NOW.search(phrase)
        )

    async def report(self, digest: Digest, at: datetime, rights: Rights, memory: Memory) -> Report:
        """One query at a time, to be gentle on the database."""
        digest, problems = await self.resolve(digest, rights)
        at = at.astimezone(digest.zone).replace(microsecond=0)
        found = []
        for metric in digest.definition.metrics:
            if metric.phrase in problems:
                found.append(Measurement(metric, error=problems[metric.phrase]))
            else:
                found.append(await self._measure(metric, digest, at, rights, memory))
        return Report(digest.title, digest.definition.covers, at, tuple(found))

    async def _measure(
        self, metric: Metric, digest: Digest, at: datetime, rights: Rights, memory: Memory
    ) -> Measurement:
        try:
            plan = digest.plans[_plan_key(metric.phrase, rights)] if metric.phrase else self._canned(metric)
        except RefusedError as error:
            return Measurement(metric, error=str(error))
        run = partial(
            self.agent_in(digest.zone).run, rights=rights, max_rows=MAX_POINTS if metric.chart else 100
        )
        definition, period = digest.definition, digest.definition.covers
        condition = definition.condition if isinstance(definition, AlertOptions) else None
        found = await measure(metric, plan, run, period.span(at))
        wants_history = condition is None or condition.kind == "unusual"
        if wants_history and found.is_number and not found.error:
            found = await compare(found, plan, run, period, at, memory.past.get(_query(metric), {}))
        return alerts.fit(found, condition) if condition else found

    def _canned(self, metric: Metric) -> Plan:
        if not metric.source and len(self.sources) > 1:
            raise RefusedError("There are several sources: give this SQL its `source`.")
        return Plan(source=metric.source or self.sources[0], sql=metric.sql, ranked_by=metric.ranked_by)


def remember_states(report: Report, memory: Memory) -> Memory:
    """A present state can't be asked for again later, so its history is what earlier runs saw."""
    start = report.period.span(report.at)[0].astimezone(UTC)
    past = {}
    for found in report.measurements:
        values = dict(memory.past.get(_query(found.metric), {}))
        if not found.over_period and found.value is not None:
            values[start] = found.value
        if values:
            past[_query(found.metric)] = dict(sorted(values.items())[-PAST_KEPT:])
    return Memory(past=past)


def _plan_key(phrase: str, rights: Rights) -> str:
    return f"{rights.fingerprint} {phrase}"


def _query(metric: Metric) -> str:
    return metric.phrase or f"{metric.source}: {metric.sql}"
