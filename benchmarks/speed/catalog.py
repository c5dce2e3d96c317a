"""A schema of hundreds of tables, and one of thousands."""

import json
import time
from datetime import datetime
from statistics import median
from zoneinfo import ZoneInfo

from agent.question import Rights
from agent.read.glossary import NO_GLOSSARY
from agent.read.lexicon import Lexicon
from agent.read.reading import read
from agent.sources.connect import open_source
from agent.sources.options import Limits, SourceOptions
from benchmarks.speed.data import Data
from benchmarks.speed.figures import Figures, spread
from benchmarks.speed.process import rowcall

STARTS = 3
THINGS = "artists labels releases recordings works places events instruments editors tracks".split()
FORMS = (
    "how many {}?",
    "how many {} were updated last week?",
    "{} by type",
    "list the 5 newest {}",
    "which areas have the most {}?",
    "average length of {} by name",
    "how many {} have no tags?",
    "how many {} with the name Nirvanna or a comment?",
    "which {} seem to be losing their audience since the begining of 2020?",
    "top 10 {} by rating this year",
)
QUESTIONS = [form.format(thing) for thing in THINGS for form in FORMS]


async def catalog(data: Data) -> Figures:
    for copies in (1, 10):
        url, name = data.musicbrainz(copies), f"musicbrainz × {copies}"
        yield f"{name}, catalog", f"{median([await _catalog_ms(url) for _ in range(STARTS)]):,.0f} ms"
        async with rowcall(url, "ask", "--batch", "--no-model") as running:
            questions = ["how many genres?", *QUESTIONS]
            first, *answers = [json.loads(await running.tell(json.dumps({"question": q}))) for q in questions]
            assert all(answer["status"] not in ("error", "refused") for answer in (first, *answers))
            yield f"{name}, catalog, lexicon and first answer", f"{first['ms']:,.0f} ms"
            direct = sum(answer["route"] == "direct" for answer in answers)
            figure = spread([answer["ms"] for answer in answers])
            yield f"{name}, later questions ({direct} of {len(answers)} direct)", figure
            yield f"{name}, memory", f"{running.megabytes():.0f} MB"
        yield f"{name}, reading alone", spread(await _reading_ms(url))


async def _catalog_ms(url: str) -> float:
    """A query that reads nothing still waits for the catalog."""
    async with rowcall(url, "sql", "--batch") as running:
        answer = json.loads(await running.tell(json.dumps({"sql": "SELECT 1"})))
        assert answer["status"] == "answered", answer
        return float(answer["ms"])


async def _reading_ms(url: str) -> list[float]:
    """In this process, since no door stops after the reading. Nothing is kept from the question before."""
    zone = ZoneInfo("UTC")
    source = open_source("app", SourceOptions(url=url), Limits(), zone)
    lexicon = Lexicon(await source.catalog(Rights()), NO_GLOSSARY)
    await source.close()
    times = []
    for question in QUESTIONS:
        lexicon.recent.clear()
        started = time.perf_counter()
        read(question, lexicon, datetime.now(zone))
        times.append((time.perf_counter() - started) * 1000)
    return times
