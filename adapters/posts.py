"""Messages that answer no question: where they go, and how sending them fails."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Protocol, Self

from adapters.charts import Chart
from adapters.messages import Part
from agent.errors import RowcallError

Page = tuple[Part, ...]
Post = Page | Chart  # one message

_ADDRESSES = {
    "slack": r"([A-Z][A-Z0-9]+)()",
    "telegram": r"(-?\d+)(?:/(\d{1,10}))?",
    "gotify": r"([\w-]+)()",
}


@dataclass(frozen=True)
class Destination:
    platform: str
    chat: str  # for Gotify, the name that the settings give an application
    topic: int | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        platform, _, address = (piece.strip() for piece in text.partition(":"))
        platform = platform.lower()
        if platform not in _ADDRESSES or not (match := re.fullmatch(_ADDRESSES[platform], address)):
            raise ValueError(
                "write a destination as slack:C012ABCDEF (an id, not a name), telegram:-100123,"
                " telegram:-100123/TOPIC or gotify:NAME"
            )
        return cls(platform, match[1], int(match[2]) if match[2] else None)

    def __str__(self) -> str:
        return f"{self.platform}:{self.chat}" + (f"/{self.topic}" if self.topic else "")


class DeliveryError(RowcallError):
    """Sending it again would change nothing."""


class TryLaterError(DeliveryError):
    def __init__(self, reason: str, wait_s: float = 0) -> None:
        super().__init__(reason)
        self.wait_s = wait_s  # the least that the platform asked for


class ChatMovedError(DeliveryError):
    def __init__(self, chat: str) -> None:
        super().__init__(f"The chat has moved to {chat}.")
        self.chat = chat


class Sender(Protocol):
    async def send(self, destination: Destination, post: Post) -> None:
        """One attempt, with no retry of its own, which could send twice. Raises DeliveryError."""

    async def close(self) -> None: ...


def retry_after_s(headers: Mapping[str, str]) -> float:
    """The Retry-After header, which holds either seconds or a date."""
    value = headers.get("Retry-After", "").strip()
    if value.isdecimal():
        return float(value)
    with suppress(ValueError, TypeError):
        return max(0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
    return 0
