"""What goes into the agent."""

from dataclasses import dataclass, field

MAX_QUESTION_CHARS = 1000


@dataclass(frozen=True)
class Rights:
    """What one chat may see. None means all; names are case-blind globs."""

    sources: tuple[str, ...] | None = None
    tables: tuple[str, ...] | None = None  # `table` or `schema.table`
    hidden_columns: tuple[str, ...] = ()  # `column`, `table.column` or `schema.table.column`


@dataclass(frozen=True)
class Question:
    text: str
    rights: Rights = Rights()
    user: str = ""  # whose turn it is in the model queue
    conversation: str | None = None  # follow-ups are read against earlier turns of the same id
    fresh: bool = False  # pass over the result cache
    deeper: bool = False  # explore it, even if one query would do
    picture: bytes | None = field(default=None, repr=False)  # answer from this, and not from the data
