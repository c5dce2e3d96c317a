"""An answer from its rows. Code states every number and every empty result."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from agent.answer import Answer, Route, Status
from agent.plan.parsed import parse
from agent.plan.plan import Plan
from agent.read import conventions
from agent.read.cues import CUE_WORDS
from agent.read.reading import Reading
from agent.read.window import Window
from agent.read.words import name_words, singular
from agent.run.database import TIES_SHOWN, Database, Fetched
from agent.word.reading import describe, figure, so_far
from agent.word.values import in_words

TIED = "more rows tie with the last"
_DOUBTS_NAMED = 2


def answered(
    plan: Plan, fetched: Fetched, database: Database, route: Route | None, notes: Sequence[str] = ()
) -> Answer:
    rows = fetched.result.rows
    result = replace(fetched.result, rows=rows[: len(rows) - fetched.tied])
    remarks = [describe(plan, database.catalog, database.now), *notes]
    if fetched.tied:
        remarks.append(TIED)
    if result.truncated:
        remarks.append(f"cut short at {len(result.rows):,} rows")
    if fetched.age_s is not None:
        remarks.append(f"cached {max(fetched.age_s, 1)} s ago")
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
    # A window in a subquery is not about the rows that the sentence names.
    window = plan.windows[0] if len(plan.windows) == 1 and len(parsed.scopes) == 1 else None
    when = _when(window, plan.request) + so_far(window, parsed, database.now) if window else ""
    described = figure(output, parsed)
    if value is None:
        return f"Nothing matches{when}, so there is no figure." if described else f"No {name} is stored."
    if (
        described
        and isinstance(value, int)
        and isinstance(output.unalias(), exp.Count)
        and "distinct" not in described
    ):
        is_own_word = output.alias and output.alias in plan.request.lower()
        counted = output.alias if is_own_word else described.removeprefix("count of ").rpartition(".")[2]
        *words, last = name_words(counted) or ("rows",)
        return f"{value:,} {' '.join([*words, singular(last) if value == 1 else last])}{when}."
    if column := parsed.column(output.unalias()):
        labels = conventions.code_labels(column)
        value = labels.get(str(value), value)
    if described and described.startswith("percent of "):
        return f"{in_words(value)}%{when}"
    is_worded = described and not output.alias and "(" not in described
    label = " ".join(name_words(described if described and is_worded else name)) or "result"
    return f"{label.capitalize()}{when}: {in_words(value)}"


def _when(window: Window, request: str) -> str:
    """In the asker's words, with the "in" of "in March"."""
    lead = re.search(rf"\b(?:in|on|during|over) (?={re.escape(window.phrase)})", request, re.IGNORECASE)
    return f" {lead[0] if lead else ''}{window.phrase}".rstrip()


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
    unknown = {token.word: token.text for token in reading.unknown if token.word[0].isalnum()}
    words = [f'"{text}"' for word, text in unknown.items() if word not in CUE_WORDS][:4]
    return f" I can't match {', '.join(words)} to the data." if words else ""
