"""The readings of a question that account for every word."""

from dataclasses import dataclass

from agent.plan.direct.assemble import assemble
from agent.plan.direct.binding import TIE, bindings
from agent.plan.direct.grammar import parse
from agent.plan.direct.phrases import phrasings
from agent.plan.direct.query import NotDirectError, Query
from agent.read.reading import Reading
from agent.read.window import Window

# A reading this much dearer than the cheapest conceivable one has bent the words to fit the grammar.
_STRAIN = 2.4


@dataclass(frozen=True)
class Candidate:
    query: Query
    windows: tuple[Window, ...]
    cost: float


def candidates(reading: Reading) -> list[Candidate]:
    """The likeliest reading, and any that are as likely."""
    found: dict[Query, Candidate] = {}
    ceiling = None
    for items in phrasings(reading):
        floor = sum(item.least_cost for item in items)
        ceiling = floor + _STRAIN if ceiling is None else ceiling
        if floor > ceiling:
            break
        for bound in bindings(items, reading.lexicon.paths):
            cost = sum(item.least_cost for item in bound)
            if found and cost > ceiling:
                continue
            try:
                draft = parse(bound)
                query = assemble(draft, reading)
            except NotDirectError:
                continue
            if query not in found or cost < found[query].cost:
                found[query] = Candidate(query, tuple(i.window for i in draft.windows if i.window), cost)
            ceiling = min(ceiling, cost + TIE) if len(found) > 1 else cost + TIE
    ranked = sorted(found.values(), key=lambda candidate: candidate.cost)
    return [candidate for candidate in ranked if candidate.cost < ranked[0].cost + TIE]
