import asyncio
import signal
from contextlib import asynccontextmanager

import pytest

from agent.cache import redis
from agent.cache.memory import MemoryCache
from agent.cache.store import open_cache
from agent.errors import RowcallError
from tests.servers import Redis


@asynccontextmanager
async def opened(url):
    cache = open_cache(url)
    try:
        yield cache
    finally:
        await cache.close()


async def eventually(condition):
    for _ in range(1000):
        if condition():
            return
        await asyncio.sleep(0.01)
    pytest.fail("it never happened")


@pytest.fixture(params=["memory", "redis", "redis down"])
async def cache(request, redis_url, closed_port):
    urls = {"memory": None, "redis": redis_url, "redis down": f"redis://127.0.0.1:{closed_port}"}
    async with opened(urls[request.param]) as cache:
        yield cache


@pytest.mark.parametrize("text", ["plain", "", "猫 \0 \ud83d"])
async def test_set_get_delete(cache, text):
    assert await cache.get(text) is None
    await cache.set(text, text, 60)
    assert await cache.get(text) == text
    await cache.delete(text)
    assert await cache.get(text) is None


async def test_one_of_many_adds_wins(cache):
    added = await asyncio.gather(*(cache.add("key", str(number), 60) for number in range(150)))
    assert added.count(True) == 1
    assert await cache.get("key") == str(added.index(True))


async def test_memory_entries_expire():
    now = 0
    cache = MemoryCache(clock=lambda: now)
    await cache.set("key", "old", 10)
    now = 9
    assert await cache.get("key") == "old"
    now = 10
    assert await cache.add("key", "new", 10)


async def test_memory_drops_the_least_used_when_full():
    cache = MemoryCache(max_bytes=25_000)
    for key in "abaac":
        await cache.set(key, "x" * 10_000, 60)
        await cache.get("a")
    assert [key for key in "abc" if await cache.get(key)] == ["a", "c"]
    await cache.set("a", "x" * 30_000, 60)
    assert [key for key in "abc" if await cache.get(key)] == ["c"]


async def test_redis_keys_are_prefixed_shared_and_expire(redis_server, redis_url):
    async with opened(redis_url) as one, opened(redis_url) as other:
        await one.set("key", "value", 59.5)
        assert await other.get("key") == "value"
    assert 0 < redis_server.command("PTTL", "rowcall:key") <= 59_500


@pytest.mark.parametrize(
    "url",
    [
        "localhost:6379",
        "http://:hunter2@localhost",
        "redis://:hunter2@localhost:port",
        "redis://:1/hunter2@localhost",
        "redis://localhost/cache",
        "redis://localhost?hunter2=1",
    ],
)
def test_a_bad_url_is_explained_and_not_quoted(url):
    with pytest.raises(RowcallError, match=r"^The Redis URL is not valid: write it like [\w:/]+\.$"):
        open_cache(url)


async def test_a_wrong_password_is_reported_once_and_not_quoted(redis_server, caplog):
    async with opened(redis_server.url.replace("//", "//me:hunter2@")) as cache:
        await cache.set("key", "value", 60)
        assert await cache.get("key") == "value"
    assert caplog.text.count("refused the login") == 1
    assert "hunter2" not in caplog.text


class TestOutage:
    @pytest.fixture
    def server(self):
        with Redis() as server:
            yield server

    @pytest.fixture
    async def cache(self, server, monkeypatch, caplog):
        caplog.set_level("INFO")
        monkeypatch.setattr(redis, "RETRY_EVERY_S", 0.02)
        async with opened(server.url) as cache:
            for key in ("kept", "changed", "deleted"):
                await cache.set(key, "old", 60)
            yield cache

    async def test_changes_made_while_frozen_hold_after_the_thaw(self, server, cache, caplog):
        server.process.send_signal(signal.SIGSTOP)
        await cache.set("deleted", "sent, but never answered", 60)
        await cache.set("changed", "new", 60)
        await cache.delete("deleted")
        server.process.send_signal(signal.SIGCONT)
        await eventually(lambda: "works again" in caplog.text)
        assert [await cache.get(key) for key in ("kept", "changed", "deleted")] == ["old", "new", None]
        assert 0 < server.command("TTL", "rowcall:changed") <= 60

    async def test_only_the_first_call_waits_for_a_frozen_redis(self, server, cache):
        server.process.send_signal(signal.SIGSTOP)
        await cache.set("changed", "new", 60)
        with pytest.raises(StopIteration, match="new"):
            cache.get("changed").send(None)  # finishes without once suspending

    async def test_a_restart_from_disk_does_not_bring_back_what_was_deleted(self, server, cache, caplog):
        server.command("SAVE")
        server.stop()
        await cache.delete("deleted")
        server.start()
        await eventually(lambda: "works again" in caplog.text)
        assert [await cache.get(key) for key in ("kept", "deleted")] == ["old", None]

    async def test_too_many_changes_to_list_clear_our_keys_only(self, server, cache, caplog, monkeypatch):
        monkeypatch.setattr(redis, "MAX_UNSENT_KEYS", 2)
        server.command("SET", "theirs", "1")
        server.command("SAVE")
        server.stop()
        for key in ("deleted", "a", "b", "c"):
            await cache.delete(key)
        server.start()
        await eventually(lambda: "works again" in caplog.text)
        assert server.command("KEYS", "*") == ["theirs"]

    async def test_closing_sends_what_is_still_unsent(self, server, cache):
        server.command("SAVE")
        server.stop()
        await cache.delete("deleted")
        server.start()
        await cache.close()
        assert sorted(server.command("KEYS", "*")) == ["rowcall:changed", "rowcall:kept"]
