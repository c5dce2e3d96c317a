"""What goes into the agent."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from hashlib import sha256

from agent.errors import RefusedError

MAX_QUESTION_CHARS = 1000


@dataclass(frozen=True)
class Rights:
    """What one chat may see. None means all; names are case-blind globs."""

    sources: tuple[str, ...] | None = None
    tables: tuple[str, ...] | None = None  # `table` or `schema.table`
    hidden_columns: tuple[str, ...] = ()  # `column`, `table.column` or `schema.table.column`

    @property
    def fingerprint(self) -> str:
        return sha256(repr(self).encode()).hexdigest()[:16]

    def allows(self, source: str) -> bool:
        return self.sources is None or matches(self.sources, source)


@dataclass(frozen=True)
class Question:
    text: str
    rights: Rights = Rights()
    user: str = ""  # whose turn it is in the model queue
    conversation: str | None = None  # follow-ups are read against earlier turns of the same id
    fresh: bool = False  # pass over the result cache
    deeper: bool = False  # explore it, even if one query would do
    picture: bytes | None = field(default=None, repr=False)  # answer from this, and not from the data


def matches(patterns: tuple[str, ...], *names: str) -> bool:
    """By case-blind glob, or as written, since a name may itself hold a bracket."""
    lowered = [(name.lower(), pattern.lower()) for pattern in patterns for name in names]
    return any(name == pattern or fnmatchcase(name, pattern) for name, pattern in lowered)


def require_a_question(text: str) -> None:
    if len(text) > MAX_QUESTION_CHARS:
        raise RefusedError(f"That question has {len(text):,} characters; keep it to {MAX_QUESTION_CHARS:,}.")
    if not any(map(str.isalnum, text)):
        raise RefusedError('The question is empty: ask something like "how many rows were added today?".')
