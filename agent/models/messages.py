"""What is said to a model, and what comes back."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

Role = Literal["chat", "sql", "reasoning", "vision"]
ROLES: tuple[Role, ...] = get_args(Role)

# Tokenizers split numbers into digits, and may spend a token on each byte of a rare character.
_TOKEN = re.compile(rb"[A-Z]?[a-z]{1,4}|[A-Z]{1,2}| +(?=[ \d])|[^ ]")


@dataclass(frozen=True)
class Message:
    role: str  # system, user or assistant
    content: str
    images: tuple[bytes, ...] = field(default=(), repr=False)  # PNG, JPEG, GIF or WebP files


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]  # a JSON schema


@dataclass(frozen=True)
class Completion:
    text: str  # with no thinking; where code or JSON was wanted, with no fence or prose around the fence
    arguments: dict[str, Any] | None = None  # of the tool's call, or the object that fits the schema
    complete: bool = True  # false if what was wanted was cut off, or the model looped
    logprobs: tuple[float, ...] = ()  # of each token that the model wrote


def estimate_tokens(text: str) -> int:
    """Errs high."""
    return len(_TOKEN.findall(text.encode(errors="replace")))


def as_lines(rows: Iterable[Iterable[object]], longest_cell: int) -> str:
    """For a model to read. A line break in a cell could pass for the end of the data."""
    return "\n".join(" | ".join(" ".join(str(cell).split())[:longest_cell] for cell in row) for row in rows)
