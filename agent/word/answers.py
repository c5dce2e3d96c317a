"""An answer from its rows. Code states every number and every empty result."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal

from sqlglot import exp

from agent.answer import Answer, Route, Status
from agent.plan.parsed import parse
from agent.plan.plan import Plan
from agent.read import conventions
from agent.read.reading import Reading
from agent.read.words import name_words, singular
from agent.run.database import TIES_SHOWN, Database, Fetched
from agent.word.periods import is_unfinished
from agent.word.reading import describe, figure

_EXACT_PLACES = 6  # more than this come from a division, and are noise
_DOUBTS_NAMED = 2


def answered(
    plan: Plan, fetched: Fetched, database: Database, route: Route | None, notes: Sequence[str] = ()
) -> Answer:
    rows = fetched.result.rows
    result = replace(fetched.result, rows=rows[: len(rows) - fetched.tied])
    remarks = [describe(plan, database.catalog, database.now), *notes]
    if fetched.tied:
        remarks.append("more rows tie with the last")
    if result.truncated:
        remarks.append(f"cut short at {len(result.rows):,} rows")
    if fetched.age_s is not None:
        remarks.append(f"cached {fetched.age_s} s ago")
    if fetched.tied and len(result.rows) == 1:
        # To name one of them as "the" best would be wrong.
        text = f"There is no single one: {'at least ' * (fetched.tied == TIES_SHOWN)}{len(rows)} tie."
        return Answer(
            Status.DECLINED, text, route, " · ".join(remarks[:1]), fetched.sql, fetched.result, plan
        )
    text = "" if result.rows else "Nothing matches."
    if result.is_single_value:
        text = _sentence(result.columns[0], result.rows[0][0], plan, database)
    return Answer(Status.ANSWERED, text, route, " · ".join(remarks), fetched.sql, result, plan)


def _sentence(name: str, value: object, plan: Plan, database: Database) -> str:
    parsed = parse(plan.sql, database.catalog)
    output = parsed.tree.selects[0] if parsed.tree.selects else exp.Null()
    window = plan.windows[0] if len(plan.windows) == 1 else None
    when = f" {window.phrase}".rstrip() + " so far" * is_unfinished(window, database.now) if window else ""
    described = figure(output, parsed)
    if value is None:
        return f"Nothing matches{when}, so there is no figure." if described else f"No {name} is stored."
    if (
        described
        and isinstance(output.unalias(), exp.Count)
        and not described.startswith("count of distinct")
    ):
        *words, last = name_words(described.removeprefix("count of ").rpartition(".")[2]) or ("rows",)
        noun = singular(last) if value == 1 else last
        return f"{_show(value)} {' '.join([*words, noun])}{when}."
    if column := parsed.column(output.unalias()):
        value = {code: label for label, code in conventions.coded_values(column).items()}.get(
            str(value) if not isinstance(value, int) else value, value
        )
    label = " ".join(name_words(described if described and not output.alias else name)) or "result"
    return f"{label.capitalize()}{when}: {_show(value)}"


def _show(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return str(value) if 1000 <= value < 10_000 else f"{value:,}"  # 2024 may be a year
    if isinstance(value, float | Decimal):
        number = Decimal(str(value))
        exponent = number.as_tuple().exponent
        if isinstance(exponent, int) and -exponent > _EXACT_PLACES:
            rounded = Decimal(f"{number:.2f}" if abs(number) >= 1 else f"{number:.3g}")
            return "about " * (rounded != number) + f"{rounded.normalize():,f}"
        return f"{number:,f}"
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    return (
        value.isoformat()
        if isinstance(value, date)
        else value.hex()
        if isinstance(value, bytes)
        else str(value)
    )


def withheld(doubts: Sequence[str], guess: Plan | None, database: Database, route: Route | None) -> Answer:
    lead = (
        "I'm not sure of my query, so I'm holding its result back."
        if guess
        else "I couldn't write a query that works."
    )
    sql = database.bind(guess) if guess else None
    return Answer(Status.UNSURE, " ".join([lead, *doubts[:_DOUBTS_NAMED]]), route, sql=sql, plan=guess)


def declined(reading: Reading) -> Answer:
    return Answer(Status.DECLINED, "I don't think the data can answer that." + not_understood(reading))


def not_understood(reading: Reading) -> str:
    words = [f'"{token.text}"' for token in reading.unknown if token.word[0].isalnum()][:4]
    return f" I found nothing in it for {', '.join(words)}." if words else ""
