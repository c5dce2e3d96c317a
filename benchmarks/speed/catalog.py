"""A schema of hundreds of tables, and one of thousands. The times are those that each answer reports."""

import json
from statistics import median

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


async def catalog(data: Data) -> Figures:
    for copies in (1, 10):
        url, name = data.musicbrainz(copies), f"musicbrainz × {copies}"
        yield f"{name}, catalog", f"{median([await _catalog_ms(url) for _ in range(STARTS)]):,.0f} ms"
        async with rowcall(url, "ask", "--batch", "--no-model") as running:
            questions = ["how many genres?", *(form.format(thing) for thing in THINGS for form in FORMS)]
            first, *answers = [json.loads(await running.tell(json.dumps({"question": q}))) for q in questions]
            assert first["status"] in ("answered", "clarify"), first
            yield f"{name}, catalog, lexicon and first answer", f"{first['ms']:,.0f} ms"
            direct = sum(answer["route"] == "direct" for answer in answers)
            figure = spread([answer["ms"] for answer in answers])
            yield f"{name}, later questions ({direct} of {len(answers)} direct)", figure
            yield f"{name}, memory", f"{running.megabytes():.0f} MB"


async def _catalog_ms(url: str) -> float:
    """A query that reads nothing still waits for the catalog."""
    async with rowcall(url, "sql", "--batch") as running:
        answer = json.loads(await running.tell(json.dumps({"sql": "SELECT 1"})))
        assert answer["status"] == "answered", answer
        return float(answer["ms"])
