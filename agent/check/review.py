"""Every check of a query against its question."""

from dataclasses import dataclass

from agent.check import arithmetic, joins, names, shape, values, windows
from agent.plan.parsed import Parsed, parse
from agent.read.reading import Reading, opening
from agent.run.database import Database


@dataclass(frozen=True)
class Review:
    """Sentences for a person and a model alike."""

    faults: list[str]  # any one withholds the answer
    qualms: list[str]  # right queries raise these too, so they count only if the model hesitated


async def review(sql: str, reading: Reading, database: Database) -> Review:
    """`sql` has passed the guard."""
    parsed = parse(sql, database.catalog)
    faults = [
        # Later sentences are mostly notes and definitions, whose words need not turn up in the query.
        *_omissions(parsed, opening(reading)),
        *values.invented(parsed, reading),
        *names.against_glossary(parsed, reading),
        *arithmetic.faults(parsed),
        *await joins.faults(parsed, reading, database),
        *await windows.faults(parsed, reading, database),
        *await values.not_stored(parsed, database),
        *await arithmetic.not_in_over_nulls(parsed, database),
    ]
    qualms = [
        *_omissions(parsed, reading),
        *values.out_of_reach(parsed, reading),
        *names.unused(parsed, reading),
        *shape.oddities(parsed, reading),
    ]
    return Review(
        list(dict.fromkeys(faults)), [qualm for qualm in dict.fromkeys(qualms) if qualm not in faults]
    )


def _omissions(parsed: Parsed, reading: Reading) -> list[str]:
    return [*values.left_out(parsed, reading), *shape.mismatches(parsed, reading)]
