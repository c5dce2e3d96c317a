"""The questions in hand, kept in the store on a lease, so that a crash leaves nobody waiting."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

from adapters.messages import Incoming, Reply, Send, Stage
from adapters.waiter import Waiter
from agent.errors import UnavailableError
from bot.store.waiting import WaitingStore

log = logging.getLogger(__name__)

LEASE = timedelta(seconds=15)
RENEW_EVERY_S = 3
LOOK_EVERY_S = 1
PATIENCE_S = 1
TRIED_FOR = timedelta(hours=24)


class Journal:
    """Written beside the work, never ahead of it: no answer waits for the store."""

    def __init__(self, store: WaitingStore) -> None:
        self._store = store
        self._in_hand: dict[str, Waiter] = {}
        self._changed: set[str] = set()
        self._news = asyncio.Event()
        self._arriving: set[object] = set()
        self._unsaved: set[str] = set()
        self._settling = asyncio.Event()
        self._failed_at = datetime.min.replace(tzinfo=UTC)

    @contextmanager
    def arriving(self) -> Iterator[None]:
        """Around the checks that decide whether a message is taken in hand."""
        self._arriving.add(mark := object())
        try:
            yield
        finally:
            self._arriving.remove(mark)
            self._settling.set()

    @contextmanager
    def watching(self, incoming: Incoming, send: Send) -> Iterator[Send]:
        """The question is in hand until a reply has gone through the `send` that this yields."""
        key = f"{incoming.platform}:{incoming.event}"

        async def send_and_note(reply: Reply) -> str | None:
            message = await send(reply)
            if reply.stage is not Stage.PROGRESS:
                self._end(key)
            elif message and (waiter := self._in_hand.get(key)) and waiter.status != message:
                self._keep(waiter.model_copy(update={"status": message}))
            return message

        self._unsaved.add(key)
        self._keep(Waiter.of(key, incoming))
        try:
            yield send_and_note
        finally:
            self._end(key)

    async def saved(self) -> None:
        """Until the store knows of all that is in hand, unless it is slow or down."""
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_S):
                while (self._arriving or self._unsaved) and self._is_steady():
                    self._settling.clear()
                    await self._settling.wait()

    async def keep_writing(self) -> None:
        """Until cancelled."""
        clock = asyncio.get_running_loop().time
        renew_at = 0.0
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(renew_at):
                    await self._news.wait()
            if clock() >= renew_at:
                self._changed.update(self._in_hand)
                renew_at = clock() + RENEW_EVERY_S
            try:
                await self._write()
            except UnavailableError as error:
                if self._is_steady():
                    log.warning("Can't note the questions in hand, so a crash would lose them: %s", error)
                self._failed_at = datetime.now(UTC)
                await asyncio.sleep(PATIENCE_S)

    async def keep_recovering(self, tell: Callable[[Waiter], Awaitable[bool]]) -> None:
        """Until cancelled. `tell` says whether it is done with; if not, the waiter comes round again."""
        while True:
            now = datetime.now(UTC)
            try:
                # While the store was down, no replica could renew its leases.
                if self._is_steady() and (waiter := await self._store.claim(now, now + LEASE)):
                    is_ours = waiter.key in self._in_hand or waiter.key in self._changed
                    if not is_ours and (now - waiter.since > TRIED_FOR or await tell(waiter)):
                        self._note_change(waiter.key)
                    continue
            except UnavailableError:
                self._failed_at = datetime.now(UTC)
            await asyncio.sleep(LOOK_EVERY_S)

    async def close(self) -> None:
        with suppress(UnavailableError, TimeoutError):
            async with asyncio.timeout(PATIENCE_S):
                await self._write()

    def _keep(self, waiter: Waiter) -> None:
        self._in_hand[waiter.key] = waiter
        self._note_change(waiter.key)

    def _end(self, key: str) -> None:
        if self._in_hand.pop(key, None):
            self._unsaved.discard(key)
            self._settling.set()
            self._note_change(key)

    def _note_change(self, key: str) -> None:
        self._changed.add(key)
        self._news.set()

    def _is_steady(self) -> bool:
        return datetime.now(UTC) - self._failed_at > LEASE

    async def _write(self) -> None:
        self._news.clear()
        keys, self._changed = self._changed, set()
        try:
            if keys:
                waiting = [self._in_hand[key] for key in keys if key in self._in_hand]
                await self._store.replace(keys, waiting, datetime.now(UTC) + LEASE)
        except BaseException:
            self._changed |= keys
            self._news.set()
            raise
        self._unsaved -= keys
        self._settling.set()
