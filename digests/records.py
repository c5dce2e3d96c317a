"""What is kept durably, and the store that keeps it."""

from collections.abc import Collection, Sequence
from datetime import datetime
from decimal import Decimal
from enum import StrEnum, auto
from typing import Protocol
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from adapters.posts import Post
from agent.plan.plan import Plan
from digests.definition import AlertOptions, Definition


class Memory(BaseModel, frozen=True):
    """What one destination has been told. Each has its own, since each has its own rights."""

    firing_since: datetime | None = None
    failures: int = 0  # checks in a row
    failure_told: bool = False
    barred: bool = False  # the admins know that it has no access
    past: dict[str, dict[datetime, Decimal]] = {}  # present states, by query and by the start of the period


class Digest(BaseModel, frozen=True):
    """Also an alert."""

    name: str
    definition: Definition
    zone: ZoneInfo
    next_run: datetime | None  # None while paused
    from_file: bool = False
    # By the fingerprint of the rights that it was read with, a space, and the phrase.
    plans: dict[str, Plan] = {}
    vocabulary: str = ""  # a fingerprint of the glossary and the sources by which those were resolved
    memories: dict[str, Memory] = {}  # by destination
    version: str = ""  # set by the store; empty until it is stored

    @property
    def kind(self) -> str:
        return "alert" if isinstance(self.definition, AlertOptions) else "digest"

    @property
    def title(self) -> str:
        words = self.name.replace("_", " ").replace("-", " ")
        return self.definition.title or words.capitalize()


class State(StrEnum):
    PENDING = auto()
    SENT = auto()
    FAILED = auto()


class Delivery(BaseModel, frozen=True):
    """An entry of the outbox. Its first four fields are its key."""

    digest: str
    scheduled_at: datetime
    destination: str
    about: str = ""  # in a notice to an admin, the destination that failed
    zone: ZoneInfo
    queued_at: datetime
    next_attempt: datetime
    posts: tuple[Post, ...] = ()  # those still to be sent
    rights: str = ""  # the fingerprint of those that its figures were read with
    begun: bool = False  # some have been
    state: State = State.PENDING
    failures: int = 0
    error: str = ""
    version: str = ""  # set by the store


class Store(Protocol):
    """Shared by every process. A record is saved only if nobody else has saved it since it was read."""

    async def digests(self) -> list[Digest]: ...

    async def digest(self, name: str) -> Digest | None: ...

    async def save_digest(self, digest: Digest, deliveries: Sequence[Delivery] = ()) -> bool:
        """With its deliveries, all or nothing. Ends any claim on it."""

    async def remove_digest(self, name: str) -> None:
        """With its entries in the outbox."""

    async def claim_digests(self, now: datetime, until: datetime, limit: int) -> list[Digest]:
        """Those that are due, which nobody else is given before `until`."""

    async def enqueue(self, deliveries: Sequence[Delivery]) -> None: ...

    async def claim_deliveries(
        self, now: datetime, until: datetime, limit: int, destinations: Collection[str] | None = None
    ) -> list[Delivery]:
        """The oldest pending one of each destination, if it is due. Its next attempt moves to `until`."""

    async def save_delivery(self, delivery: Delivery, notices: Sequence[Delivery] = ()) -> Delivery | None:
        """As saved, or None if it is no longer the caller's."""

    async def deliveries(self, digest: str, scheduled_at: datetime) -> list[Delivery]:
        """Those of one run, less notices."""

    async def latest_deliveries(self) -> list[Delivery]:
        """The latest in each state, for each digest and destination, less notices. Oldest first."""

    async def prune_deliveries(self, before: datetime) -> None: ...

    async def chat_move(self, chat: str) -> tuple[str, str] | None:
        """The old and the new id of a chat that has moved, given either."""

    async def save_chat_move(self, old: str, new: str) -> None: ...
