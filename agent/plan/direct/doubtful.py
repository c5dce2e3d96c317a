"""Readings that fit the grammar, but are too often not what was meant."""

from itertools import pairwise

from agent.plan.direct.draft import Draft, require
from agent.plan.direct.item import Item
from agent.plan.direct.query import Aggregate, Compare, Defined, During, Field, Query, Related
from agent.read import conventions
from agent.read.cues import CURRENCIES, GLUE, Cue
from agent.read.reading import Reading
from agent.read.senses import LOOSE, Meaning
from agent.read.words import is_doer, stem, stems
from agent.sources.catalog import Kind

_LENGTHS = stems("minutes hours days weeks months years")
_OF_MONEY = stems(f"collected earned fees {' '.join(CURRENCIES)}")
_AT_PRESENT = {"now", "currently", "still", "atm", "rn", "moment"}
_PAYING = (("we", "spend"), ("we", "pay"), ("our", "spend"))


def reject_doubtful(query: Query, draft: Draft, reading: Reading) -> None:
    _figures(query, draft, reading)
    _conditions(query, draft, reading)
    _verbs(query, draft, reading)
    if draft.rank:
        require(not any(isinstance(key, Field) and key.column.kind is Kind.BOOLEAN for key in query.group))
    if Cue.WHEN in draft.flags:  # it is about something that the question names
        named = [*draft.mentions, *(item for item, *_ in draft.conditions if not item.means(Meaning.EVENT))]
        require(not named or any(item.sense.table == query.table for item in named))
    if Cue.HOW in draft.flags:
        require(query.group or query.cases)
    if draft.windows and not any(isinstance(shown, Aggregate | Defined) for shown in query.select):
        require(draft.rank or draft.limit or draft.flags & {Cue.SHOW, Cue.WHO, Cue.WHEN})


def _figures(query: Query, draft: Draft, reading: Reading) -> None:
    named = {item.sense.table for item in draft.mentions}
    for measure in filter(None, (*draft.measures, draft.key)):
        sense = measure.item.sense
        # "Pickups" may name a reference to stations, but it isn't stations that are counted.
        require(not (sense.role and measure.function == "count") or is_doer(measure.item.word))
        if measure.function and sense.table not in named:
            require(not any(isinstance(condition, Related) for condition in query.where))
            require(sense.cost < LOOSE or sense.term or measure.item.anchor == sense.table)
        if (
            measure.function == "sum"
            and not sense.term
            and any(stem(i.word) == stem("take") for i in draft.items)
        ):
            status, _ = conventions.void_states(reading.lexicon.catalog.tables[sense.table])
            require(
                not status or any(i.senses and i.sense.column is status for i in draft.items)
            )  # or not taken
        if sense.term == "revenue":  # what we spend is not what we take
            words = [stem(token.word) for token in reading.tokens]
            require(not any(pair in _PAYING for pair in pairwise(words)))
    if isinstance(query.share, Compare):  # of those cancelled last week, all are cancelled
        require(not any(isinstance(c, During) and c.field == query.share.field for c in query.where))
    if any(isinstance(shown, Aggregate) and shown.function == "count" for shown in query.select):
        require(reading.has(Cue.COUNT) or not any(stem(token.word) in _OF_MONEY for token in reading.tokens))
    if (draft.grain or draft.windows) and not _says_which_rows(draft):
        totals = [
            s.field.column for s in query.select if isinstance(s, Aggregate) and s.field and not s.distinct
        ]
        require(not any(map(conventions.is_counter, totals)))


def _conditions(query: Query, draft: Draft, reading: Reading) -> None:
    named = {item.sense.table for item in draft.mentions} | {query.table}
    related = [condition for condition in query.where if isinstance(condition, Related)]
    require(len({condition.negated for condition in related}) < 2)  # how far does the "not" reach?
    if any(token.word in _AT_PRESENT for token in reading.tokens):  # once banned is not banned now
        require(all(condition.conditions or condition.negated for condition in related))
    require(sum(bool(condition.count) for condition in related) < 2)
    require(not (query.distinct and any(condition.negated for condition in related)))
    for scope in (query.where, *(condition.conditions for condition in related)):
        fixed = [
            c.field for c in scope if isinstance(c, Compare) and c.test.operator == "=" and not c.negated
        ]
        require(len(set(fixed)) == len(fixed))  # "red and blue cars" is either, or both, or each
    for value, pronoun in pairwise(draft.items):  # what follows "a cat that" may be said of the cat
        is_head = value.means(Meaning.VALUE) and value.sense.table != query.table
        require(not (is_head and pronoun.word in ("that", "which", "whose")))
    for before, item in pairwise((Item(0, 0), *draft.items)):
        if item.is_condition and item.sense.table not in named:
            require(not item.means(Meaning.EVENT))
            if related:  # a word that some child table happens to store
                require(before.cue is not Cue.THEIR and item.sense.cost < LOOSE)
        elif item.is_condition and related:  # nor is its table asked for, just by that word
            require(not any(mention.start == item.start for mention in draft.mentions))


def _verbs(query: Query, draft: Draft, reading: Reading) -> None:
    for item in (*draft.outputs, *draft.groups):  # in "what do we pay", "pay" is no column
        require(not item.start or reading.tokens[item.start - 1].word not in ("we", "i", "they"))
    content = [item for item in draft.items if item.cue not in GLUE]
    timed = {c.field.column.table for c in query.where if isinstance(c, During)}
    for verb, following in pairwise(content):  # "rejected yesterday" is not about when they signed up
        if following.window and verb.senses and verb.is_verb and timed:
            table = verb.sense.role.child if verb.sense.role else verb.sense.table
            require(table in timed or (table == query.table and not verb.sense.role))
        if following.cue in (Cue.MOST, Cue.FEWEST):  # in "who opens the most", it is no state
            require(verb.is_verb or not verb.means(Meaning.VALUE))
    for before, item in pairwise(draft.items):  # "pending for over 5 days" is no column of days
        require(not (before.word == "for" and item.test and stem(item.word) in _LENGTHS))


def _says_which_rows(draft: Draft) -> bool:
    """The views of posts published last week are known; last week's views are not."""
    return any(items[0].means(Meaning.EVENT) for items in draft.conditions) or Cue.NEW in draft.flags
