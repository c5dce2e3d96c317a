"""An alert speaks when it starts and when it clears, and when it can't tell."""

from dataclasses import replace
from datetime import datetime, timedelta

from digests.definition import Condition
from digests.metrics import Measurement
from digests.periods import moment_text
from digests.records import Memory
from digests.wording import Report

FAILURES_TOLD_AT = 3
PATIENCE = timedelta(hours=1)  # with checks this far apart, the first failure is told


def fit(found: Measurement, condition: Condition) -> Measurement:
    """As failed, if the condition can't be judged on it."""
    problem = ""
    if condition.kind != "any rows" and not found.is_number:
        problem = f'"{condition}" needs one number: change the metric, or use "any rows".'
    elif condition.kind == "unusual" and not found.over_period:
        problem = '"unusual" needs a metric over a period: use "above" or "below" for a present state.'
    elif found.is_partial and found.usual is None:
        problem = "Earlier periods could not be read, so I can't tell what is usual."
    return replace(found, error=found.error or problem)


def holds(found: Measurement, condition: Condition) -> bool:
    if condition.kind == "unusual":
        return found.usual is not None
    if condition.kind == "any rows":
        if found.is_number:  # an aggregate gives a row even when it finds none
            return bool(found.value) if found.aggregate else found.value is not None
        return bool(found.result.rows)
    if found.value is None:
        return False
    return found.value > condition.limit if condition.kind == "above" else found.value < condition.limit


def status(report: Report, condition: Condition) -> Report:
    """How it stands, whatever was said before."""
    [found] = report.measurements
    if found.error:
        return replace(report, title=f"⚠️ {report.title} can't be checked")
    if holds(found, condition):
        return replace(report, title=f"🔴 {report.title}: {condition}")
    return replace(report, title=f"🟢 {report.title}: all clear")


def news(
    report: Report, condition: Condition, memory: Memory, next_run: datetime
) -> tuple[Report | None, Memory]:
    """What to say after a check, if anything, and what to remember."""
    [found] = report.measurements
    if found.error:
        failures = memory.failures + 1
        tell = not memory.failure_told and (failures >= FAILURES_TOLD_AT or next_run - report.at >= PATIENCE)
        after = memory.model_copy(update={"failures": failures, "failure_told": memory.failure_told or tell})
        told = replace(status(report, condition), remark="I'll say when it works again.")
        return told if tell else None, after
    firing = holds(found, condition)
    after = Memory(firing_since=(memory.firing_since or report.at) if firing else None)
    remarks = ["It can be checked again."] * memory.failure_told
    if memory.firing_since and not firing:
        remarks.append(f"It began on {moment_text(memory.firing_since.astimezone(report.at.tzinfo))}.")
    if not remarks and firing == bool(memory.firing_since):
        return None, after
    return replace(status(report, condition), remark=" ".join(remarks)), after
