"""What the real process can't be made to show on cue."""

import asyncio
import json
import logging
import socket
from datetime import UTC, datetime, timedelta

import pytest
from fastapi import FastAPI
from telegram import Bot

from adapters.http.server import listen_to_http
from adapters.messages import Incoming
from adapters.telegram.polling import poll
from agent.errors import RowcallError
from bot.access import check_clients
from bot.logs import JsonFormatter
from bot.server.journal import Journal
from bot.settings.load import load_settings
from bot.store.database import open_database
from bot.store.waiting import WaitingStore
from tests.bot.serving.running import TOKEN, until
from tests.fakes import telegram as fake_telegram


async def test_an_update_is_confirmed_only_once_it_is_safe():
    taken, safe = [], asyncio.Event()
    async with (
        fake_telegram.FakeTelegram() as telegram,
        Bot(fake_telegram.TOKEN, f"{telegram.url}/bot") as bot,
    ):
        telegram.type("how many orders?")
        polling = asyncio.create_task(poll(bot, taken.append, safe.wait))
        await until(lambda: taken)
        await asyncio.sleep(0.2)
        assert len(telegram._updates) == 1
        safe.set()
        await until(lambda: not telegram._updates)
        polling.cancel()
        await asyncio.gather(polling, return_exceptions=True)


async def test_a_question_in_hand_is_claimed_once_and_only_after_its_lease(home, monkeypatch):
    monkeypatch.setattr("bot.server.journal.PATIENCE_S", 30)
    async with open_database(None, home) as database:
        journal = Journal(store := WaitingStore(database))
        writing = asyncio.create_task(journal.keep_writing())
        now, minute = datetime.now(UTC), timedelta(minutes=1)
        with journal.watching(Incoming("telegram", "7", "7", "my question", event="1:7:3"), None):
            await journal.saved()
            assert await store.claim(now, now + minute) is None
            waiter = await store.claim(now + minute, now + 2 * minute)
            assert (waiter.chat, "my question" in repr(waiter)) == ("7", False)
            assert await store.claim(now + minute, now + 2 * minute) is None
        writing.cancel()
        await asyncio.gather(writing, return_exceptions=True)
        await journal.close()
        assert await store.claim(now + 3 * minute, now) is None


def test_a_json_line_holds_no_secret_nor_an_exception_s_values():
    value = "ada@example.com"
    try:
        int(value)
    except ValueError as error:
        fields = {"msg": "redis://:hunter2@cache\nis down", "exc_info": (ValueError, error, None)}
    line = JsonFormatter().format(logging.makeLogRecord(fields))
    assert json.loads(line)["message"] == "redis://:***@cache\nis down"
    assert json.loads(line)["exception"].endswith("ValueError")
    assert ("int(value)" in line, value in line, "\n" in line) == (True, False, False)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ('token = "hunter2"', "`http.token` is wrong: use 16 or more"),
        (f'token = "{TOKEN}"\nclients.a.token = "{TOKEN}"', "a token of its own"),
        (f'clients.a = {{ token = "{TOKEN}", rights = "suport" }}', r"add \[rights.suport\]"),
    ],
)
def test_wrong_settings_are_named(home, written, said):
    (home / "rowcall.toml").write_text(f"[http]\n{written}")
    with pytest.raises(RowcallError, match=said) as refusal:
        check_clients(load_settings())
    assert "hunter2" not in str(refusal.value)


async def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(RowcallError, match="already in use"):
        await listen_to_http(FastAPI(), *taken.getsockname(), 1)
