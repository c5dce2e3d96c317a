"""The models, by role, as the rest of the agent sees them."""

import logging
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from agent.errors import RefusedError, RowcallError, UnavailableError
from agent.models.messages import ROLES, Completion, Message, Role, Tool
from agent.models.options import ModelOptions
from agent.models.queue import FairQueue
from agent.models.replies import read_reply
from agent.models.server import MissingModelError, ModelInfo, Request, Server

if TYPE_CHECKING:
    from agent.models.ollama import Ollama

log = logging.getLogger(__name__)


class Models:
    """Servers are opened on first use: most questions need no model, nor the time to import a client."""

    def __init__(self, options: ModelOptions) -> None:
        self.options = options
        self._queues: dict[str | None, FairQueue] = {
            None: FairQueue(options.queue_size),
            **{name: FairQueue(options.queue_size, own.parallel) for name, own in options.servers.items()},
        }
        self._ollama: Ollama | None = None
        self._others: dict[str, Server] = {}

    async def complete(
        self,
        role: Role,
        messages: Sequence[Message],
        *,
        user: str,
        max_tokens: int,
        tool: Tool | None = None,
        schema: dict[str, Any] | None = None,
        sample: int = 0,
        progress: Callable[[str], None],
    ) -> Completion:
        """One reply, in `user`'s turn. Sample 0 is greedy; any other number seeds a random one.

        A last message by the assistant begins the reply, and is part of the text that comes back.
        """
        name, info = self.options.name(role), await self._describe(role)
        if any(message.images for message in messages) and "vision" not in info.capabilities:
            raise RefusedError(f"{name} can't see pictures: set models.vision to a model that can.")
        native = tool if "tools" in info.capabilities else None
        schema = None if native else schema
        request = Request(name, info, messages, max_tokens, sample, native, schema)
        queue = self._queues[self.options.server(role)]
        async with queue.turn(user, lambda: progress("Waiting for the model, which is busy")):
            raw = await self._server(role).complete(request, progress)
        return read_reply(
            raw,
            wants_query=role == "sql",
            schema=schema or (tool.parameters if tool else None),
            prefill=messages[-1].content if messages[-1].role == "assistant" else "",
        )

    async def uses_tools(self, role: Role) -> bool:
        return "tools" in (await self._describe(role)).capabilities

    async def can_see(self, role: Role) -> bool:
        return "vision" in (await self._describe(role)).capabilities

    async def problem(self) -> str | None:
        """One line on what is missing and how to get it."""
        missing, failures = await self._survey()
        return " ".join(failures + ([str(MissingModelError(*missing))] if missing else [])) or None

    async def missing(self) -> list[str]:
        """The models that `pull` should fetch. For all else that is wrong, see `problem`."""
        return (await self._survey())[0]

    def pull(self, name: str) -> AsyncIterator[tuple[int, int]]:
        """Download a model into Ollama, yielding bytes completed and bytes in all."""
        return self._open_ollama().pull(name)

    async def warm(self) -> None:
        """Load the two everyday models ahead of the first question, which will report any failure."""
        for role in self._distinct(("chat", "sql")):
            try:
                await self._server(role).load(self.options.name(role))
            except RowcallError as error:
                log.debug("Could not warm %s: %s", self.options.name(role), error)

    async def close(self) -> None:
        for server in filter(None, (self._ollama, *self._others.values())):
            await server.close()

    def _server(self, role: Role) -> Server:
        name = self.options.server(role)
        if name is None:
            return self._open_ollama()
        if name not in self._others:
            from agent.models.compatible import Compatible

            self._others[name] = Compatible(name, self.options)
        return self._others[name]

    def _open_ollama(self) -> "Ollama":
        if self._ollama is None:
            from agent.models.ollama import Ollama

            self._ollama = Ollama(self.options)
        return self._ollama

    async def _describe(self, role: Role) -> ModelInfo:
        return await self._server(role).describe(self.options.name(role))

    def _distinct(self, roles: Iterable[Role]) -> Iterable[Role]:
        """One role for each model."""
        return {(self.options.server(role), self.options.name(role)): role for role in roles}.values()

    async def _survey(self) -> tuple[list[str], list[str]]:
        """The models that Ollama lacks, and each server's first other failure."""
        missing, failures = [], dict[str | None, str]()
        for role in self._distinct(ROLES):
            name, server = self.options.name(role), self.options.server(role)
            try:
                if server not in failures:
                    await self._server(role).check(name)
            except MissingModelError:
                missing.append(name)
            except UnavailableError as error:
                failures[server] = str(error)
        return missing, list(failures.values())
