"""Pod health: what is not ready, restarting or crash-looping, and why."""

import re
from collections.abc import AsyncIterator
from datetime import datetime, timedelta
from typing import Any

from agent.answer import Answer, Result, Route, Status
from agent.errors import QueryError, RefusedError
from agent.plan.model.calls import Calls
from agent.plan.plan import Plan
from agent.read.when import windows_in
from agent.tools.options import NAMESPACE, KubernetesOptions
from agent.tools.service import Service

RECENT = timedelta(hours=1)  # a restart before that is no longer news
PAGE = 500
MOST_PODS = 20_000
_LONGEST_REASON = 160
_ILL = r"(?:unhealthy|failing|broken|down|not ready|unready|restarting|crashing|crash[- ]?looping)"
_PLAIN = re.compile(
    rf"(?:(?:(?:are there |show |list )?(?:any )?{_ILL} pods|(?:which|what|are any|any) pods (?:are )?{_ILL}"
    r"|pod (?:health|status)|are (?:all )?(?:the )?pods (?:ok|healthy|ready))"
    rf"(?: in (?:namespace )?(?P<namespace>{NAMESPACE}))?)"
)

Pod = dict[str, Any]


class Kubernetes:
    name = "kubernetes"
    example = "unhealthy pods"
    description = "which pods are not ready, restarting or crash-looping now, and why"

    def __init__(self, options: KubernetesOptions, max_rows: int) -> None:
        self._service = Service("Kubernetes", options)
        self._namespaces = options.namespaces
        self._max_rows = max_rows

    def plan(self, text: str, now: datetime) -> Plan | None:
        if not (match := _PLAIN.fullmatch(" ".join(text.lower().split()).rstrip("?!. "))):
            return None
        place = f" in {match['namespace']}" if match["namespace"] else ""
        return Plan(source=self.name, sql=f"unhealthy pods{place}", request=text)

    async def ask(self, text: str, now: datetime, calls: Calls) -> Answer:
        """There is one report, so no model need write a query."""
        if any(window.end and window.end < now for window in windows_in(text, now)):
            return Answer(Status.DECLINED, "Kubernetes tells me only how the pods are now.", Route.TOOL)
        return await self.run(Plan(source=self.name, sql="unhealthy pods", request=text), now)

    async def run(self, plan: Plan, now: datetime, max_rows: int | None = None) -> Answer:
        if not (match := _PLAIN.fullmatch(plan.sql)):
            raise QueryError(
                'Of Kubernetes I can ask only "unhealthy pods", or "unhealthy pods in NAMESPACE".'
            )
        namespaces = (match["namespace"],) if match["namespace"] else self._namespaces
        if self._namespaces and not set(namespaces) <= set(self._namespaces):
            raise RefusedError(f"I may look only in {', '.join(self._namespaces)}: name one of those.")
        count, rows = 0, []
        async for pod in self._pods(namespaces):
            count += 1
            if count > MOST_PODS:
                raise RefusedError(f"There are over {MOST_PODS:,} pods: name a namespace.")
            if trouble := _trouble(pod, now):
                rows.append((f"{pod['metadata']['namespace']}/{pod['metadata']['name']}", *trouble))
        place = ", ".join(namespaces) or "any namespace"
        if not count:  # as for a mistyped namespace, which must not pass for a healthy one
            return Answer(Status.DECLINED, f"Kubernetes has no pods in {place}.", Route.TOOL)
        rows.sort(key=lambda row: (-row[2], row[0]))
        limit = max_rows or self._max_rows
        return Answer(
            Status.ANSWERED,
            f"Unhealthy pods: {len(rows) or 'none'} of {count}.",
            Route.TOOL,
            f"pods in {place} that are not ready now, or restarted in the last hour · from {self.name}",
            plan.sql,
            Result(("pod", "state", "restarts", "why"), tuple(rows[:limit]), len(rows) > limit),
            plan,
        )

    async def _pods(self, namespaces: tuple[str, ...]) -> AsyncIterator[Pod]:
        for path in [f"/api/v1/namespaces/{name}/pods" for name in namespaces] or ["/api/v1/pods"]:
            more: dict[str, str] | None = {}
            while more is not None:
                page = await self._service.get(path, {"limit": PAGE, **more})
                if page.get("kind") != "PodList":
                    raise self._service.unexpected("no list of pods")
                for pod in page.get("items") or ():
                    yield pod
                token = page.get("metadata", {}).get("continue")
                more = {"continue": token} if token else None


def _trouble(pod: Pod, now: datetime) -> tuple[str, int, str] | None:
    """Its state, its restarts and the reason. The phase alone won't do: a crash-looping pod is Running."""
    status = pod.get("status", {})
    if status.get("phase") == "Succeeded":
        return None
    containers = [*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ())]
    restarts = sum(container.get("restartCount", 0) for container in containers)
    conditions = {condition["type"]: condition for condition in status.get("conditions", ())}
    is_ready = conditions.get("Ready", {}).get("status") == "True"
    if status.get("phase") == "Failed" and status.get("reason"):
        return status["reason"], restarts, _brief(status.get("message", ""))
    for container in containers:
        state, last = container.get("state", {}), container.get("lastState", {}).get("terminated")
        waiting, ended = state.get("waiting", {}), state.get("terminated", {})
        if waiting.get("reason") not in (None, "PodInitializing"):
            why = _ending(last) if last else waiting.get("message", "waiting")
            return waiting["reason"], restarts, _brief(f"{container['name']}: {why}")
        if ended.get("exitCode"):
            return "Failed", restarts, _brief(f"{container['name']}: {_ending(ended)}")
        if last and last.get("finishedAt") and now - datetime.fromisoformat(last["finishedAt"]) < RECENT:
            return "Restarted" if is_ready else "NotReady", restarts, f"{container['name']}: {_ending(last)}"
    if is_ready:
        return None
    if (scheduled := conditions.get("PodScheduled", {})).get("status") == "False":
        return scheduled.get("reason", "Pending"), restarts, _brief(scheduled.get("message", ""))
    phase = "Terminating" if pod["metadata"].get("deletionTimestamp") else status.get("phase", "Unknown")
    why = conditions.get("Ready", {}).get("message", "")
    return "NotReady" if phase == "Running" else phase, restarts, _brief(why)


def _ending(terminated: dict[str, Any]) -> str:
    """Not its message, which is the container's own output and may hold anything."""
    return f"{terminated.get('reason', 'ended')}, exit code {terminated.get('exitCode')}"


def _brief(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_REASON]
