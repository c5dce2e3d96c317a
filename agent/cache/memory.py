"""The cache in this process."""

import sys
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import NamedTuple

_ENTRY_OVERHEAD_BYTES = 200


class _Entry(NamedTuple):
    value: str
    expires: float
    size: int


class MemoryCache:
    """Past `max_bytes`, what has gone unused the longest is dropped."""

    def __init__(self, max_bytes: int = 16_000_000, clock: Callable[[], float] = time.time) -> None:
        self._max_bytes = max_bytes
        self._clock = clock  # the wall clock, since the monotonic one stops while a laptop sleeps
        self._entries: OrderedDict[str, _Entry] = OrderedDict()
        self._bytes = 0

    async def get(self, key: str) -> str | None:
        entry = self._entries.get(key)
        if entry is None or entry.expires <= self._clock():
            self._drop(key)
            return None
        self._entries.move_to_end(key)
        return entry.value

    async def set(self, key: str, value: str, ttl_s: float) -> None:
        self._drop(key)
        size = sys.getsizeof(key) + sys.getsizeof(value) + _ENTRY_OVERHEAD_BYTES
        if size > self._max_bytes:
            return
        self._entries[key] = _Entry(value, self._clock() + ttl_s, size)
        self._bytes += size
        while self._bytes > self._max_bytes:
            self._drop(next(iter(self._entries)))

    async def add(self, key: str, value: str, ttl_s: float) -> bool:
        if await self.get(key) is not None:
            return False
        await self.set(key, value, ttl_s)
        return True

    async def delete(self, key: str) -> None:
        self._drop(key)

    async def close(self) -> None:
        self._entries.clear()
        self._bytes = 0

    def _drop(self, key: str) -> None:
        if entry := self._entries.pop(key, None):
            self._bytes -= entry.size
