"""Somebody who is waiting for a reply. Never what they asked."""

from datetime import UTC, datetime
from typing import Self

from pydantic import BaseModel

from adapters.messages import Incoming

APOLOGY = "I was stopped before I could answer: please ask again shortly."


class Waiter(BaseModel, frozen=True):
    key: str
    since: datetime
    platform: str
    chat: str
    user: str
    topic: int | None
    is_press: bool
    status: str = ""  # the message that shows the wait, if the platform gave its id

    @classmethod
    def of(cls, key: str, incoming: Incoming) -> Self:
        return cls(
            key=key,
            since=datetime.now(UTC),
            platform=incoming.platform,
            chat=incoming.chat,
            user=incoming.user,
            topic=incoming.topic,
            is_press=incoming.card is not None,
        )
