"""A small shop, at a fixed moment."""

import sqlite3
from contextlib import asynccontextmanager, closing
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

from agent.agent import Agent
from agent.cache.memory import MemoryCache
from agent.models.client import Models
from agent.models.options import ModelOptions
from agent.read.glossary import Glossary
from agent.sources.connect import open_source
from agent.sources.options import Limits, SourceOptions

MARKET = Path(__file__).with_name("market.sql").read_text()
BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2026, 3, 18, 14, 30, tzinfo=BERLIN)


def sqlite_file(folder, sql=MARKET, name="market"):
    file = folder / f"{name}.sqlite"
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(sql)
    return str(file)


@asynccontextmanager
async def agent_on(
    *urls, ollama=None, glossary=None, cache=None, now=NOW, limits=None, hide_columns=(), **model_options
):
    sources = [
        open_source(
            f"db{number}", SourceOptions(url=url, hide_columns=hide_columns), limits or Limits(), BERLIN
        )
        for number, url in enumerate(urls, 1)
    ]
    models = ollama and Models(ModelOptions(host=ollama.url, **model_options))
    clock = (lambda _: now) if now else datetime.now
    try:
        yield Agent(sources, models, cache or MemoryCache(), BERLIN, Glossary(**glossary or {}), clock)
    finally:
        for part in filter(None, [*sources, models]):
            await part.close()


def cells(answer):
    """The rows, spelt alike for every database."""

    def plain(cell):
        if isinstance(cell, Decimal | float):
            return round(float(cell), 2)
        return str(cell) if isinstance(cell, date) else cell

    return [tuple(map(plain, row)) for row in answer.result.rows]
