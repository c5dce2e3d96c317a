import asyncio
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from adapters.charts import Chart, Series
from adapters.messages import Part, Style
from agent.errors import RowcallError
from bot.store.database import open_database
from bot.store.digests import DigestStore
from bot.store.tables import VERSION_TABLE, metadata
from digests.definition import DigestOptions
from digests.records import Digest, State
from digests.scheduler import entry

NOW = datetime(2026, 3, 11, 8, tzinfo=ZoneInfo("Asia/Tokyo"))
LATER = NOW.astimezone(UTC) + timedelta(minutes=1)
DEFINITION = DigestOptions(schedule="08:00", to="slack:C1", metrics="comments")
DIGEST = Digest(name="a", definition=DEFINITION, zone=NOW.tzinfo, next_run=NOW)
POSTS = ((Part(Style.TITLE, "é😀"),), Chart("t", "", ("x",), (Series("n", (None,)),), over_time=True))


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    return request.getfixturevalue("postgres").create() if request.param == "postgres" else None


@pytest.fixture
async def stores(url, home):
    """Two, as two processes have."""
    async with open_database(url, home) as one, open_database(url, home) as other:
        yield DigestStore(one), DigestStore(other)


async def test_the_migrations_make_the_tables_that_the_code_uses(url, home):
    def differences(connection):
        return compare_metadata(
            MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE}), metadata
        )

    async with open_database(url, home) as database, database.transaction() as connection:
        assert await connection.run_sync(differences) == []
        await connection.execute(text(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"))
    with pytest.raises(RowcallError, match="newer rowcall"):
        async with open_database(url, home):
            pass


async def test_of_two_that_run_a_digest_only_one_is_heard(stores):
    assert sorted(await asyncio.gather(*(store.save_digest(DIGEST) for store in stores))) == [False, True]
    claims = await asyncio.gather(*(store.claim_digests(NOW, LATER, 5) for store in stores))
    [slow] = claims[0] + claims[1]
    [second] = await stores[1].claim_digests(LATER, LATER + timedelta(minutes=1), 5)
    assert await stores[1].save_digest(second, [entry(DIGEST, NOW, "slack:C1", NOW, *POSTS)])
    assert not await stores[0].save_digest(slow, [entry(DIGEST, NOW, "slack:C2", NOW)])
    assert [(one.destination, one.posts) for one in await stores[0].deliveries("a", NOW)] == [
        ("slack:C1", POSTS)
    ]


async def test_an_entry_is_one_couriers_at_a_time_and_only_settled_ones_are_pruned(stores):
    one, other = stores
    await one.enqueue([entry(DIGEST, at, "slack:C1", NOW) for at in (NOW, NOW, LATER)])
    claims = await asyncio.gather(*(store.claim_deliveries(NOW, LATER, 5) for store in stores))
    [lapsed] = claims[0] + claims[1]
    [taken] = await other.claim_deliveries(LATER, LATER, 5)
    assert await one.save_delivery(lapsed) is None
    assert await other.save_delivery(taken.model_copy(update={"state": State.SENT}))
    await one.prune_deliveries(LATER + timedelta(days=1))
    assert [(left.scheduled_at, left.state) for left in await one.latest_deliveries()] == [
        (LATER, State.PENDING)
    ]


async def test_the_file_is_private(home):
    async with open_database(None, home / "a b?"):
        assert {file.stat().st_mode & 0o777 for file in (home / "a b?").iterdir()} == {0o600}


@pytest.mark.parametrize(
    "address",
    [
        "postgres://u:hun@ter2@127.0.0.1:PORT/a",
        "mysql://u:hunter2@127.0.0.1:PORT/a",
        "postgresql://u:hunter2/a",
        None,
    ],
)
async def test_a_store_that_cannot_be_opened_is_one_sentence(address, home, closed_port):
    (home / "store.sqlite").write_text("not a database, though it is long enough to pass for one" * 9)
    with pytest.raises(RowcallError, match=r"store_url|store\.sqlite") as caught:
        async with open_database(address and address.replace("PORT", str(closed_port)), home):
            pass
    assert "ter2" not in str(caught.value)
    assert "\n" not in str(caught.value)
