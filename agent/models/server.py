"""What the client needs of a model server."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from agent.errors import RefusedError, UnavailableError
from agent.models.messages import Completion, Message, Tool

CONNECT_TIMEOUT_S = 3
LOOKUP_TIMEOUT_S = 15
SAMPLING_TEMPERATURE = 0.7

Json = dict[str, Any]


@dataclass(frozen=True)
class ModelInfo:
    capabilities: tuple[str, ...]  # in Ollama's words, such as "tools" and "vision"
    family: str = ""


@dataclass(frozen=True)
class Request:
    model: str
    info: ModelInfo
    messages: Sequence[Message]
    max_tokens: int
    sample: int
    tool: Tool | None
    schema: Json | None  # never with a tool, since its grammar would bar the call

    @property
    def temperature(self) -> float:
        return SAMPLING_TEMPERATURE if self.sample else 0


class Server(Protocol):
    async def describe(self, model: str) -> ModelInfo: ...

    async def check(self, model: str) -> None:
        """Raise UnavailableError unless the server is up and has the model."""

    async def load(self, model: str) -> None: ...

    async def complete(self, request: Request, progress: Callable[[str], None]) -> Completion:
        """The reply as the model wrote it."""

    async def close(self) -> None: ...


class MissingModelError(UnavailableError):
    """Of a model that Ollama could download."""

    def __init__(self, *names: str) -> None:
        commands = " and ".join(f"`ollama pull {name}`" for name in names)
        super().__init__(f"Ollama does not have {' or '.join(names)}: run {commands}.")


class TooSlowError(UnavailableError):
    def __init__(self, model: str, seconds: float) -> None:
        super().__init__(
            f"{model} took over {seconds:g} s: choose a smaller model or raise models.timeout_s."
        )


class TooLongError(RefusedError):
    def __init__(self, model: str, setting: str = "models.context_tokens") -> None:
        super().__init__(
            f"This is more than {model} can read at once: ask something narrower or raise {setting}."
        )


def has_cloud_tag(model: str) -> bool:
    """Ollama forwards such a name to its cloud, by either of its APIs."""
    return bool(re.search(r":([^:/]*-)?cloud$", model, re.IGNORECASE))


def one_line(reason: object) -> str:
    return " ".join(str(reason).split())[:200]
