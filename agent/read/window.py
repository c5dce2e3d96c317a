"""A stretch of time."""

from datetime import datetime

from pydantic import BaseModel


class Window(BaseModel, frozen=True):
    """Half-open, in the configured zone. A missing bound is open."""

    start: datetime | None
    end: datetime | None
    phrase: str = ""  # as it was typed
    ahead: bool = False  # runs on from now, so a column of dates includes today
