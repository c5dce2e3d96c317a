"""What `/metrics` tells of messages. No label holds a person, a chat or a question."""

from prometheus_client import Counter, Gauge, Histogram

from bot.audit import Entry

QUESTIONS = Counter(
    "rowcall_questions", "Messages and presses dealt with.", ["platform", "command", "route", "status"]
)
LATENCY = Histogram(
    "rowcall_answer_seconds",
    "From taking a message to having its reply ready.",
    ["route"],
    buckets=(0.005, 0.02, 0.1, 0.25, 1, 2.5, 5, 10, 30, 60, 180),
)
MODEL_QUEUE = Gauge("rowcall_model_queue", "Questions that are waiting for a model, or are with one.")


def count(entry: Entry) -> None:
    route = entry.route or "none"
    QUESTIONS.labels(entry.platform, entry.command, route, entry.outcome).inc()
    LATENCY.labels(route).observe(entry.ms / 1000)
