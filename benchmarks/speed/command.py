"""`rowcall ask` as a whole process, and what a very large table costs."""

import asyncio
import json

import psycopg

from benchmarks.speed.data import LARGE_ROWS, Data
from benchmarks.speed.doors import serve
from benchmarks.speed.figures import Figures, spread, timed_ms
from benchmarks.speed.process import rowcall

TIMES = 7


async def ask(data: Data) -> Figures:
    for size, url in (("small", data.small), ("large", data.large)):
        await _ask_once(url)  # compiles the bytecode
        yield size, spread([await timed_ms(_ask_once(url)) for _ in range(TIMES)])


async def _ask_once(url: str) -> None:
    async with rowcall(url, "ask", "how many orders today?") as running:
        output, _ = await running.process.communicate()
        assert running.process.returncode == 0 and b" order" in output, output


async def large_table(data: Data) -> Figures:
    before = await _rows_read(data.large)
    async with serve(data.large):
        pass
    yield "rows read by start-up", f"{await _rows_read(data.large) - before:,} of {LARGE_ROWS:,}"

    async with rowcall(data.large, "sql", "--batch") as running:
        await running.tell(json.dumps({"sql": "SELECT 1"}))
        peak = running.megabytes("VmHWM")
        answer = json.loads(await running.tell(json.dumps({"sql": "SELECT * FROM orders"})))
        assert answer["truncated"], answer
        growth = running.megabytes("VmHWM") - peak
        yield (
            "selecting it all",
            f"{len(answer['rows'])} rows in {answer['ms']} ms, peak memory +{growth:.1f} MB",
        )


async def _rows_read(url: str) -> int:
    """By PostgreSQL's own count, to which a session adds as it ends."""
    await asyncio.sleep(1)
    async with await psycopg.AsyncConnection.connect(url) as connection:
        counts = await connection.execute("SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables")
        return sum(count for (count,) in await counts.fetchall())
