"""Many digests due in the same minute. Run from the project's root: python -m benchmarks.digests"""

import asyncio
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

from pydantic import SecretStr
from sqlalchemy import func, select

from agent.models.options import ModelOptions
from agent.sources.options import SourceOptions
from bot.settings.model import GotifyOptions, Settings
from bot.store.database import Database, open_database
from bot.store.tables import outbox
from bot.wiring import open_book, open_services
from digests.definition import DigestOptions
from tests.fakes.gotify import TOKEN, FakeGotify
from tests.servers import Postgres

SIZES = (100, 1000)
DUE = datetime(2026, 3, 11, 8, tzinfo=UTC)
BLOG = """
CREATE TABLE comments (id serial PRIMARY KEY, post_id int NOT NULL, created_at timestamptz NOT NULL);
INSERT INTO comments (post_id, created_at)
    SELECT n % 1000, '2026-03-11Z'::timestamptz - n * interval '30 seconds' FROM generate_series(1, 200000) n;
CREATE INDEX ON comments (post_id, created_at);
ANALYZE;
"""
# No two digests share a query, so no cache can help.
METRIC = "SELECT count(*) FROM comments WHERE post_id = {} AND created_at >= :start AND created_at < :end"


async def time_burst(size: int, blog: str, store_url: str | None, folder: Path) -> tuple[float, float]:
    """Seconds from the due time to the last outbox entry, and to the last delivery."""
    started: float | None = None

    def clock() -> datetime:
        return DUE + timedelta(seconds=-60 if started is None else time.perf_counter() - started)

    async with FakeGotify() as gotify:
        digests = {
            f"d{n}": DigestOptions(schedule="08:00", to="gotify:phone", metrics=METRIC.format(n))
            for n in range(size)
        }
        # Not validated as a whole, which would read the environment and could reach a real store or chat.
        settings = Settings.model_construct(
            timezone=ZoneInfo("UTC"),
            data_dir=folder,
            store_url=SecretStr(store_url) if store_url else None,
            sources={"blog": SourceOptions(url=blog)},
            models=ModelOptions(),
            gotify={"phone": GotifyOptions(url=gotify.url, token=TOKEN)},
            digests=digests,
        )
        async with (
            open_services(settings, use_models=False) as services,
            open_book(settings, services, clock) as book,
            open_database(store_url, folder) as store,
        ):
            await book.adopt_settings()
            await services.source_problems()
            started = time.perf_counter()
            serving = asyncio.create_task(book.serve(grace_s=1))
            while await outbox_entries(store) < size:  # noqa: ASYNC110
                await asyncio.sleep(0.05)
            queued = time.perf_counter() - started
            pushes = [await gotify.next() for _ in range(size)]
            delivered = time.perf_counter() - started
            serving.cancel()
            await asyncio.wait([serving])
    assert len({push["title"] for push in pushes}) == len(gotify.messages) == size
    assert all(len(push["message"].splitlines()[-1]) == 14 for push in pushes), "a sparkline is missing"
    return queued, delivered


async def outbox_entries(store: Database) -> int:
    async with store.transaction() as connection:
        return await connection.scalar(select(func.count()).select_from(outbox)) or 0


async def main() -> None:
    print("| store | digests | last outbox entry | last delivery | times the first |\n|---|---|---|---|---|")
    with Postgres() as postgres:
        blog = postgres.create(BLOG)
        for store in ("SQLite", "PostgreSQL"):
            first = None
            for size in SIZES:
                with TemporaryDirectory() as folder:
                    url = postgres.create() if store == "PostgreSQL" else None
                    queued, delivered = await time_burst(size, blog, url, Path(folder))
                first = first or queued
                print(
                    f"| {store} | {size:,} | {queued:.1f} s | {delivered:.1f} s | {queued / first:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    asyncio.run(main())
