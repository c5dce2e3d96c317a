"""The first settings file. Whatever is a guess is commented out, and valid once it is not."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import tomli_w

from adapters.posts import Destination
from agent.agent import Agent
from agent.errors import RefusedError
from agent.plan.samples import many
from agent.plan.spelling import literal, quote
from agent.question import Rights
from agent.read import conventions
from agent.read.words import name_words, stems
from agent.sources.catalog import Dialect, Kind, Table

GUESSES = 3  # of each kind
METRICS = 4
TABLES_TRIED = 20

Guess = tuple[str, str, str]  # a key, its value as TOML, and a remark


@dataclass(frozen=True)
class Choices:
    timezone: str
    admin: Destination | None
    digest_to: Destination | None
    path: str | None = None  # of a SQLite file, which is no secret


async def draft_settings(choices: Choices, agent: Agent) -> str:
    [catalog] = (await agent.catalogs(Rights())).values()
    tables = [t for t in catalog.tables.values() if not (t.is_view or conventions.is_bookkeeping(t))]
    tables = conventions.by_interest(tables)
    parts = [
        _general(choices),
        _access(choices),
        _glossary(tables, catalog.dialect),
        _digest(choices.digest_to, await _metrics(tables[:TABLES_TRIED], agent)),
    ]
    return "\n\n".join(text for lines in parts if (text := "\n".join(lines))) + "\n"


def _general(choices: Choices) -> Iterator[str]:
    yield "# docs/settings.md lists every setting. Secrets are in .env. After a change, run `rowcall doctor`."
    yield f'timezone = {_text(choices.timezone)}  # where "today" begins\n'
    yield "[sources.app]"
    yield f"url = {_text(choices.path)}" if choices.path else "# Its url is in .env."
    yield 'naive_timezone = "UTC"  # the zone of stored times that have none'
    yield "hide_columns = []  # as table.column, beyond those that are named like a secret"


def _access(choices: Choices) -> Iterator[str]:
    admin, to = choices.admin, choices.digest_to
    admins = [admin.chat] if admin else []
    chats = [to.chat] if to and to != admin else []
    yield "# Nobody may ask until listed here. The bot tells a stranger which id to give you."
    yield "[access]"
    yield f"admins = {_list(admins)}  # they also teach, manage digests, and hear when one fails"
    yield "users = []"
    yield f"chats = {_list(chats)}  # everyone in these may ask"


def _glossary(tables: list[Table], dialect: Dialect) -> Iterator[str]:
    kinds = {
        "synonyms": _synonyms(tables),
        "filters": _filters(tables, dialect),
        "measures": _measures(tables, dialect),
        "time_columns": _time_columns(tables),
        "units": _units(tables),
    }
    yield "# Guesses from your schema. Uncomment those that are true, in your team's words: docs/glossary.md."
    for kind, guesses in kinds.items():
        lines: dict[str, str] = {}
        for key, value, remark in islice(guesses, GUESSES):
            lines.setdefault(key, f"# {_key(key)} = {value}  # {remark}")
        if lines:
            yield f"[glossary.{kind}]"
            yield from lines.values()


def _synonyms(tables: list[Table]) -> Iterator[Guess]:
    for table in tables[:1]:
        yield "our word for it", _text(table.key), "a table, table.column or stored value"


def _filters(tables: list[Table], dialect: Dialect) -> Iterator[Guess]:
    for table in tables:
        state, void = conventions.void_states(table)
        if state:
            values = ", ".join(literal(value, dialect) for value in void.values())
            sql = f"{quote(state.name, dialect)} NOT IN ({values})"
            yield "valid", _term(table, sql), f"leaves out {_list(void)}"
        elif seen := next((c for c in table.columns if c.kind is Kind.TIME and _is_last_visit(c.name)), None):
            yield (
                "returning",
                _term(table, f"{quote(seen.name, dialect)} IS NOT NULL"),
                "came back at least once?",
            )


def _is_last_visit(name: str) -> bool:
    return name_words(name)[:2] in (("last", "seen"), ("last", "login"), ("last", "active"))


def _measures(tables: list[Table], dialect: Dialect) -> Iterator[Guess]:
    for table in tables:
        numbers = list(filter(conventions.is_numeric, table.columns))
        counts = [column for column in numbers if stems(column.name) <= stems("quantity qty")]
        prices = [column for column in numbers if stems(column.name) - stems("unit cents") == stems("price")]
        for count, price in zip(counts, prices, strict=False):
            sql = f"sum({quote(count.name, dialect)} * {quote(price.name, dialect)})"
            sql += " / 100.0" * conventions.is_cents(price)
            yield "sales", _term(table, sql), "before any discount, and every row counts"
        for column in filter(conventions.is_additive, conventions.money_columns(table)):
            sql = f"sum({quote(column.name, dialect)})" + " / 100.0" * conventions.is_cents(column)
            name = "revenue" if column is conventions.takings(table) else f"value of {many(table)}"
            yield name, _term(table, sql), "every row counts: should some not?"


def _time_columns(tables: list[Table]) -> Iterator[Guess]:
    for table in tables:
        times = [column for column in table.columns if column.kind is Kind.TIME]
        likely = conventions.time_columns(table) or times
        others = [c for c in times if c is not likely[0] and (c in likely or conventions.is_milestone(c))]
        if others := [column for column in others if column is not conventions.deletion_mark(table)]:
            yield table.key, _text(likely[0].name), f"dates its rows; or {_text(others[0].name)}?"


def _units(tables: list[Table]) -> Iterator[Guess]:
    for table in tables:
        for column in conventions.money_columns(table):
            if column.kind is Kind.INTEGER and not conventions.is_cents(column):
                yield f"{table.key}.{column.name}", '"cents"', "only if 1250 means 12.50"


async def _metrics(tables: list[Table], agent: Agent) -> list[str]:
    """Phrases that have just one reading: what happened yesterday or, with no dates, what there is."""
    found = []
    for over_period in (True, False):
        for table in tables:
            is_new = over_period and not conventions.is_happening(table)
            if is_new and not (conventions.holds_people(table) or conventions.holds_firms(table)):
                continue
            phrase = "new " * is_new + many(table)
            with suppress(RefusedError):
                await agent.plan_metric(phrase, Rights(), over_period=over_period)
                found.append(phrase if over_period else f"{phrase} now")
            if len(found) == METRICS:
                break
        if found:
            break
    return found


def _digest(to: Destination | None, metrics: list[str]) -> Iterator[str]:
    if not metrics:
        return
    lines = [
        "[digests.morning]",
        'schedule = "08:30"',
        f"to = {_list([str(to or 'slack:C012ABCDEF')])}",
        f"metrics = {_list(metrics)}",
    ]
    if to:
        yield "# See what it would say with `rowcall digest preview morning`."
        yield from lines
    else:
        yield "# A first digest. Uncomment it, with a chat that is listed in [access]: docs/digests.md."
        yield from (f"# {line}" for line in lines)


def _term(table: Table, sql: str) -> str:
    return f"{{ table = {_text(table.key)}, sql = {_text(sql)} }}"


def _list(texts: Iterable[str]) -> str:
    return f"[{', '.join(map(_text, texts))}]"


def _key(text: str) -> str:
    return text if re.fullmatch(r"\w+", text, re.ASCII) else _text(text)


def _text(text: str) -> str:
    """On one line, whatever it holds, so that no name can break out of a comment."""
    return tomli_w.dumps({"text": text}).removeprefix("text = ").rstrip("\n")
