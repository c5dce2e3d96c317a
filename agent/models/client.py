"""The two models, as the rest of the agent sees them."""

import logging
import re
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from agent.errors import RowcallError, UnavailableError
from agent.models.messages import Completion, Message, Role, Tool
from agent.models.options import ModelOptions
from agent.models.queue import FairQueue
from agent.models.replies import read_reply

if TYPE_CHECKING:
    from agent.models.ollama import ModelInfo, Ollama

log = logging.getLogger(__name__)

SAMPLING_TEMPERATURE = 0.7


class Models:
    def __init__(self, options: ModelOptions) -> None:
        self.options = options
        self._names = list(dict.fromkeys((options.chat, options.sql)))
        self._queue = FairQueue(options.queue_size)
        self._ollama: Ollama | None = None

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
        name = self._name(role)
        info = await self._describe(name)
        body = self._body(name, messages, info, max_tokens, sample)
        if tool and "tools" in info.capabilities:  # never with a format, whose grammar bars the call
            body["tools"] = [{"type": "function", "function": asdict(tool)}]
            schema = tool.parameters
        elif schema:
            body["format"] = schema
        async with self._queue.turn(user, lambda: progress("Waiting for the model, which is busy")):
            if not await self._server.is_loaded(name):
                progress(f"{name} is loading")
            response = await self._server.chat(body)
        return read_reply(
            _as_completion(response),
            wants_query=role == "sql",
            schema=schema or (tool.parameters if tool else None),
            prefill=messages[-1].content if messages[-1].role == "assistant" else "",
        )

    async def uses_tools(self, role: Role) -> bool:
        return "tools" in (await self._describe(self._name(role))).capabilities

    async def problem(self) -> str | None:
        """One line on what is missing and how to get it."""
        from agent.models.ollama import MissingModelError

        try:
            missing = await self._find_missing()
        except UnavailableError as error:
            return str(error)
        return str(MissingModelError(*missing)) if missing else None

    async def missing(self) -> list[str]:
        """The models that `pull` should fetch. Empty if something else is wrong: see `problem`."""
        try:
            return await self._find_missing()
        except UnavailableError:
            return []

    def pull(self, name: str) -> AsyncIterator[tuple[int, int]]:
        """Download a model, yielding bytes completed and bytes in all."""
        return self._server.pull(name)

    async def warm(self) -> None:
        """Load the models ahead of the first question, which will report any failure."""
        for name in self._names:
            try:
                await self._describe(name)
                await self._server.chat(self._load_request(name))
            except RowcallError as error:
                log.debug("Could not warm %s: %s", name, error)

    async def close(self) -> None:
        if self._ollama:
            await self._ollama.close()

    @property
    def _server(self) -> "Ollama":
        if self._ollama is None:
            from agent.models.ollama import Ollama  # most questions need no model, nor the time to import

            self._ollama = Ollama(self.options)
        return self._ollama

    def _name(self, role: Role) -> str:
        return self.options.sql if role == "sql" else self.options.chat

    async def _describe(self, name: str) -> "ModelInfo":
        """Asked anew each time: a name can be pointed at the cloud while we run."""
        await self._server.check_version()
        return await self._server.describe(name)

    async def _find_missing(self) -> list[str]:
        from agent.models.ollama import MissingModelError

        missing = []
        for name in self._names:
            try:
                await self._describe(name)
            except MissingModelError:
                missing.append(name)
        return missing

    def _load_request(self, name: str) -> dict[str, Any]:
        """The start of every request, since one with another `num_ctx` would reload the model."""
        return {
            "model": name,
            "stream": False,
            "keep_alive": self.options.keep_alive,
            "options": {"num_ctx": self.options.context_tokens},
        }

    def _body(
        self, name: str, messages: Sequence[Message], info: "ModelInfo", max_tokens: int, sample: int
    ) -> dict[str, Any]:
        body = self._load_request(name)
        body["options"] |= {
            "num_predict": max_tokens,
            "temperature": SAMPLING_TEMPERATURE if sample else 0,
            "seed": sample,
            "repeat_penalty": 1,  # SQL has to repeat names
        }
        return body | {
            "messages": [{"role": m.role, "content": _without_image_marks(m.content)} for m in messages],
            "think": "low" if info.family == "gptoss" else False,  # gpt-oss can't turn it off
            "truncate": False,  # or a long prompt would lose its start in silence
            "shift": False,  # and so would one that the reply outgrows
            "logprobs": True,
        }


def _without_image_marks(text: str) -> str:
    """Ollama takes `[img-0]` for an attached image, and fails when there is none."""
    return re.sub(r"\[img-(\d+)\]", r"[img \1]", text)


def _as_completion(response: dict[str, Any]) -> Completion:
    message = response.get("message", {})
    calls = message.get("tool_calls")
    return Completion(
        text=message.get("content", ""),
        arguments=calls[0]["function"]["arguments"] if calls else None,
        complete=response.get("done_reason") == "stop",  # a token loop ends with 200 and no reason
        logprobs=tuple(token["logprob"] for token in response.get("logprobs") or ()),
    )
