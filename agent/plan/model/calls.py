"""The model calls of one question."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from agent.models.client import Models
from agent.models.messages import Completion, Message, Role, Tool


@dataclass
class Calls:
    models: Models
    user: str
    progress: Callable[[str], None]
    count: int = 0

    async def complete(
        self,
        role: Role,
        messages: Sequence[Message],
        *,
        max_tokens: int,
        tool: Tool | None = None,
        schema: dict[str, Any] | None = None,
        sample: int = 0,
    ) -> Completion:
        reply = await self.models.complete(
            role,
            messages,
            user=self.user,
            max_tokens=max_tokens,
            tool=tool,
            schema=schema,
            sample=sample,
            progress=self.progress,
        )
        self.count += 1
        return reply
