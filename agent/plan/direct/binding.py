"""Choose a sense for each noun, by how near it lies to the tables that the question names."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from agent.plan.direct.item import Item
from agent.read import conventions
from agent.read.cues import RANKS, Cue
from agent.read.lexicon import FEW_VALUES
from agent.read.paths import Paths
from agent.read.senses import LOOSE, PARTIAL, Meaning, Sense
from agent.read.words import is_plural, stem, stems

TIE = 0.3  # readings whose costs differ by less are equally likely
_MOST_FORKS = 12
_FAR = 9.0
_BELOW = 0.9  # what a table costs more for not being an ancestor
_UNIVERSAL = stems("name id description code type")
_ORIGINS, _DESTINATIONS = stems("source origin from sender"), stems("dest destination to recipient")
_OPPOSITE_ENDS = {"to": _ORIGINS, "into": _ORIGINS, "from": _DESTINATIONS}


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
    item = items[index]
    governor, is_firm = _governor(items, index, named)
    tables = [governor] if is_firm else named.values()
    in_reach = set().union(*map(paths.routes, tables))
    options = []
    for sense in (sense for sense in item.senses if sense.table in in_reach or sense.term == "revenue"):
        cost, anchor = min(
            (_distance(table, sense.table, paths) + 0.4 * (table != governor), table) for table in tables
        )
        if sense.values and sense.column in conventions.labels(paths.tables[sense.table]):
            # Many rows don't share a name: in "albums by X", X names whom they belong to.
            is_many = any(named[at] == sense.table and is_plural(items[at].word) for at in named if at >= 0)
            is_above = sense.table in paths.upward(anchor)
            cost = (
                cost + LOOSE if is_many else min(cost, TIE / 2) if is_above and len(item.senses) > 1 else cost
            )
        # Every table has a name and an id, so "the name of the shop" is never its owner's.
        is_one_word = item.end - item.start == 1
        borrowed = is_firm and sense.table != governor and is_one_word and stem(item.word) in _UNIVERSAL
        # An everyday word is bound to be stored somewhere, as some place's or some title's name.
        is_data = sense.values and sense.column and len(sense.column.values) > FEW_VALUES
        stray = is_data and is_one_word and item.is_lower_case and sense.table not in paths.upward(anchor)
        backwards = _points_the_other_way(items[index - 1] if index else item, sense)
        if not (borrowed or stray or backwards):
            options.append((item.cost + cost, sense, anchor))
    cheapest = min((cost + sense.cost for cost, sense, _ in options), default=0)
    return [
        replace(item, senses=(sense,), anchor=anchor, cost=cost)
        for cost, sense, anchor in options
        if cost + sense.cost < cheapest + TIE
    ]


def _points_the_other_way(before: Item, sense: Sense) -> bool:
    """What goes "to Oslo" is not from there."""
    ends = _OPPOSITE_ENDS.get(before.word)
    return bool(ends and sense.column and stems(sense.column.name) & ends)


def _governor(items: Sequence[Item], index: int, named: dict[int, str]) -> tuple[str, bool]:
    """The table that grammar ties a noun to, and whether it leaves no doubt of that."""
    listing = items[index].means(Meaning.COLUMN) and not items[index].test
    nouns = [position for position in named if position < 0 or not items[position].is_verb] or list(named)
    if listing and index - 1 in nouns and index:
        return named[index - 1], True  # "customer name"
    if listing and index > 1 and index - 2 in nouns and items[index - 1].word == "'s":
        return named[index - 2], True
    crossed = False
    for position in range(index + 1, len(items)):
        following = items[position]
        if position in named:
            if crossed or not any(item.cue for item in items[index + 1 : position]):
                return named[position], listing and crossed and position + 1 not in named
            break
        if listing and (following.cue is Cue.OF or following.word in ("for", "each")):
            crossed = True
        elif following.cue not in (None, Cue.FILLER, Cue.AND, Cue.DISTINCT, *RANKS):
            break
    before = [position for position in nouns if position < index]
    starts_afresh = before and any(
        item.cue in (Cue.STOP, Cue.THEIR) for item in items[max(before) + 1 : index]
    )
    return named[max(before) if before and not (listing and starts_afresh) else min(nouns)], False


def _distance(start: str, end: str, paths: Paths) -> float:
    if start == end:
        return 0
    if upward := paths.upward(start).get(end):
        return 0.5 + 0.4 * len(upward[0])
    route = paths.route(start, end)
    return _FAR if route is None else _BELOW + 0.4 * len(route)
