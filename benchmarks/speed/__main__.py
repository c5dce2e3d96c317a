"""Run from the project's root: python -m benchmarks.speed --musicbrainz FILE [ROW ...]"""

import argparse
import asyncio
import os
from pathlib import Path

from benchmarks.speed import answers, catalog, command, load
from benchmarks.speed.data import Data
from tests.servers import Postgres

ROWS = {
    "answers": answers.single,
    "sustained": load.sustained,
    "stalled": load.stalled,
    "ask": command.ask,
    "catalog": catalog.catalog,
    "table": command.large_table,
    "features": answers.features,
    "memory": load.memory,
}


async def run(rows: list[str], musicbrainz: Path | None) -> None:
    with Postgres() as postgres:
        data = Data(postgres, musicbrainz)
        for row in rows:
            print(f"## {row}", flush=True)
            async for what, figure in ROWS[row](data):
                print(f"| {what} | {figure} | load {os.getloadavg()[0]:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument(
        "rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; the default is all"
    )
    parser.add_argument("--musicbrainz", type=Path, metavar="FILE", help="its schema, as one SQL script")
    arguments = parser.parse_args()
    rows, script = arguments.rows or list(ROWS), arguments.musicbrainz
    if unknown := [row for row in rows if row not in ROWS]:
        parser.error(f"there is no row {unknown[0]}: choose from {', '.join(ROWS)}")
    if "catalog" in rows and not (script and script.is_file()):
        parser.error("the catalog row needs --musicbrainz, with the path of that schema's SQL script")
    asyncio.run(run(rows, script))


if __name__ == "__main__":
    main()
