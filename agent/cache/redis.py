"""The cache in Redis, and in this process for as long as Redis is down."""

import asyncio
import logging
import math
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, RedisError, ResponseError

from agent.cache.memory import MemoryCache
from agent.errors import RowcallError

log = logging.getLogger(__name__)

PREFIX = "rowcall:"
TIMEOUT_S = 0.5
RETRY_EVERY_S = 1.0
MAX_UNSENT_KEYS = 50_000
_FAILURES = (RedisError, OSError)


class RedisCache:
    """One failure starts an outage. It ends when Redis has been told of every change made meanwhile."""

    def __init__(self, url: str) -> None:
        self._redis = _client(url)
        self._local = MemoryCache()
        self._unsent: dict[str, float] = {}  # keys changed during the outage, and when they expire
        self._lost_track = False  # too many keys changed to list
        self._outage: asyncio.Task[None] | None = None

    async def get(self, key: str) -> str | None:
        if not self._outage:
            with self._watch():
                value = await self._redis.get(PREFIX + key)
                return value if isinstance(value, str) else None
        return await self._local.get(key)

    async def set(self, key: str, value: str, ttl_s: float) -> None:
        if not self._outage:
            with self._watch():
                await self._redis.set(PREFIX + key, value, px=_milliseconds(ttl_s))
                return
        await self._local.set(key, value, ttl_s)
        self._note_change(key, ttl_s)

    async def add(self, key: str, value: str, ttl_s: float) -> bool:
        if not self._outage:
            with self._watch():
                return bool(await self._redis.set(PREFIX + key, value, px=_milliseconds(ttl_s), nx=True))
        if added := await self._local.add(key, value, ttl_s):
            self._note_change(key, ttl_s)
        return added

    async def delete(self, key: str) -> None:
        if not self._outage:
            with self._watch():
                await self._redis.delete(PREFIX + key)
                return
        await self._local.delete(key)
        self._note_change(key, 0)

    async def close(self) -> None:
        if self._outage:
            self._outage.cancel()
            await asyncio.gather(self._outage, return_exceptions=True)
            with suppress(*_FAILURES):
                await self._catch_up()
        with suppress(*_FAILURES):
            await self._redis.aclose()

    @contextmanager
    def _watch(self) -> Iterator[None]:
        """Swallow a failure of Redis, and start an outage."""
        try:
            yield
        except _FAILURES as error:
            if not self._outage:
                log.warning("Redis %s. Caching in this process until it works.", _complaint(error))
                self._outage = asyncio.create_task(self._recover())

    def _note_change(self, key: str, ttl_s: float) -> None:
        self._unsent[key] = time.time() + ttl_s
        if len(self._unsent) > MAX_UNSENT_KEYS:
            self._unsent.clear()
            self._lost_track = True

    async def _recover(self) -> None:
        while self._outage:
            await asyncio.sleep(RETRY_EVERY_S)
            with suppress(*_FAILURES):
                await self._catch_up()
                await self._local.close()
                self._outage = None
        log.info("Redis works again.")

    async def _catch_up(self) -> None:
        # A thawed Redis still runs the commands that timed out; a round trip puts ours after them.
        await self._redis.ping()
        while self._lost_track or self._unsent:
            await (self._delete_all() if self._lost_track else self._send_oldest_change())

    async def _send_oldest_change(self) -> None:
        key = next(iter(self._unsent))
        expires = self._unsent.pop(key)  # first, so that a change made while we wait is listed anew
        try:
            if (value := await self._local.get(key)) is None:
                await self._redis.delete(PREFIX + key)
            else:
                await self._redis.set(PREFIX + key, value, px=_milliseconds(expires - time.time()))
        except BaseException:
            self._unsent.setdefault(key, expires)
            raise

    async def _delete_all(self) -> None:
        self._lost_track = False
        try:
            async for key in self._redis.scan_iter(f"{PREFIX}*", count=1000):
                await self._redis.delete(key)
        except BaseException:
            self._lost_track = True
            raise


def _client(url: str) -> Redis:
    try:
        parts = urlsplit(url)
        if parts.scheme != "unix" and (parts.fragment or not re.fullmatch(r"/?\d*", parts.path)):
            raise ValueError  # redis-py would use database 0, or take part of a password for the host
        pool = BlockingConnectionPool.from_url(
            url,
            max_connections=16,
            timeout=TIMEOUT_S,
            socket_timeout=TIMEOUT_S,
            socket_connect_timeout=TIMEOUT_S,
            retry=Retry(NoBackoff(), 0),
            decode_responses=True,
            encoding_errors="surrogatepass",
        )
        pool.make_connection()  # type: ignore[no-untyped-call]  # no I/O; fails on an unknown parameter
    except (ValueError, TypeError, RedisError):
        raise RowcallError("The Redis URL is not valid: write it like redis://localhost:6379/0.") from None
    return Redis.from_pool(pool)


def _milliseconds(seconds: float) -> int:
    return max(1, math.ceil(seconds * 1000))


def _complaint(error: Exception) -> str:
    """In our own words, since Redis may quote the command, password and all."""
    if isinstance(error, AuthenticationError):
        return "refused the login: check the user and password in its URL"
    if isinstance(error, ResponseError):
        return "refused a command: check the database number in its URL, and that it is writable and not full"
    return "does not answer: check its URL, and that it is running"
