"""Text under keys, for a limited time."""

from typing import Protocol

from agent.cache.memory import MemoryCache


class Cache(Protocol):
    """No method fails or waits long: the worst that happens is a miss."""

    async def get(self, key: str) -> str | None: ...

    async def set(self, key: str, value: str, ttl_s: float) -> None: ...

    async def add(self, key: str, value: str, ttl_s: float) -> bool:
        """Set the key only if it is absent, and say whether it was."""

    async def delete(self, key: str) -> None: ...

    async def close(self) -> None: ...


def open_cache(redis_url: str | None) -> Cache:
    """Connects on first use. RowcallError on a bad URL."""
    if not redis_url:
        return MemoryCache()
    from agent.cache.redis import RedisCache

    return RedisCache(redis_url)
