"""Every check of a query against its question."""

from agent.check import arithmetic, joins, names, shape, values, windows
from agent.plan.parsed import parse
from agent.read.reading import Reading
from agent.run.database import Database


async def doubts(sql: str, reading: Reading, database: Database) -> list[str]:
    """Reasons to withhold the answer, worded for a person and a model alike. `sql` has passed the guard."""
    parsed = parse(sql, database.catalog)
    found = [
        *values.left_out(parsed, reading),
        *values.invented(parsed, reading),
        *names.unused(parsed, reading),
        *shape.mismatches(parsed, reading),
        *joins.faults(parsed, reading),
        *arithmetic.faults(parsed),
    ]
    found += await windows.faults(parsed, reading, database)
    found += await values.not_stored(parsed, database)
    found += await arithmetic.not_in_over_nulls(parsed, database)
    return list(dict.fromkeys(found))
