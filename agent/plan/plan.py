"""A query that can be stored and run again, for any time window."""

from typing import TYPE_CHECKING, Self

from pydantic import BaseModel

from agent.read.window import Window

if TYPE_CHECKING:
    from agent.read.reading import Reading


class Plan(BaseModel, frozen=True):
    source: str
    sql: str  # `:start` and `:end` stand for the first window's bounds, `:start2` and `:end2` for the next
    request: str = ""  # the standalone question that it answers
    windows: tuple[Window, ...] = ()
    ranked_by: int | None = None  # the column that a closing LIMIT cuts by, where a tie matters

    @classmethod
    def of(cls, sql: str, reading: "Reading", source: str) -> Self:
        return cls(source=source, sql=sql, request=reading.text, windows=windows_used(sql, reading.windows))


def windows_used(sql: str, windows: tuple[Window, ...]) -> tuple[Window, ...]:
    """None, if the query has no parameter for them."""
    return windows if ":start" in sql or ":end" in sql else ()
