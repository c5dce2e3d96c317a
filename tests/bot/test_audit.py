import asyncio
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import text

from bot.audit import AuditLog, Entry
from bot.store.audit import AuditStore
from bot.store.database import open_database

FIELDS = {"platform": "slack", "chat": "C1", "user": "U1", "command": "ask", "outcome": "answered", "ms": 1}


def entry(question, days_ago=0):
    at = datetime.now(UTC) - timedelta(days=days_ago)
    return Entry(at=at, question=question, sql=None, route=None, **FIELDS)


@pytest.fixture(params=["sqlite", "postgres"])
async def database(request, home):
    url = request.getfixturevalue("postgres").create() if request.param == "postgres" else None
    async with open_database(url, home) as database:
        yield database


async def rename(database, old, new):
    async with database.transaction() as connection:
        await connection.execute(text(f"ALTER TABLE {old} RENAME TO {new}"))


async def until(condition):
    async with asyncio.timeout(20):
        while not await condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


async def test_entries_wait_out_a_failing_store_and_old_ones_go(database, caplog, monkeypatch):
    monkeypatch.setattr("bot.audit.RETRY_S", 0.05)
    store = AuditStore(database)
    await store.add([entry("old", days_ago=31), entry("recent", days_ago=29)])
    audit = AuditLog(store, days=30)

    async def held_up():
        return "held up" in caplog.text

    async def settled():
        return [kept.question for kept in await store.latest(9)] == ["recent", "new"]

    await rename(database, "rowcall_audit", "away")
    audit.record(entry("new"))
    chores = [asyncio.create_task(audit.keep_writing())]
    await until(held_up)
    await rename(database, "away", "rowcall_audit")
    chores.append(asyncio.create_task(audit.keep_pruning()))
    await until(settled)
    for chore in chores:
        chore.cancel()
    await asyncio.wait(chores)

    await rename(database, "rowcall_audit", "away")
    audit.record(entry("last words"))
    await audit.close()
    assert "last words" in caplog.text
