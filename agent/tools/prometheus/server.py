"""Prometheus's HTTP API, with its series as rows."""

import math
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

from agent.answer import Result
from agent.errors import RefusedError
from agent.read.window import Window
from agent.tools.options import PrometheusOptions
from agent.tools.service import Service

RANGE, INTERVAL = "$__range", "$__interval"  # as Grafana spells them
MOST_POINTS = 96
MOST_LINES = 12
_HOUR_S = 3600  # a chart would draw an hour or a day that has no row as zero
_STEPS_S = (15, 60, 300, 900, 1800, 3600, 7200, 21_600, 43_200, 86_400)

Series = dict[str, Any]


def bounds(windows: tuple[Window, ...], now: datetime) -> tuple[float, float]:
    """The last hour, unless a period is given. None runs past the present."""
    window = windows[0] if windows else Window(start=now - timedelta(hours=1), end=now)
    if len(windows) > 1 or not window.start or window.start >= now:
        raise RefusedError('Ask Prometheus about one period that has begun, such as "the last 2 hours".')
    return window.start.timestamp(), min(window.end or now, now).timestamp()


def bind(promql: str, start: float, end: float) -> str:
    length = max(1, round(end - start))
    step = next((step for step in _STEPS_S if length / step <= MOST_POINTS), math.ceil(length / MOST_POINTS))
    return promql.replace(RANGE, f"{length}s").replace(INTERVAL, f"{step}s")


class Server:
    def __init__(self, options: PrometheusOptions) -> None:
        self._service = Service("Prometheus", options)
        self._timeout_s = options.timeout_s

    async def names(self) -> list[str]:
        return list(await self._data("label/__name__/values", {}))

    async def metadata(self) -> dict[str, dict[str, str]]:
        """The type and help of each metric that it scrapes itself."""
        return {name: entries[0] for name, entries in (await self._data("metadata", {})).items() if entries}

    async def labels(self, metric: str) -> list[str]:
        return list(await self._data("labels", {"match[]": metric}))

    async def values(self, metric: str, label: str) -> list[str]:
        return list(await self._data(f"label/{label}/values", {"match[]": metric}))

    async def query(self, promql: str, at: float, now: datetime) -> Result:
        """A range is asked for as a subquery, `(…)[1h:1m]`, so that the text alone says what a plan does."""
        data = await self._data("query", {"query": promql, "time": at, "timeout": self._timeout_s})
        kind, found = data["resultType"], data["result"]
        if kind in ("scalar", "string"):
            return Result(("value",), ((_number(found[1]) if kind == "scalar" else found[1],),))
        if any(series.keys() & {"histogram", "histograms"} for series in found):
            raise RefusedError("That is a whole histogram: ask for a quantile, a sum or a count of it.")
        return _instant(found) if kind == "vector" else _over_time(found, now)

    async def _data(self, path: str, parameters: dict[str, str | float]) -> Any:
        reply = await self._service.get(f"/api/v1/{path}", parameters)
        if reply.get("status") != "success":
            raise self._service.unexpected("not Prometheus's JSON")
        if reply.get("warnings") and path == "query":  # such as a remote store that is down
            raise RefusedError(f"Prometheus warns that its answer may be wrong: {reply['warnings'][0][:200]}")
        return reply.get("data") or {}


def _instant(found: list[Series]) -> Result:
    labels = _labels(found)
    rows = [(*(one["metric"].get(label) for label in labels), _number(one["value"][1])) for one in found]
    return Result((*labels, "value"), tuple(rows))


def _over_time(found: list[Series], now: datetime) -> Result:
    """A column for each series, so that a gap stays a gap."""
    if len(found) > MOST_LINES:
        raise RefusedError(f"That is {len(found):,} series: narrow it to {MOST_LINES}, or sum them.")
    labels = [label for label in _labels(found) if len({one["metric"].get(label) for one in found}) > 1]
    names = [" ".join(one["metric"].get(label, "-") for label in labels) or "value" for one in found]
    lines = [{at: _number(value) for at, value in one["values"]} for one in found]
    moments = sorted({at for line in lines for at in line})
    step = min((later - earlier for earlier, later in pairwise(moments)), default=0)
    if step >= _HOUR_S and all((at - moments[0]) % step == 0 for at in moments):
        moments = [moments[0] + n * step for n in range(round((moments[-1] - moments[0]) / step) + 1)]
    rows = [(datetime.fromtimestamp(at, now.tzinfo), *(line.get(at) for line in lines)) for at in moments]
    return Result(("time", *names), tuple(rows))


def _labels(found: list[Series]) -> list[str]:
    is_one_metric = len({one["metric"].get("__name__") for one in found}) == 1
    return sorted(
        {label for one in found for label in one["metric"]} - ({"__name__"} if is_one_metric else set())
    )


def _number(text: str) -> int | float | None:
    number = float(text)
    if not math.isfinite(number):
        return None
    return int(number) if number.is_integer() else number
