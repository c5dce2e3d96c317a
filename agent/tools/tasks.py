"""Proposing one of the owner's tasks. Nothing here can run one: see `runner`."""

import json
from collections.abc import Mapping
from datetime import datetime

from agent.answer import Answer, Proposal, Route, Status
from agent.errors import RefusedError
from agent.models.messages import Message
from agent.plan.model.calls import Calls
from agent.plan.plan import Plan
from agent.tools.options import TaskOptions

_NONE = "(none)"
_INSTRUCTIONS = """\
Which of these tasks does the message ask for?
{tasks}
Reply in JSON, with "task" and "values": one listed value for each of its parameters, in order. \
If it asks for none of them, the task is "{none}"."""


class Tasks:
    name = "tasks"

    def __init__(self, tasks: Mapping[str, TaskOptions]) -> None:
        self._tasks = tasks
        self.description = "does things: " + "; ".join(task.description for task in tasks.values())
        name, task = next(iter(tasks.items()))
        self.example = " ".join(["run", name, *(values[0] for values in task.choices.values())])

    def plan(self, text: str, now: datetime) -> Plan | None:
        """`run NAME VALUE…`"""
        match text.removeprefix("/").split():
            case [verb, name, *values] if verb.lower() == "run" and name.lower() in self._tasks:
                return Plan(source=self.name, sql=" ".join([name.lower(), *values]), request=text)
        return None

    async def ask(self, text: str, now: datetime, calls: Calls) -> Answer:
        listing = "\n".join(
            f"- {name}: {task.description} {json.dumps(task.choices)}" for name, task in self._tasks.items()
        )
        properties = {
            "task": {"enum": [*self._tasks, _NONE]},
            "values": {"type": "array", "items": {"type": "string"}},
        }
        reply = await calls.complete(
            "chat",
            [Message("system", _INSTRUCTIONS.format(tasks=listing, none=_NONE)), Message("user", text)],
            max_tokens=120,
            schema={"type": "object", "properties": properties, "required": list(properties)},
        )
        fields = reply.arguments or {}
        return self._propose(str(fields.get("task")), " ".join(map(str, fields.get("values", ()))))

    async def run(self, plan: Plan, now: datetime, max_rows: int | None = None) -> Answer:
        name, _, values = plan.sql.partition(" ")
        return self._propose(name, values)

    def _propose(self, name: str, values: str) -> Answer:
        if not (task := self._tasks.get(name)):
            return Answer(Status.DECLINED, f"I have no such task, only {', '.join(self._tasks)}.", Route.TOOL)
        chosen = _choose(list(task.choices.values()), values)
        if chosen is None:
            usage = " ".join([name, *("|".join(choices) for choices in task.choices.values())])
            raise RefusedError(f"That task takes only the values that my owner listed: run {usage}")
        proposal = Proposal(name, tuple(zip(task.choices, chosen, strict=True)))
        text = f"Run {proposal}? {task.description.rstrip('.')}. Nothing runs until an admin presses Confirm."
        return Answer(Status.CLARIFY, text, Route.TOOL, proposal=proposal)


def _choose(parameters: list[tuple[str, ...]], words: str) -> list[str] | None:
    """The owner's own spelling of each value. One may hold spaces."""
    if not parameters:
        return None if words else []
    for choice in parameters[0]:
        if f"{words} ".startswith(f"{choice} "):
            rest = _choose(parameters[1:], words[len(choice) + 1 :])
            if rest is not None:
                return [choice, *rest]
    return None
