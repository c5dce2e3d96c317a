"""A query that can be stored and run again, for any time window."""

from pydantic import BaseModel

from agent.read.window import Window


class Plan(BaseModel, frozen=True):
    source: str
    sql: str  # `:start` and `:end` stand for the first window's bounds, `:start2` and `:end2` for the next
    request: str = ""  # the standalone question that it answers
    windows: tuple[Window, ...] = ()
