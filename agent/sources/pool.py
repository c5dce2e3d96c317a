"""A bounded set of connections, opened on demand.

psycopg_pool connects in the background, so a wrong password would surface only as a timeout.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, Protocol, TypeVar

from agent.errors import RefusedError, UnavailableError
from agent.sources.options import Limits


class Connection(Protocol):
    @property
    def is_ready(self) -> bool:
        """Open, and in the middle of nothing."""

    async def close(self) -> None: ...


class ConnectionLostError(UnavailableError):
    """The other end went away."""


C = TypeVar("C", bound=Connection)
T = TypeVar("T")


class Pool(Generic[C]):
    def __init__(self, connect: Callable[[], Awaitable[C]], limits: Limits) -> None:
        self._connect = connect
        self._wait_s = limits.query_timeout_s + limits.connect_timeout_s
        self._slots = asyncio.Semaphore(limits.connections)
        self._idle: list[C] = []
        self._closed = False

    async def run(self, work: Callable[[C], Awaitable[T]]) -> T:
        """Do `work` on one connection. It must only read, since it may be started twice."""
        try:
            async with asyncio.timeout(self._wait_s):
                await self._slots.acquire()
        except TimeoutError:
            raise RefusedError("The database is busy with other questions; ask again in a moment.") from None
        try:
            if self._idle:
                try:
                    return await self._use(self._idle.pop(), work)
                except ConnectionLostError:  # most likely a restart, which ended the others too
                    await self._close_idle()
            return await self._use(await self._connect(), work)
        finally:
            self._slots.release()

    async def close(self) -> None:
        self._closed = True
        await self._close_idle()

    async def _use(self, connection: C, work: Callable[[C], Awaitable[T]]) -> T:
        try:
            return await work(connection)
        finally:
            if connection.is_ready and not self._closed:
                self._idle.append(connection)
            else:
                await connection.close()

    async def _close_idle(self) -> None:
        while self._idle:
            await self._idle.pop().close()
