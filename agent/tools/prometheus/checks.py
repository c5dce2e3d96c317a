"""What code can tell of a model's PromQL: that it names what exists, and treats counters as counters."""

from collections.abc import Iterator
from dataclasses import dataclass

import promql_parser as promql

from agent.tools.prometheus.server import Server, bind

_OF_COUNTERS = ("rate", "irate", "increase", "resets")


@dataclass(frozen=True)
class Metrics:
    names: list[str]
    metadata: dict[str, dict[str, str]]

    def about(self, name: str) -> dict[str, str]:
        family, _, suffix = name.rpartition("_")
        if name not in self.metadata and suffix in ("total", "bucket", "sum", "count"):
            known = self.metadata.get(family, {})
            return {**known, "type": "counter"} if known or suffix == "total" else {}
        return self.metadata.get(name, {})


async def faults(query: str, metrics: Metrics, server: Server, *, over_period: bool) -> list[str]:
    try:
        nodes = list(_walk(promql.parse(bind(query, 0, 3600))))
    except ValueError as error:
        return [f"That is not valid PromQL: {error}."]
    selectors = [(node, call) for node, call in nodes if isinstance(node, promql.VectorSelector)]
    found, known = ["It reads no metric."] * (not selectors), set()
    for selector, call in selectors:
        if (name := selector.name) is None or name not in metrics.names:
            return [f"There is no metric {name or 'without a name'}."]
        labels = await server.labels(name)
        known.update(labels)
        for matcher in selector.matchers.matchers:
            is_exact = matcher.value and matcher.op in (promql.MatchOp.Equal, promql.MatchOp.NotEqual)
            if matcher.name not in labels:
                found.append(f"{name} has no label {matcher.name}.")
            elif is_exact and matcher.value not in await server.values(name, matcher.name):
                found.append(f'{name} has no series with {matcher.name}="{matcher.value}".')
        kind = metrics.about(name).get("type")
        if kind == "gauge" and call in _OF_COUNTERS:
            found.append(f"{name} is a gauge, so {call}() of it means nothing.")
        if kind == "counter" and call not in _OF_COUNTERS and over_period:
            found.append(f"{name} counts from its process's start: take its rate() or increase().")
    if not any(isinstance(node, promql.Call) and node.func.name.startswith("label_") for node, _ in nodes):
        for node, _ in nodes:
            grouped = node.modifier.labels if isinstance(node, promql.AggregateExpr) and node.modifier else ()
            found += [f"There is no label {label} to group by." for label in grouped if label not in known]
    return list(dict.fromkeys(found))


def _walk(node: promql.Expr, call: str = "") -> Iterator[tuple[promql.Expr, str]]:
    """Each node, with the function that it is most closely inside."""
    yield node, call
    children = [getattr(node, name, None) for name in ("expr", "param", "lhs", "rhs", "vector_selector")]
    if isinstance(node, promql.Call):
        children, call = list(node.args), node.func.name
    for child in filter(None, children):
        yield from _walk(child, call)
