"""Does the glossary name what the databases hold? An entry that is passed over would change answers."""

from collections.abc import Iterator, Sequence

from agent.check.terms import trial
from agent.errors import QueryError, RefusedError
from agent.plan.plan import Plan
from agent.plan.saved import examples_of
from agent.read.glossary import Glossary
from agent.run.database import Database
from agent.sources.catalog import Kind


async def glossary_faults(glossary: Glossary, databases: Sequence[Database]) -> list[str]:
    """An entry has to hold in just one of the databases."""
    faults = list(_unknown_names(glossary, databases))
    for kind, terms in (("filters", glossary.filters), ("measures", glossary.measures)):
        for name, term in terms.items():
            queries = [(db, sql) for db in databases if (sql := trial(term, kind == "filters", db.catalog))]
            if cause := await _failure(queries, f"there is no table {term.table}."):
                faults.append(f'glossary.{kind}."{name}": {cause}')
    for example in glossary.examples:
        plans = [
            (db, Plan.of(example.sql, db.read(example.question), db.source.name))
            for db in databases
            if example in examples_of(db)
        ]
        if cause := await _failure(plans, f"there is no source {example.source}."):
            faults.append(f'glossary.examples "{example.question}": {cause}')
    return faults


def _unknown_names(glossary: Glossary, databases: Sequence[Database]) -> Iterator[str]:
    catalogs = [database.catalog for database in databases]
    for phrase, target in glossary.synonyms.items():
        if not any(database.lexicon.targets(target) for database in databases):
            yield f'glossary.synonyms."{phrase}": {target} is no table, column or stored value.'
    for table, name in glossary.time_columns.items():
        columns = (catalog.column_at(f"{table}.{name}") for catalog in catalogs)
        if not any(column and column.kind is Kind.TIME for column in columns):
            yield f"glossary.time_columns: {table}.{name} is no column of dates or times."
    for name in glossary.units:
        if not any(catalog.column_at(name) for catalog in catalogs):
            yield f"glossary.units: there is no column {name}; write it as table.column."


async def _failure(tries: Sequence[tuple[Database, str | Plan]], if_none: str) -> str | None:
    cause = if_none
    for database, query in tries:
        try:
            if isinstance(query, Plan):  # it may be slow, so it is judged but not run
                await database.source.guard(database.bind(query), database.rights)
            else:
                await database.run(query)
        except (QueryError, RefusedError) as error:
            cause = str(error)
        else:
            return None
    return cause
