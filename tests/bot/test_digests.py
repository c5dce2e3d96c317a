"""Digests through the real `rowcall`, on PostgreSQL. Time passes by moving the store's times back."""

import asyncio
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psycopg
import pytest

from tests.bot.program import rowcall, serve
from tests.fakes import slack as fake_slack
from tests.fakes import telegram as fake_telegram
from tests.fakes.gotify import FakeGotify

BLOG = "CREATE TABLE comments (id int PRIMARY KEY); INSERT INTO comments SELECT generate_series(1, 15)"
READY = "Sending digests"


class Bot:
    def __init__(self, postgres, gotify):
        self.blog, self.store, self.gotify = postgres.create(BLOG), postgres.create(), gotify
        self.variables = gotify.variables | {
            "ROWCALL_SOURCES__BLOG__URL": self.blog,
            "ROWCALL_STORE_URL": self.store,
        }
        self.due = datetime.now(UTC) - timedelta(hours=1)

    def write(self, *names):
        digest = f'schedule = "{self.due:%H:%M}"\nto = "gotify:phone"\nmetrics = ["comments now"]\n'
        Path("rowcall.toml").write_text("".join(f"[digests.{name}]\n{digest}" for name in names))

    def sql(self, statement, *parameters):
        with psycopg.connect(self.store, autocommit=True) as connection:
            cursor = connection.execute(statement, parameters)
            return cursor.fetchall() if cursor.description else None

    def make_due(self):
        self.sql(
            "UPDATE rowcall_digests SET due_at = now(), version = 'aged',"
            " record = jsonb_set(record::jsonb, '{next_run}', to_jsonb(date_trunc('minute', %s)))",
            self.due,
        )

    def let_claims_lapse(self):
        self.sql("UPDATE rowcall_outbox SET due_at = now()")
        self.sql("UPDATE rowcall_digests SET due_at = now() WHERE due_at < now() + interval '2 minutes'")

    async def until(self, query):
        async with asyncio.timeout(60):
            while not self.sql(query)[0][0]:  # noqa: ASYNC110
                await asyncio.sleep(0.05)

    async def until_sent(self, count):
        await self.until(f"SELECT count(*) = {count} AND bool_and(state = 'sent') FROM rowcall_outbox")


@pytest.fixture
async def bot(postgres):
    async with FakeGotify() as gotify:
        yield Bot(postgres, gotify)


async def test_two_servers_on_one_store_send_each_digest_once(bot):
    bot.write(*(f"d{n}" for n in range(60)))
    async with serve(**bot.variables) as one, serve(**bot.variables) as other:
        await one.logs(READY)
        await other.logs(READY)
        await bot.until("SELECT bool_and(record::jsonb -> 'plans' <> '{}') FROM rowcall_digests")
        bot.make_due()
        await bot.until_sent(60)
        for server in (one, other):
            server.process.terminate()
            assert await server.exit_code() == 0
            assert "Traceback" not in server.log
    assert Counter(push["title"] for push in bot.gotify.messages) == {f"D{n}": 1 for n in range(60)}


async def test_kill_9_before_during_and_after_a_send_loses_nothing(bot):
    bot.write("morning")
    gotify = bot.gotify
    async with serve(**bot.variables) as server:  # killed while its query waits
        await server.logs(READY)
        await bot.until("SELECT bool_and(record::jsonb -> 'plans' <> '{}') FROM rowcall_digests")
        async with await psycopg.AsyncConnection.connect(bot.blog) as blocker:
            await blocker.execute("LOCK comments")
            bot.make_due()
            await bot.until("SELECT count(*) FROM pg_locks WHERE NOT granted")
            server.process.kill()
            await server.process.wait()
    assert gotify.requests == 0

    for point, arrived in (("before storing", 0), ("after storing", 1)):
        bot.let_claims_lapse()
        gotify.stall = point
        gotify.stalled.clear()
        async with serve(**bot.variables):
            await asyncio.wait_for(gotify.stalled.wait(), 60)
        assert len(gotify.messages) == arrived

    bot.let_claims_lapse()
    async with serve(**bot.variables):  # sends it again, since the acknowledgement was lost
        await bot.until_sent(1)
    bot.let_claims_lapse()
    bot.write("morning", "witness")
    async with serve(**bot.variables) as server:  # and now it is done with
        await server.logs(READY)
        await bot.until("SELECT bool_and(record::jsonb -> 'plans' <> '{}') FROM rowcall_digests")
        bot.make_due()
        await bot.until_sent(2)
    assert [push["title"] for push in gotify.messages] == ["Morning", "Morning", "Witness"]
    assert all("15 comments" in push["message"] for push in gotify.messages)


async def test_the_commands_on_the_default_store(bot, monkeypatch):
    bot.write("morning")
    del bot.variables["ROWCALL_STORE_URL"]
    for name, value in bot.variables.items():
        monkeypatch.setenv(name, value)
    assert "15 comments now" in rowcall("digest", "preview", "morning").stdout
    assert bot.gotify.requests == 0
    sent = await asyncio.to_thread(rowcall, "digest", "send", "morning")
    assert (sent.returncode, sent.stdout, len(bot.gotify.messages)) == (
        0,
        "To gotify:phone: it was sent.\n",
        1,
    )
    monkeypatch.setenv("ROWCALL_GOTIFY__PHONE__TOKEN", "hunter2")
    assert (await asyncio.to_thread(rowcall, "digest", "send", "morning")).returncode == 1
    listed = rowcall("digest", "list").stdout
    assert listed.count(f"{bot.due:%H:%M}") >= 4
    assert "FAILED. Gotify rejected `gotify.phone.token`" in listed


async def test_an_admin_makes_and_sends_one_on_each_platform(demo_file):
    async with fake_slack.FakeSlack() as slack, fake_telegram.FakeTelegram() as telegram:
        access = {"ROWCALL_ACCESS__CHATS": fake_slack.CHANNEL, "ROWCALL_ACCESS__ADMINS": "U0ANN,4242"}
        async with serve("--db", demo_file, **slack.variables, **telegram.variables, **access):
            added = await (await slack.command("digest add team; 08:00; comments, likes")).next(30)
            assert "Next: " in added.text
            assert "was sent" in (await (await slack.command("digest send team")).next(30)).text
            assert (
                "Next: " in (await telegram.type("/alert add busy; every 5h; likes; > 9999").answer(30)).text
            )
            assert "was sent" in (await telegram.type("/alert send busy").answer(30)).text
    assert "likes" in slack.posts[fake_slack.CHANNEL][0].text
    assert telegram.posts[4242][1].text.startswith("🟢 Busy: all clear")
    assert slack.refusals == telegram.refusals == []


def test_asking_loads_none_of_their_libraries(bot, demo_file):
    bot.write("morning")
    code = f"""
import atexit, sys
atexit.register(lambda: print({{"sqlalchemy", "alembic", "apscheduler", "matplotlib"}} & set(sys.modules)))
sys.argv = ["rowcall", "ask", "--db", {str(demo_file)!r}, "how many tags?"]
from bot.cli.app import main; main()
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.endswith("\nset()\n")
