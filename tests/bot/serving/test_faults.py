"""One real process, under traffic from every door, while what it relies on fails."""

import asyncio
import re
import signal
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import count
from socket import SHUT_RDWR

import pytest
import pytest_asyncio

from tests.bot.serving.running import HARD, LOYAL, SHOP, TOKEN, execute, running, until
from tests.fakes import ollama as fake_ollama
from tests.fakes.slack import CHANNEL, FakeSlack
from tests.fakes.telegram import USER, ApiError, FakeTelegram

pytestmark = pytest.mark.asyncio(loop_scope="module")

SETTINGS = f"""
access = {{ chats = ["{CHANNEL}"], admins = [{USER}], messages_per_minute = 600 }}
http.token = "{TOKEN}"
models.timeout_s = 2
limits.connect_timeout_s = 2
pictures.max_bytes = 1000
"""
_FRESH = count(100)  # each question differs, so that no cache can answer for the database


class DyingHandler(fake_ollama._Handler):
    def send(self, status, *lines):
        if "die here" not in str(lines):
            return super().send(status, *lines)
        self.wfile.write(b'HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\n{"message": {"content": "SELECT')
        return self.connection.shutdown(SHUT_RDWR)


@dataclass
class Site:
    server: object
    slack: FakeSlack
    telegram: FakeTelegram
    ollama: fake_ollama.FakeOllama
    shop: str
    store: str

    def __post_init__(self):
        self.asked = []  # for each question in a chat, a function that gives its replies so far

    async def in_slack(self, text):
        ts = await self.slack.say(f"<@U0BOT> {text}")
        return await self._reply(
            lambda: [m.text for m in self.slack.shown if m.thread == ts and not m.deleted],
            lambda text: not re.fullmatch(r"[^.?]*", text) or text[0].isdigit(),  # a status has no full stop
        )

    async def in_telegram(self, text):
        question = self.telegram.type(text)
        return await self._reply(lambda: [m.text for m in question.replies if not m.silent], bool)

    async def over_http(self, text):
        return (await self.server.ask(text))["text"]

    async def _reply(self, replies, is_final):
        self.asked.append(replies)
        return await until(lambda: next(filter(is_final, replies()), None))

    async def round(self):
        """The reply at each door to a question whose answer is 17."""
        doors = (self.in_slack, self.in_telegram, self.over_http)
        return await asyncio.gather(*(ask(f"how many orders with id below {next(_FRESH)}") for ask in doors))

    async def is_right(self):
        return all(reply.startswith("17 ") for reply in await self.round())

    @asynccontextmanager
    async def traffic(self, honest_error=None):
        """Each question gets one reply, true or that error, and afterwards all are true again."""
        replies, ended = [], asyncio.Event()

        async def keep_asking():
            while not ended.is_set():
                replies.extend(await self.round())

        asking = asyncio.create_task(keep_asking())
        try:
            yield
        finally:
            ended.set()
            await asking
        await until(self.is_right)
        errors = [reply for reply in replies if not reply.startswith("17 ")]
        assert [error for error in errors if not (honest_error and re.search(honest_error, error))] == []
        assert {len(replies()) for replies in self.asked} == {1}
        assert "Traceback" not in self.server.log


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared(tmp_path_factory, postgres, redis_server):
    redis_server.command("FLUSHALL")
    shop, store = postgres.create(SHOP), postgres.create()
    with fake_ollama.FakeOllama() as ollama:
        ollama._server.RequestHandlerClass = DyingHandler
        async with FakeSlack() as slack, FakeTelegram() as telegram:
            telegram.paced, slack.edit_gap_s = False, 0
            variables = {
                "ROWCALL_SOURCES__SHOP__URL": shop,
                "ROWCALL_STORE_URL": store,
                "ROWCALL_REDIS_URL": redis_server.url,
                "OLLAMA_HOST": ollama.url,
                **slack.variables,
                **telegram.variables,
            }
            async with running(tmp_path_factory.mktemp("faults"), SETTINGS, **variables) as server:
                site = Site(server, slack, telegram, ollama, shop, store)
                assert await site.is_right()
                yield site


@pytest.fixture
def site(shared):
    shared.asked.clear()
    return shared


async def test_postgresql_restarts(site, postgres):
    async with site.traffic(honest_error="shop"):
        await asyncio.to_thread(postgres.stop)
        try:
            assert all("shop" in reply for reply in await site.round())
        finally:
            await asyncio.to_thread(postgres.start)


async def test_redis_is_killed(site, redis_server):
    recoveries = site.server.log.count("Redis works again")
    async with site.traffic():
        redis_server.process.kill()
        redis_server.process.wait()
        try:
            assert await site.is_right()
        finally:
            await asyncio.to_thread(redis_server.start)
    await until(lambda: site.server.log.count("Redis works again") > recoveries)


async def test_redis_freezes(site, redis_server):
    recoveries = site.server.log.count("Redis works again")
    async with site.traffic():
        redis_server.process.send_signal(signal.SIGSTOP)
        try:
            assert await site.is_right()
        finally:
            redis_server.process.send_signal(signal.SIGCONT)
    await until(lambda: site.server.log.count("Redis works again") > recoveries)


@pytest.mark.parametrize(
    ("fault", "word"), [({"hold": True}, "faithful"), ({"content": "die here"}, "keen")], ids=["hung", "dies"]
)
async def test_ollama_fails_mid_question(site, fault, word):
    question = f"how many {word} customers are there"
    async with site.traffic():
        site.ollama.reply(**fault)
        assert re.search("Ollama|qwen3", await site.in_telegram(question))
        site.ollama._replies.clear()
        site.ollama.reply(LOYAL)
        assert re.search(r"\b2\b", await site.in_telegram(question))


async def test_the_slack_socket_drops(site):
    site.ollama._replies.clear()
    held = site.ollama.reply(LOYAL, hold=True)
    waiting = asyncio.create_task(site.in_slack("how many steady customers are there"))
    await until(held.arrived.is_set)
    site.slack._connected.clear()
    site.slack._socket._writer.transport.abort()
    held.release()
    assert re.search(r"\b2\b", await waiting)
    async with site.traffic():
        assert await site.is_right()


async def test_slack_says_429(site):
    async with site.traffic():
        site.slack.rate_limited = 2
        await until(lambda: not site.slack.rate_limited)


@pytest.mark.parametrize(
    "error", [ApiError(429, "Too Many Requests", retry_after=1), ApiError(502, "Bad Gateway")], ids=str
)
async def test_telegram_says_429_or_5xx(site, error):
    async with site.traffic():
        site.telegram.failures = {"sendMessage": [error], "getUpdates": [error]}
        await until(lambda: not any(site.telegram.failures.values()))


async def test_slack_says_5xx(site):
    site.slack.failures["chat.postMessage"] = [503]
    assert (await site.in_slack("how many orders?")).startswith("17 ")


async def test_a_table_changes_under_a_cached_plan(site):
    async def ask():
        return await site.server.ask(HARD, fresh=True)

    async def is_mended():
        site.ollama._replies.clear()
        site.ollama.reply(LOYAL.replace("customer_id", "buyer_id"))
        answer = await ask()
        assert answer["rows"] in ([], [[2]])
        return answer["rows"]

    site.ollama._replies.clear()
    site.ollama.reply(LOYAL)
    assert [(await ask())["route"] for _ in range(2)] == ["model", "cached"]
    async with site.traffic():
        await asyncio.to_thread(execute, site.shop, "ALTER TABLE orders RENAME customer_id TO buyer_id")
        try:
            await until(is_mended, 10)
        finally:
            await asyncio.to_thread(execute, site.shop, "ALTER TABLE orders RENAME buyer_id TO customer_id")


async def test_the_store_cannot_be_written(site, postgres):
    name = site.store.rpartition("/")[2]

    def set_read_only(value):
        execute(postgres.url(), f"ALTER DATABASE {name} SET default_transaction_read_only = {value}")
        execute(
            postgres.url(), f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'"
        )

    async with site.traffic():
        set_read_only("on")
        try:
            assert await site.is_right()
            assert "Can't use the store" in await site.in_telegram("define clients = customers")
        finally:
            set_read_only("off")
    audited = "SELECT 1 FROM rowcall_audit WHERE record LIKE '%define clients%'"
    await until(lambda: execute(site.store, audited))


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("how many " * 200, "1,000"),
        ("wrong: SELECT " + "(" * 200 + "1" + ")" * 200, "nest"),
        ("wrong: SELECT 1" + " + 1" * 6000, "20,000"),
    ],
    ids=["question", "nesting", "sql"],
)
async def test_input_past_a_limit_is_refused_with_no_model(site, text, limit):
    await site.in_telegram("how many orders?")
    calls = len(site.ollama.requests)
    assert limit in await site.in_telegram(text)
    assert len(site.ollama.requests) == calls


async def test_an_upload_past_its_limit_is_refused(site):
    question = site.telegram.type("what is this?", photo=bytes(1001))
    assert "over 1,000 bytes" in (await question.answer(30)).text
