"""Questions whose SQL the owner or an admin has approved."""

from collections.abc import Iterator

from agent.cache.plans import freezes_a_date, takes_any_window, wording
from agent.check.terms import definitions, terms_in
from agent.errors import QueryError, RefusedError, RowcallError
from agent.plan.parsed import parse
from agent.plan.plan import Plan
from agent.question import Rights
from agent.read.glossary import Example
from agent.read.reading import Reading
from agent.read.words import tokenize
from agent.run.database import Database


class Saved(Example):
    """An example with what was known of it when it was approved."""

    ranked_by: int | None = None  # as in Plan
    kinds: dict[str, str] = {}  # noqa: RUF012  # of the columns that it reads, by `table.column`
    terms: dict[str, str] = {}  # noqa: RUF012  # those that its question uses, as they were defined


def examples_of(database: Database) -> list[Example]:
    return [example for example in _all_of(database) if not _redefined(example, database)]


def saved_as(reading: Reading, database: Database) -> Iterator[Example]:
    """The examples that ask the same, though maybe of another time."""
    timed = {index for span in reading.spans if span.window for index in range(span.start - 1, span.end)}
    timeless = {t.word for i, t in enumerate(reading.tokens) if i not in timed and t.word.isalnum()}
    for example in _all_of(database):
        if not {token.word for token in tokenize(example.question)} >= timeless:
            continue
        approved = database.read(example.question)
        any_window = takes_any_window(example.sql, approved)
        if wording(approved, any_window=any_window) == wording(reading, any_window=any_window):
            yield example


async def saved_plan(reading: Reading, database: Database) -> Plan | None:
    """One that is outdated, or reads what this chat may not see, is passed over. A broken one is reported."""
    for example in saved_as(reading, database):
        if _redefined(example, database):
            continue
        plan = _plan_of(example, reading, database)
        if cause := await fault_of(example, reading, database):
            raise broken(cause, database)
        if database.rights == Rights() or not await _objection(plan, database, database.rights):
            return plan
    return None


async def fault_of(example: Example, reading: Reading, database: Database) -> str | None:
    """Why it no longer fits the schema, whatever the chat's rights. It is judged, not run."""
    if term := _redefined(example, database):
        return f'"{term}" has been redefined or removed since it was saved.'
    catalog = await database.source.catalog(Rights())
    for path, kind in example.kinds.items() if isinstance(example, Saved) else ():
        if not (column := catalog.column_at(path)):
            return f"There is no column {path} any more."
        if column.kind != kind:
            return f"{path} is now of the type {column.type}."
    return await _objection(_plan_of(example, reading, database), database, Rights())


def broken(cause: str, database: Database) -> RowcallError:
    """The cause may name what only some chats may see."""
    detail = f" {cause}" if database.rights == Rights() else ""
    return RowcallError(
        f"The saved query for that no longer fits the database.{detail} An admin can correct or remove it."
    )


async def approve(example: Example, ranked_by: int | None, database: Database) -> Saved:
    """Raises unless it runs now, and will mean the same tomorrow."""
    reading = database.read(example.question)
    if reading.windows and freezes_a_date(example.sql, reading):
        raise RefusedError(
            f'Its query holds a fixed date, so it would go stale: write :start and :end for the bounds of "'
            f'{reading.windows[0].phrase}".'
        )
    for old in saved_as(reading, database):
        is_hidden = await _objection(_plan_of(old, reading, database), database, database.rights)
        if is_hidden and not await fault_of(old, reading, database):
            raise RefusedError(
                "It would replace a saved query that other chats use, and that reads what this chat may not"
                " see. Change it in a chat that may."
            )
    plan = Plan.of(example.sql, reading, database.source.name)
    await database.run(database.bind(plan), max_rows=1)
    parsed = parse(plan.sql, database.catalog)
    kinds = {f"{column.table}.{column.name}": column.kind.value for column in parsed.columns(parsed.tree)}
    defined = definitions(database.lexicon.glossary)
    terms = {name: defined[name] for name in terms_in(reading, defined)}
    return Saved(
        question=reading.text, sql=plan.sql, source=plan.source, ranked_by=ranked_by, kinds=kinds, terms=terms
    )


def _all_of(database: Database) -> list[Example]:
    return [e for e in database.lexicon.glossary.examples if e.source in (None, database.source.name)]


def _redefined(example: Example, database: Database) -> str | None:
    if not (isinstance(example, Saved) and example.terms):
        return None
    defined = definitions(database.lexicon.glossary)
    return next((name for name, meaning in example.terms.items() if defined.get(name) != meaning), None)


def _plan_of(example: Example, reading: Reading, database: Database) -> Plan:
    ranked_by = example.ranked_by if isinstance(example, Saved) else None
    return Plan.of(example.sql, reading, database.source.name).model_copy(update={"ranked_by": ranked_by})


async def _objection(plan: Plan, database: Database, rights: Rights) -> str | None:
    try:
        await database.source.guard(database.bind(plan), rights)
    except (QueryError, RefusedError) as error:
        return str(error)
    return None
