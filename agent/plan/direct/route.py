"""The direct route, from a reading to plans."""

from agent.plan.direct.candidates import candidates
from agent.plan.direct.compile import compile_query
from agent.plan.plan import Plan, windows_used
from agent.read.reading import Reading
from agent.run.database import Database

MOST_READINGS = 3  # with more, the question is not understood at all


def direct_plans(reading: Reading, database: Database) -> list[Plan]:
    """None if a word is not understood; several if the words bear several readings."""
    plans = {}
    for candidate in candidates(reading):
        query = candidate.query
        sql = compile_query(query, database.catalog, database.zones)
        plans[sql] = Plan(
            source=database.source.name,
            sql=sql,
            request=reading.text,
            windows=windows_used(sql, candidate.windows),
            ranked_by=query.select.index(query.order)
            if query.limit and query.order in query.select
            else None,
        )
    return list(plans.values()) if len(plans) <= MOST_READINGS else []
