"""What the agent needs of a tool, and which tools a chat may use."""

from collections.abc import Sequence
from datetime import datetime
from typing import Protocol

from agent.answer import Answer
from agent.plan.model.calls import Calls
from agent.plan.plan import Plan
from agent.question import Rights


class Tool(Protocol):
    """Its plans have its name as their source, and a query in its own language."""

    name: str
    description: str  # one line, for the chat model
    example: str  # something to send it that needs no model

    def plan(self, text: str, now: datetime) -> Plan | None:
        """If the words are plainly meant for it, and need no model."""

    async def ask(self, text: str, now: datetime, calls: Calls) -> Answer:
        """A question that the chat model has found to be for it."""

    async def run(self, plan: Plan, now: datetime, max_rows: int | None = None) -> Answer: ...


def allowed(tools: Sequence[Tool], rights: Rights) -> list[Tool]:
    """A chat that is held to some tables has only the tools that its `sources` name."""
    is_held = rights.tables is not None and rights.sources is None
    return [tool for tool in tools if rights.allows(tool.name) and not is_held]
