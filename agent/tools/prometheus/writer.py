"""The SQL model writes PromQL from the server's own names, and repairs it once."""

import json
import re
from collections import Counter

from agent.check.confidence import Confidence, confidence
from agent.models.messages import Message
from agent.plan.model.calls import Calls
from agent.read.window import Window
from agent.read.words import stems
from agent.tools.prometheus.checks import Metrics, faults
from agent.tools.prometheus.server import INTERVAL, RANGE, Server

REPAIRS = 1
MOST_METRICS = 8
_MOST_LABELS = 8
_VALUES_SHOWN = 8
_INSTRUCTIONS = f"""\
Write one PromQL expression that answers the question, from these metrics only. Reply in JSON, with:
- "promql": the expression, or "" if these metrics can't answer it. For the length of the question's \
period write {RANGE}, as in increase(x[{RANGE}]), and use no offset.
- "over_time": true if it asks for a graph or a trend. The expression is then taken at each moment, \
so write rates as rate(x[5m]).
"""
_FILLER = stems(
    "how many much what which is are was were the a an of in on to for by do does did we our last"
)
_SCHEMA = {
    "type": "object",
    "properties": {"promql": {"type": "string"}, "over_time": {"type": "boolean"}},
    "required": ["promql", "over_time"],
}

Labels = dict[str, list[str]]


async def write(
    text: str, windows: tuple[Window, ...], server: Server, calls: Calls
) -> tuple[str, list[str]]:
    """The query, empty if there is none, and what is still wrong with it."""
    calls.progress("Writing a query for Prometheus")
    metrics = Metrics(await server.names(), await server.metadata())
    shown = {name: await _labels(name, server) for name in _likeliest(text, metrics)}
    if not shown:
        return "", []
    listing = "\n".join(_line(name, labels, metrics, text) for name, labels in shown.items())
    messages = [Message("system", _INSTRUCTIONS + listing), Message("user", text)]
    query, doubts = "", list[str]()
    for _ in range(1 + REPAIRS):
        reply = await calls.complete("sql", messages, max_tokens=300, schema=_SCHEMA)
        fields = reply.arguments or {}
        if not (written := str(fields.get("promql", "")).strip()):
            break
        query = f"({written})[{RANGE}:{INTERVAL}]" if fields.get("over_time") else written
        doubts = await faults(query, metrics, server, over_period=bool(windows) or RANGE in query)
        doubts += _left_out(written, text, shown)
        if windows and (RANGE not in query or re.search(r"\boffset\b|@", written)):
            doubts.append(f'It must cover "{windows[0].phrase}" by {RANGE}, with no offset.')
        if fields.get("over_time") and RANGE in written:
            doubts.append(f"Over time, each point needs a short range such as [5m], not {RANGE}.")
        if confidence(reply) >= Confidence.SHAKY:
            return query, doubts or ["The model was mostly guessing."]
        if not doubts:
            break
        calls.progress("Repairing the query")
        correction = Message("user", f"{' '.join(doubts)} Correct the query.")
        messages += [Message("assistant", json.dumps(fields)), correction]
    return query, doubts


def _likeliest(text: str, metrics: Metrics) -> list[str]:
    """By the words that they share with the question. A rare word counts more, and more in a name."""
    asked = stems(text.replace("_", " ")) - _FILLER
    named = {name: asked & stems(re.sub("[_:]", " ", name)) for name in metrics.names}
    helped = {name: asked & stems(metrics.about(name).get("help", "")) for name in metrics.names}
    spread = Counter(word for name in metrics.names for word in named[name] | helped[name])
    scores = {
        name: sum((3 if word in named[name] else 1) / spread[word] for word in named[name] | helped[name])
        for name in metrics.names
        if re.fullmatch(r"[\w:]+", name, re.ASCII)
    }
    likeliest = sorted(filter(scores.get, scores), key=lambda name: (-scores[name], len(name)))
    return list(dict.fromkeys(likeliest[:MOST_METRICS] + ["up"] * ("up" in scores)))


async def _labels(name: str, server: Server) -> Labels:
    labels = [label for label in await server.labels(name) if re.fullmatch(r"[a-zA-Z]\w*", label)]
    return {label: await server.values(name, label) for label in labels[:_MOST_LABELS]}


def _line(name: str, labels: Labels, metrics: Metrics, text: str) -> str:
    def some(values: list[str]) -> str:
        named_first = sorted(values, key=lambda value: not _mentions(text, value))
        return "|".join(json.dumps(value[:40]) for value in named_first[:_VALUES_SHOWN])

    about = metrics.about(name)
    written = ", ".join(f"{label}={some(values)}" for label, values in labels.items())
    return f"{name}{{{written}}} {about.get('type', '')} {about.get('help', '')[:120]}".strip()


def _left_out(query: str, text: str, shown: dict[str, Labels]) -> list[str]:
    """A label's value that the question names, and the query neither picks nor groups by."""
    return [
        f'It leaves out {label}="{value}".'
        for name, labels in shown.items()
        if _mentions(query, name)
        for label, values in labels.items()
        for value in values
        if len(values) > 1 and len(value) > 2 and _mentions(text, value)
        if value not in query and not _mentions(query, label)
    ]


def _mentions(text: str, word: str) -> bool:
    return word.lower() in text.lower() and bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text, re.I))
