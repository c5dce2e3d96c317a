"""Every check of a query against its question."""

from dataclasses import dataclass

from agent.answer import Answer, Route, Status
from agent.check import arithmetic, joins, names, shape, values, windows
from agent.plan.parsed import Parsed, parse
from agent.plan.plan import Plan
from agent.read.reading import Reading, opening
from agent.run.database import Database
from agent.word.answers import withheld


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
        *await windows.faults(parsed, reading, database),
        *await unsound(parsed, reading, database),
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


async def unsound(parsed: Parsed, reading: Reading, database: Database) -> list[str]:
    """What is wrong with it, whichever question it is meant to answer."""
    return [
        *names.hidden_deletions(parsed),
        *arithmetic.faults(parsed),
        *await joins.faults(parsed, reading, database),
        *await values.not_stored(parsed, database),
        *await arithmetic.not_in_over_nulls(parsed, database),
    ]


async def objection_to_direct(plan: Plan, database: Database) -> Answer | None:
    """Code's own query says what was asked, but the data may still not bear it."""
    parsed = parse(plan.sql, database.catalog)
    if missing := await values.not_stored(parsed, database):
        return Answer(Status.DECLINED, " ".join(missing), Route.DIRECT)
    if doubts := names.hidden_deletions(parsed):
        return withheld(doubts, plan, database, Route.DIRECT)
    return None


def _omissions(parsed: Parsed, reading: Reading) -> list[str]:
    return [*values.left_out(parsed, reading), *shape.mismatches(parsed, reading)]
