"""The [models] table of the settings."""

import os
import re

from pydantic import Field, PositiveFloat, PositiveInt, field_validator

from agent.models.address import parse_address
from agent.options import Options

_SECONDS = re.compile(r"-?\d+(\.\d+)?")
_DURATION = re.compile(r"-?(\d+(\.\d+)?(ms|s|m|h))+")


class ModelOptions(Options):
    chat: str = "gemma3:12b"
    sql: str = "qwen3:8b"
    host: str = Field(default_factory=lambda: os.getenv("OLLAMA_HOST", ""), validate_default=True, repr=False)
    allow_remote: bool = False
    context_tokens: PositiveInt = 8192
    keep_alive: str = Field(default="24h", coerce_numbers_to_str=True)
    timeout_s: PositiveFloat = 180
    queue_size: PositiveInt = 32
    samples: PositiveInt = 1

    @field_validator("chat", "sql")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w.:/-]*", name):
            raise ValueError("name a model as `ollama list` does, like qwen3:8b")
        return name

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
