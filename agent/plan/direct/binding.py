"""Choose a sense for each noun, by how near it lies to the tables that the question names."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from agent.plan.direct.phrases import Item
from agent.read.cues import Cue
from agent.read.paths import Paths
from agent.read.senses import PARTIAL, Meaning, Sense

TIE = 0.3  # readings whose costs differ by less are equally likely
_MOST_FORKS = 12
_FAR = 9.0


def bindings(items: Sequence[Item], paths: Paths) -> Iterator[tuple[Item, ...]]:
    """Each item with one sense, and the cost of that choice added to its own."""
    tables = [index for index, item in enumerate(items) if item.means(Meaning.TABLE)]
    others = [index for index, item in enumerate(items) if item.senses and index not in tables]
    for chosen in islice(product(*(_likeliest(items[index], items, paths) for index in tables)), _MOST_FORKS):
        named = dict(zip(tables, (sense.table for sense in chosen), strict=True))
        bound = list(items)
        for index, sense in zip(tables, chosen, strict=True):
            bound[index] = replace(items[index], senses=(sense,), anchor=sense.table)
        # With no table named, the first noun's own table stands in for one.
        homes = (
            [{}]
            if named or not others
            else [{-1: s.table} for s in _likeliest(items[others[0]], items, paths)]
        )
        for home in homes:
            choices = [_nearest(items, index, named | home, paths) for index in others]
            for picks in islice(product(*choices), _MOST_FORKS):
                for index, item in zip(others, picks, strict=True):
                    bound[index] = item
                yield tuple(bound)


def _likeliest(item: Item, items: Sequence[Item], paths: Paths) -> list[Sense]:
    """The cheapest senses, those nearest to the rest of the question first."""
    cheapest = min(sense.cost for sense in item.senses)
    senses = [sense for sense in item.senses if sense.cost < cheapest + PARTIAL]
    if len(senses) > 4:
        rest = [
            {sense.table for sense in other.senses[:20]}
            for other in items
            if other.senses and other is not item
        ]
        senses.sort(key=lambda s: sum(min(_distance(s.table, t, paths) for t in near) for near in rest))
    return senses[:6]


def _nearest(items: Sequence[Item], index: int, named: dict[int, str], paths: Paths) -> list[Item]:
    item, governor = items[index], _governor(items, index, named)
    options = []
    for sense in item.senses:
        cost, anchor = min(
            (_distance(table, sense.table, paths) + 0.4 * (table != governor), table)
            for table in named.values()
        )
        if cost < _FAR:
            options.append(replace(item, senses=(sense,), anchor=anchor, cost=item.cost + cost))
    cheapest = min((option.least_cost for option in options), default=0)
    return [option for option in options if option.least_cost < cheapest + TIE]


def _governor(items: Sequence[Item], index: int, named: dict[int, str]) -> str:
    """The table that grammar ties a noun to: the one it qualifies or is "of", or else the last one named."""
    listing = items[index].means(Meaning.COLUMN) and not items[index].test
    crossed = False
    for position in range(index + 1, len(items)):
        following = items[position]
        if position in named:
            if crossed or not any(item.cue for item in items[index + 1 : position]):
                return named[position]
            break
        if listing and (following.cue is Cue.OF or following.word in ("for", "each")):
            crossed = True
        elif following.cue not in (None, Cue.FILLER, Cue.AND) and not crossed:
            break
    before = [position for position in named if position < index and not items[position].is_verb]
    return named[max(before) if before else min(named)]


def _distance(start: str, end: str, paths: Paths) -> float:
    if start == end:
        return 0
    if upward := paths.upward(start).get(end):
        return 0.5 + 0.4 * len(upward[0])
    route = paths.route(start, end)
    return _FAR if route is None else 0.9 + 0.4 * len(route)
