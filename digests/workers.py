"""Working through whatever the store says is due."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Generic, TypeVar

from agent.errors import RowcallError

log = logging.getLogger(__name__)

POLL_S = 1
STORE_PAUSE_S = 5

T = TypeVar("T")


class Workers(Generic[T]):
    """Work that fails or is cut short stays claimed for a while, and then comes round again."""

    def __init__(
        self, claim: Callable[[int], Awaitable[Sequence[T]]], work: Callable[[T], Awaitable[None]], count: int
    ) -> None:
        self._claim = claim
        self._work = work
        self._count = count
        self._busy: set[asyncio.Task[None]] = set()
        self._news = asyncio.Event()

    def wake(self) -> None:
        self._news.set()

    async def drain(self) -> None:
        """Until nothing is due."""
        while await self._take():
            await asyncio.wait(self._busy)

    async def keep_working(self, grace_s: float) -> None:
        """Until cancelled; then work in hand gets a last moment."""
        try:
            while True:
                self._news.clear()
                try:
                    await self._take()
                except Exception as error:
                    _log_failure(error)
                    await asyncio.sleep(STORE_PAUSE_S)
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL_S):
                        await self._news.wait()
        finally:
            if self._busy:
                await asyncio.wait(self._busy, timeout=grace_s)
            for task in self._busy:
                task.cancel()
            await asyncio.gather(*self._busy, return_exceptions=True)

    async def _take(self) -> bool:
        free = self._count - len(self._busy)
        items = await self._claim(free) if free else ()
        for item in items:
            task = asyncio.create_task(self._do(item))
            self._busy.add(task)
            task.add_done_callback(self._busy.discard)
        return bool(items)

    async def _do(self, item: T) -> None:
        try:
            await self._work(item)
        except Exception as error:
            _log_failure(error)
        self.wake()


def _log_failure(error: Exception) -> None:
    if isinstance(error, RowcallError):
        log.warning("Digests are held up: %s", error)
    else:
        log.error("Digests are held up by a bug.", exc_info=error)
