"""A digest or an alert as its owner writes it. The settings import this, so it stays light."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from adapters.posts import Destination
from agent.options import Options, ZoneName
from digests.periods import Period, read_period
from digests.timetable import DAY_MINUTES, read_timetable

MAX_METRICS = 20
MAX_DESTINATIONS = 20

_SQL = re.compile(r"(?:select|with)\b|--|/\*", re.IGNORECASE)
_PROMQL = re.compile(r"promql[:\s]\s*", re.IGNORECASE)
_CHART = re.compile(r"^chart(?::| of\b)\s*", re.IGNORECASE)
_LABELLED = re.compile(r"([^:]+):(?!\d)\s*(.*)", re.DOTALL)
_NUMBER = r"-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?"
_SIDES = {"above": "above", "over": "above", ">": "above", "below": "below", "under": "below", "<": "below"}


@dataclass(frozen=True)
class Condition:
    kind: str  # above, below, any rows or unusual
    limit: Decimal = Decimal(0)

    def __str__(self) -> str:
        return f"{self.kind} {self.limit:,f}" if self.kind in _SIDES else self.kind


def read_condition(text: str) -> Condition:
    text = " ".join(text.lower().split())
    if text in ("any rows", "unusual"):
        return Condition(text)
    if match := re.fullmatch(rf"({'|'.join(_SIDES)}) ?({_NUMBER})", text):
        return Condition(_SIDES[match[1]], Decimal(match[2].replace(",", "")))
    raise ValueError("write a condition like above 100, below 0.5, any rows or unusual")


def split_metric(text: str) -> dict[str, object]:
    """The fields of `[chart:] [LABEL:] PHRASE or SQL or promql: QUERY`."""
    body, is_chart = _CHART.subn("", text.strip())
    label = ""
    if not (_SQL.match(body) or _PROMQL.match(body)) and (match := _LABELLED.fullmatch(body)):
        label, body = match.groups()
    if promql := _PROMQL.match(body):
        return {
            "sql": body[promql.end() :],
            "source": "prometheus",
            "label": label.strip(),
            "chart": bool(is_chart),
        }
    return {"sql" if _SQL.match(body) else "phrase": body, "label": label.strip(), "chart": bool(is_chart)}


def _readable_by(read: Callable[[str], object]) -> AfterValidator:
    def check(text: str) -> str:
        read(text)
        return text.strip()

    return AfterValidator(check)


def check_name(name: str) -> str:
    if not re.fullmatch(r"[\w-]{1,40}", name):
        raise ValueError("a name is one word of up to 40 letters, digits, - and _")
    return name.lower()


def _one_or_many(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _read_destinations(texts: tuple[str, ...]) -> tuple[str, ...]:
    if not 1 <= len(texts) <= MAX_DESTINATIONS:
        raise ValueError(f"give from 1 to {MAX_DESTINATIONS} destinations")
    return tuple(dict.fromkeys(str(Destination.parse(text)) for text in texts))


def _count_metrics(metrics: tuple["Metric", ...]) -> tuple["Metric", ...]:
    if not 1 <= len(metrics) <= MAX_METRICS:
        raise ValueError(f"give from 1 to {MAX_METRICS} metrics")
    return metrics


Name = Annotated[str, AfterValidator(check_name)]
Label = Annotated[str, Field(max_length=80)]


class Metric(Options):
    """May be written as one string: `comments`, `chart: comments` or `Sales: SELECT …`."""

    phrase: str = ""
    sql: str = ""
    source: str | None = None  # of the SQL
    label: Label = ""
    chart: bool = False
    ranked_by: Annotated[int, Field(ge=0)] | None = None  # of the SQL, as in Plan

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: object) -> object:
        return split_metric(value) if isinstance(value, str) else value

    @model_validator(mode="after")
    def _has_one_query(self) -> Self:
        if bool(self.phrase.strip()) == bool(self.sql.strip()):
            raise ValueError("give each metric either a phrase or its sql")
        if self.source and not self.sql:
            raise ValueError("`source` goes with `sql`; a phrase finds its own")
        if self.ranked_by is not None and not re.search(r"(?i)\bLIMIT \d+\Z", self.sql):
            raise ValueError("`ranked_by` goes with `sql` that ends in a LIMIT")
        return self


class _Scheduled(Options):
    schedule: Annotated[str, _readable_by(read_timetable)]
    to: Annotated[tuple[str, ...], BeforeValidator(_one_or_many), AfterValidator(_read_destinations)]
    period: Annotated[str, _readable_by(read_period)] | None = None
    timezone: ZoneName | None = None
    title: Label = ""


class DigestOptions(_Scheduled):
    metrics: Annotated[tuple[Metric, ...], BeforeValidator(_one_or_many), AfterValidator(_count_metrics)]

    @property
    def covers(self) -> Period:
        return read_period(self.period or "yesterday")


class AlertOptions(_Scheduled):
    metric: Metric
    when: Annotated[str, _readable_by(read_condition)]

    @property
    def metrics(self) -> tuple[Metric, ...]:
        return (self.metric,)

    @property
    def condition(self) -> Condition:
        return read_condition(self.when)

    @property
    def covers(self) -> Period:
        """By default, an alert that is checked several times a day looks at the time between its checks."""
        gap = read_timetable(self.schedule).gap_minutes
        between_checks = f"last {gap}m" if gap % 60 else f"last {gap // 60}h"
        return read_period(self.period or (between_checks if gap < DAY_MINUTES else "yesterday"))


Definition = DigestOptions | AlertOptions
