"""Who asked what, and how it went. Written behind the reply, and never with a row of a result."""

import asyncio
import logging
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING
from uuid import uuid4

from pydantic import BaseModel, Field

from agent.errors import UnavailableError

if TYPE_CHECKING:
    from bot.store.audit import AuditStore

log = logging.getLogger(__name__)

GATHER_S = 0.1  # so that a busy bot writes few transactions
RETRY_S = 5
BATCH = 1000
MAX_WAITING = 20_000
PRUNE_EVERY_S = 3600


class Entry(BaseModel, frozen=True):
    id: str = Field(default_factory=lambda: uuid4().hex)
    at: datetime
    platform: str
    chat: str
    user: str
    command: str
    question: str
    sql: str | None
    outcome: str
    route: str | None
    ms: float


class AuditLog:
    """What the store won't take waits in memory, and in the last resort goes to the process's log."""

    def __init__(self, store: "AuditStore", days: int) -> None:
        self._store = store
        self._kept_for = timedelta(days=days)
        self._waiting: list[Entry] = []
        self._news = asyncio.Event()

    def record(self, entry: Entry) -> None:
        if len(self._waiting) < MAX_WAITING:
            self._waiting.append(entry)
            self._news.set()
        else:
            _spill(entry)

    async def keep_writing(self) -> None:
        """Until cancelled."""
        pause_s = RETRY_S / 5
        while True:
            await self._news.wait()
            await asyncio.sleep(GATHER_S)
            try:
                await self._write()
                pause_s = RETRY_S / 5
            except UnavailableError as error:
                log.warning("The audit log is held up: %s", error)
                await asyncio.sleep(pause_s)
                pause_s = min(2 * pause_s, RETRY_S)

    async def keep_pruning(self) -> None:
        """Until cancelled."""
        while True:
            with suppress(UnavailableError):
                await self._store.prune(datetime.now(UTC) - self._kept_for)
            await asyncio.sleep(PRUNE_EVERY_S)

    async def close(self) -> None:
        with suppress(UnavailableError, TimeoutError):
            async with asyncio.timeout(RETRY_S):
                await self._write()
        for entry in self._waiting:
            _spill(entry)

    async def _write(self) -> None:
        while batch := self._waiting[:BATCH]:
            await self._store.add(batch)
            del self._waiting[: len(batch)]
        self._news.clear()


def _spill(entry: Entry) -> None:
    log.error("Not in the audit log: %s", entry.model_dump_json())
