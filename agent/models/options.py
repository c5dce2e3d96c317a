"""The [models] table of the settings."""

import os
import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field, PositiveFloat, PositiveInt, field_validator

from agent.models.address import parse_address
from agent.models.messages import Role
from agent.options import Options, Token, shaped

_SECONDS = re.compile(r"-?\d+(\.\d+)?")
_DURATION = re.compile(r"-?(\d+(\.\d+)?(ms|s|m|h))+")
_STAND_INS: dict[Role, Role] = {"reasoning": "sql", "vision": "chat"}
ModelName = Annotated[
    str, shaped(r"[\w/@][\w.:/@+-]*", "name a model as `ollama list` or its server does, like qwen3:8b")
]


class ServerOptions(Options):
    """An OpenAI-compatible server, which takes the roles that it lists from Ollama."""

    url: str
    roles: tuple[Role, ...]
    api_key: Token | None = None
    allow_remote: bool = False
    tools: bool = False
    parallel: PositiveInt = 4

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: str) -> str:
        try:
            parse_address(url)
            if not re.fullmatch(r"https?://[^@?#]+", url) or not urlsplit(url).hostname:
                raise ValueError
        except ValueError:
            raise ValueError("write it like http://127.0.0.1:8000/v1, and put any key in api_key") from None
        return url.rstrip("/").removesuffix("/chat/completions")


class ModelOptions(Options):
    chat: ModelName = "gemma3:12b"
    sql: ModelName = "qwen3:8b"
    reasoning: ModelName | None = None
    vision: ModelName | None = None
    host: str = Field(default_factory=lambda: os.getenv("OLLAMA_HOST", ""), validate_default=True, repr=False)
    allow_remote: bool = False
    context_tokens: PositiveInt = 8192
    keep_alive: str = Field(default="24h", coerce_numbers_to_str=True)
    timeout_s: PositiveFloat = 180
    queue_size: PositiveInt = 32
    samples: PositiveInt = 1
    servers: dict[str, ServerOptions] = Field(default_factory=dict)

    def name(self, role: Role) -> str:
        return getattr(self, role) or self.name(_STAND_INS[role])

    def server(self, role: Role) -> str | None:
        """A key of `servers`, or None for Ollama. A role with no model of its own follows its stand-in."""
        listing = next((name for name, server in self.servers.items() if role in server.roles), None)
        return listing if listing is not None or getattr(self, role) else self.server(_STAND_INS[role])

    @field_validator("servers")
    @classmethod
    def _check_roles(cls, servers: dict[str, ServerOptions]) -> dict[str, ServerOptions]:
        roles = [role for server in servers.values() for role in set(server.roles)]
        if shared := [role for role in roles if roles.count(role) > 1]:
            raise ValueError(f"list the role {shared[0]} under one server only")
        return servers

    @field_validator("host")
    @classmethod
    def _check_host(cls, host: str) -> str:
        parse_address(host)
        return host

    @field_validator("keep_alive")
    @classmethod
    def _check_duration(cls, duration: str) -> str:
        if _SECONDS.fullmatch(duration):
            return f"{duration}s"  # Ollama rejects text with no unit
        if not _DURATION.fullmatch(duration):
            raise ValueError("write a duration like 30m or 24h, or -1 for no limit")
        return duration
