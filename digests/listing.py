"""A digest as its admins see it: when it runs, where it goes, and how that went."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import islice

from adapters.messages import Part, Style
from adapters.tables import clip
from adapters.values import as_cell
from digests.definition import AlertOptions
from digests.periods import moment_text
from digests.records import Delivery, Digest, State
from digests.schedule import runs_after

FAILURES_SHOWN_FOR = timedelta(days=7)  # even if later runs arrived


def describe(digest: Digest, now: datetime, deliveries: Sequence[Delivery] = ()) -> list[Part]:
    definition = digest.definition
    what = ", ".join(clip(as_cell(m.label or m.phrase or m.sql), 60) for m in definition.metrics)
    if isinstance(definition, AlertOptions):
        what += f": {definition.condition}"
    marks = [digest.kind, *["from the settings file"] * digest.from_file, *["paused"] * (not digest.next_run)]
    marks += ["firing"] * any(memory.firing_since for memory in digest.memories.values())
    marks += ["its query is failing"] * any(memory.failures for memory in digest.memories.values())
    lines = [what, f"{definition.schedule}, {digest.zone.key}; covers {definition.covers.name}"]
    if digest.next_run:
        runs = (
            run.astimezone(digest.zone)
            for run in islice(runs_after(definition.schedule, digest.zone, now), 3)
        )
        lines.append(
            "Next: " + ", ".join(moment_text(r) + f" ({r.year})" * (r.year != now.year) for r in runs)
        )
        if now - digest.next_run > timedelta(minutes=5):
            lines.append(f"Overdue since {_local(digest.next_run, digest)}: is `rowcall serve` running?")
    for to in definition.to:
        own = [delivery for delivery in deliveries if delivery.destination == to]
        shown = [d for d in own if d is own[-1] or _is_recent_failure(d, now)]
        outcomes = [f"{_local(delivery.scheduled_at, digest)} {outcome(delivery)}" for delivery in shown]
        lines += [f"To {to}: {text}" for text in reversed(outcomes)] or [f"To {to}"]
    return [
        Part(Style.TITLE, f"{digest.name} ({', '.join(marks)})"),
        *(Part(Style.TEXT, line) for line in lines),
    ]


def outcome(delivery: Delivery) -> str:
    if delivery.state is State.PENDING:
        return f"is queued for `rowcall serve` to send. {delivery.error}".strip()
    return "was sent." if delivery.state is State.SENT else f"FAILED. {delivery.error}"


def _is_recent_failure(delivery: Delivery, now: datetime) -> bool:
    return delivery.state is State.FAILED and now - delivery.queued_at < FAILURES_SHOWN_FOR


def _local(moment: datetime, digest: Digest) -> str:
    return moment_text(moment.astimezone(digest.zone))
