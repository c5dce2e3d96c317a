"""A plain phrase, such as "new users", as a plan that a digest can run with no model."""

from itertools import product

from agent.cache.plans import takes_any_window
from agent.check.names import hidden_deletions
from agent.check.terms import refuse_hidden
from agent.errors import RefusedError
from agent.plan.direct.route import direct_plans
from agent.plan.parsed import parse
from agent.plan.plan import Plan
from agent.plan.saved import saved_plan
from agent.run.database import Database
from agent.word.answers import not_understood
from agent.word.reading import outline


async def metric_plan(
    phrase: str, databases: list[Database], hidden_terms: list[str], over_period: bool
) -> Plan:
    own_words = databases[0].read(phrase)
    refuse_hidden(own_words, hidden_terms)
    if own_words.windows:
        raise RefusedError(f'Leave "{own_words.windows[0].phrase}" out of "{phrase}": set a period instead.')
    text = phrase.rstrip("?!. ")
    when = " yesterday" * over_period
    for question, database in product((f"{text}{when}", f"how many {text}{when}"), databases):
        reading = database.read(question)
        plan = await saved_plan(reading, database)
        if plan and (not over_period or takes_any_window(plan.sql, reading)):
            return plan.model_copy(update={"request": text})
    for question in [f"{text}{when}"] if over_period else [f"how many {text}", text]:
        options = [(plan, db) for db in databases for plan in direct_plans(db.read(question), db)]
        if len(options) == 1:
            [(plan, database)] = options
            if doubts := hidden_deletions(parse(plan.sql, database.catalog)):
                raise RefusedError(f'I can\'t measure "{phrase}". {doubts[0]}')
            return plan.model_copy(update={"request": text})
        if options:
            meanings = "; or ".join(outline(plan.sql, database.catalog) for plan, database in options)
            raise RefusedError(f'"{phrase}" can mean {meanings}. Be more exact, or give the SQL.')
    raise RefusedError(
        f'I can\'t work out "{phrase}".{not_understood(own_words)} Reword it, or give the SQL.'
    )
