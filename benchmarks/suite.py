"""A question set, with each of its databases loaded afresh and opened as rowcall would open it."""

import argparse
import json
from collections.abc import AsyncIterator
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from zoneinfo import ZoneInfo

from agent.agent import Agent
from agent.cache.memory import MemoryCache
from agent.models.client import Models
from agent.sources.connect import open_source
from agent.sources.options import Limits, SourceOptions
from agent.sources.source import Source
from bot.evaluation.cases import Case, read_cases
from bot.evaluation.scoring import Outcome, score
from tests.servers import Postgres

UTC = ZoneInfo("UTC")


@dataclass(frozen=True)
class Part:
    source: Source
    cases: list[Case]

    def agent(self, models: Models | None = None) -> Agent:
        return Agent([self.source], models, MemoryCache(), UTC)


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("questions", type=Path, help="a file in questions/, beside databases/")
    parser.add_argument("--every", type=int, default=1, help="take every Nth question or conversation")
    return parser


async def parts(file: Path, every: int) -> AsyncIterator[Part]:
    talks = [list(turns) for _, turns in groupby(_cases(file), lambda case: case.conversation or case.line)]
    cases = sorted(chain(*talks[::every]), key=lambda case: case.db or "")
    folder = file.parent / ".." / "databases"
    with Postgres() as postgres:
        for name, group in groupby(cases, lambda case: case.db):
            script = folder / "postgres" / f"{name}.sql"
            url = (
                postgres.create(script.read_text())
                if script.exists()
                else str(folder / "sqlite" / f"{name}.sqlite")
            )
            source = open_source("db", SourceOptions(url=url), Limits(max_rows=10_000), UTC)
            try:
                yield Part(source, list(group))
            finally:
                await source.close()


def _cases(file: Path) -> list[Case]:
    """Some public sets give instructions apart from the question."""
    lines = file.read_text(encoding="utf-8").split("\n")
    notes = {n: json.loads(line).get("instructions", "") for n, line in enumerate(lines, 1) if line.strip()}
    return [
        c.model_copy(update={"question": f"{c.question} {notes[c.line]}".strip()}) for c in read_cases(file)
    ]


def summary(outcomes: list[Outcome]) -> str:
    total = score(outcomes)
    return (
        f"right {total.right}/{total.answerable} ({total.right_percent:.1f}%), "
        f"wrong {total.wrong}/{total.right + total.wrong} given ({total.wrong_percent:.1f}%), "
        f"withheld {total.withheld}"
    )
