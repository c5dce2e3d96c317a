"""Whole conversations: the real process, SDKs, agent and PostgreSQL, with fake platforms and Ollama."""

import asyncio
import json
import re

import psycopg
import pytest

from tests.bot.program import rowcall, serve
from tests.fakes import slack as fake_slack
from tests.fakes import telegram as fake_telegram

HARD = "which writers seem to be losing their audience?"
BLOG = """
CREATE TABLE posts (id int PRIMARY KEY, title text NOT NULL);
CREATE TABLE comments (id serial PRIMARY KEY, post_id int REFERENCES posts, created_at timestamptz NOT NULL);
INSERT INTO posts VALUES (1, 'Dal <!channel>'), (2, 'Ramen </pre>');
INSERT INTO comments (post_id, created_at)
    SELECT 1 + (n > 12)::int, '2020-05-05Z' FROM generate_series(1, 17) n;
"""


@pytest.fixture
async def slack():
    async with fake_slack.FakeSlack() as server:
        server.joined.clear()
        yield server
    assert set(server.refusals) <= {"not_in_channel"}


@pytest.fixture
async def telegram():
    async with fake_telegram.FakeTelegram() as server:
        yield server
    assert server.refusals == []


@pytest.fixture
def variables(slack, telegram, demo_file):
    return {
        **slack.variables,
        **telegram.variables,
        "ROWCALL_SOURCES__BLOG__URL": str(demo_file),
        "ROWCALL_ACCESS__CHATS": fake_slack.CHANNEL,
        "ROWCALL_ACCESS__USERS": str(fake_telegram.USER),
    }


def assert_clean(log):
    assert not re.search("Traceback|Unclosed|never awaited|Fake(Bot|App|Telegram|Url|Ticket)|hunter2", log), (
        log
    )


async def test_a_conversation_on_each_platform(slack, telegram, variables, postgres, redis_url, ollama):
    url = postgres.create(BLOG)
    variables |= {
        "ROWCALL_SOURCES__BLOG__URL": url,
        "ROWCALL_REDIS_URL": redis_url,
        "OLLAMA_HOST": ollama.url,
    }

    async def in_slack(text, **who):
        return (await (await slack.command(text, **who)).next(30)).text

    async def in_telegram(text, **who):
        return (await telegram.type(f"/ask {text}", **who).answer(30)).text

    async with (
        serve(**variables) as server,
        await psycopg.AsyncConnection.connect(url, autocommit=True) as blog,
    ):
        for ask in (in_slack, in_telegram):
            table = await ask("which posts have the most comments?")
            assert re.search(r"Dal <!channel> +12\n.*Ramen </pre> +5\n", table), table
            assert "SELECT" in await ask("sql")

        assert "17" in await in_slack("how many comments?")
        await blog.execute("INSERT INTO comments (post_id, created_at) VALUES (1, '2021-05-05Z')")
        assert "17" in await in_telegram("how many comments?")
        assert "18" in await in_telegram("fresh")
        assert "reviewed" in await in_slack("right")

        assert "C0ELSE, to access.chats" in await in_slack("how many comments?", channel="C0ELSE")
        assert "99, to access.users." in await in_telegram("how many comments?", user=99)
        server.process.terminate()
        assert await server.exit_code() == 0
    assert "Turned away telegram user 99" in server.log
    entries = [json.loads(line) for line in rowcall("log", "--json", "--db", url).stdout.splitlines()]
    assert (len(entries), entries[-1]["user"], entries[-1]["outcome"]) == (10, "99", "denied")
    assert set(ollama.loaded) == set(ollama.models)
    assert_clean(server.log)


async def test_a_busy_model_holds_up_no_simple_question_nor_the_stop(slack, telegram, variables, ollama):
    held = ollama.reply(hold=True)
    async with serve(**variables, OLLAMA_HOST=ollama.url) as server:
        slow = await slack.command(HARD)
        assert await asyncio.to_thread(held.arrived.wait, 30)
        assert not (await slow.next()).in_channel
        assert "comments" in (await telegram.type("how many comments today?").answer()).text
        queued = telegram.type("are readers getting grumpier lately?")
        assert (await queued.next()).silent
        server.process.terminate()
        assert "ask again" in (await slow.next()).text
        assert "ask again" in (await queued.answer()).text
        assert await server.exit_code() == 0
    assert_clean(server.log)


async def test_it_starts_without_ollama_or_one_of_its_databases(telegram, variables, closed_port):
    down = f"postgresql://ann:hunter2@127.0.0.1:{closed_port}/shop"
    async with serve(**variables, ROWCALL_SOURCES__SHOP__URL=down) as server:
        await server.logs("Ollama")
        await server.logs("shop")
        asked_back = await telegram.type("how many tags?").answer(30)
        assert "shop, which I can't reach" in asked_back.text
        [choice] = asked_back.buttons
        assert re.match(r"\d+ tags", (await telegram.type(choice).answer(30)).text)
    assert_clean(server.log)


@pytest.mark.parametrize(
    ("variable", "token", "setting"),
    [
        ("ROWCALL_SLACK__APP_TOKEN", "xapp-hunter2", "slack.app_token"),
        ("ROWCALL_TELEGRAM__TOKEN", "1:hunter2", "telegram.token"),
    ],
)
async def test_a_wrong_token_stops_it(variables, variable, token, setting):
    async with serve(**variables | {variable: token}) as server:
        assert await server.exit_code() == 1
    assert f"rejected `{setting}`" in server.log.splitlines()[-1]
    assert_clean(server.log)
