"""The readings of a question that account for every word."""

import math
from contextlib import suppress
from dataclasses import dataclass

from agent.plan.direct.assemble import assemble
from agent.plan.direct.binding import TIE, bindings
from agent.plan.direct.doubtful import reject_doubtful
from agent.plan.direct.draft import require
from agent.plan.direct.grammar import parse
from agent.plan.direct.item import Item
from agent.plan.direct.phrases import phrasings
from agent.plan.direct.query import NotDirectError, Query
from agent.read.reading import Reading
from agent.read.window import Window

# A reading this much dearer than the cheapest conceivable one has bent the words to fit the grammar.
_STRAIN = 1.0


@dataclass(frozen=True)
class Candidate:
    query: Query
    windows: tuple[Window, ...]


def candidates(reading: Reading) -> list[Candidate]:
    """The likeliest reading, and any that are as likely."""
    options: list[tuple[float, tuple[Item, ...]]] = []
    cheapest = math.inf
    for items in phrasings(reading):
        if _cost(items) > cheapest + _STRAIN:
            break
        for bound in bindings(items, reading.lexicon.paths):
            options.append((_cost(bound), bound))
            cheapest = min(cheapest, options[-1][0])
    found: dict[Query, Candidate] = {}
    meant: dict[tuple[int, int], tuple[float, str]] = {}
    ceiling = cheapest + _STRAIN
    for cost, bound in sorted(options, key=lambda option: option[0]):
        if cost >= ceiling:
            break
        with suppress(NotDirectError):
            draft = parse(bound)
            for item in draft.mentions:  # a word doesn't come to mean another table because that fits better
                first_cost, table = meant.setdefault(
                    (item.start, item.end), (item.sense.cost, item.sense.table)
                )
                require(table == item.sense.table or item.sense.cost < first_cost + TIE)
            query = assemble(draft, reading)
            ceiling = min(ceiling, cost + TIE)
            reject_doubtful(query, draft, reading)  # a less likely reading is then no safer
            found.setdefault(query, Candidate(query, tuple(i.window for i in draft.windows if i.window)))
    return list(found.values())


def _cost(items: tuple[Item, ...]) -> float:
    return sum(item.least_cost for item in items)
