"""Questions made from the schema that the direct route is known to answer."""

from collections.abc import Iterable, Iterator

from agent.plan.direct.route import direct_plans
from agent.plan.plan import Plan
from agent.read import conventions
from agent.read.lexicon import Lexicon
from agent.read.words import is_plural, name_words, singular
from agent.run.database import Database
from agent.sources.catalog import Table

_TABLES_TRIED = 5


def solved(questions: Iterable[str], database: Database) -> Iterator[Plan]:
    for question in questions:
        plans = direct_plans(database.read(question), database)
        if len(plans) == 1:
            yield plans[0]


def suggestions(database: Database) -> list[str]:
    """One question of each kind, spread over the largest tables."""
    lexicon = database.lexicon
    tables = conventions.by_interest(lexicon.catalog.tables.values())[:_TABLES_TRIED]
    kinds = (counts, rankings, breakdowns, trends, latest)
    found = []
    for turn, kind in enumerate(kinds):
        rotated = tables[turn % 2 :] + tables[: turn % 2]
        plan = next(
            solved((question for table in rotated for question in kind(table, lexicon)), database), None
        )
        found += [plan.request] if plan else []
    return found


def one(table: Table) -> str:
    *words, last = name_words(table.name) or ("",)
    return " ".join([*words, singular(last)])


def many(table: Table) -> str:
    name = " ".join(name_words(table.name))
    if is_plural(name) or name.endswith("s"):
        return name
    return name[:-1] + "ies" if name.endswith("ry") else name + "s"


def counts(table: Table, lexicon: Lexicon) -> Iterator[str]:
    yield f"how many {many(table)} this week?"
    yield f"how many {many(table)} are there?"


def rankings(table: Table, lexicon: Lexicon) -> Iterator[str]:
    for join in lexicon.paths.parents[table.key]:
        yield f"which {many(lexicon.catalog.tables[join.parent])} have the most {many(table)}?"


def breakdowns(table: Table, lexicon: Lexicon) -> Iterator[str]:
    for column in table.columns:
        if column.repeats and 1 < len(column.values) < 10:
            yield f"{many(table)} by {' '.join(name_words(column.name))}"


def trends(table: Table, lexicon: Lexicon) -> Iterator[str]:
    yield f"{many(table)} per day, last 14 days"


def latest(table: Table, lexicon: Lexicon) -> Iterator[str]:
    yield f"latest 5 {many(table)}"
