"""A clarifying question, when several readings remain and their answers differ."""

from agent.answer import Answer, Status
from agent.plan.plan import Plan
from agent.run.database import Database
from agent.word.reading import outline


def choice_among(request: str, options: list[tuple[Plan, Database]]) -> Answer:
    several_sources = len({plan.source for plan, _ in options}) > 1
    choices = []
    for plan, database in options:
        choice = f"{request} ({f'{plan.source}: ' * several_sources}{outline(plan.sql, database.catalog)})"
        choices.append(choice if choice not in choices else f"{request} ({plan.sql})")
    return Answer(
        Status.CLARIFY, "I can read that in more than one way. Which do you mean?", choices=tuple(choices)
    )
