"""Readings in which a word was given one sense, but could as well have had another."""

from itertools import pairwise

from agent.plan.direct.draft import Draft, require
from agent.plan.direct.item import Item
from agent.plan.direct.query import Aggregate, Bucket, During, Query
from agent.read import conventions
from agent.read.cues import Cue
from agent.read.reading import Reading
from agent.read.senses import PARTIAL, Meaning
from agent.read.times import MONTHS, WEEKDAYS
from agent.read.words import is_past, name_words, stems
from agent.sources.catalog import Kind

_RECEIVING = {"got", "get", "gets", "receive", "receives", "received"}


def reject_rivals(query: Query, draft: Draft, reading: Reading) -> None:
    for item, *_ in draft.conditions:
        if item.means(Meaning.VALUE):
            _value(item, query, draft, reading)
        elif item.test and item.test.operator == "present" and item.sense.column:
            # What has "not shipped" lacks a time, not a `ship_name`.
            is_event = any(
                sense.meaning is Meaning.EVENT for sense in reading.senses_of(item.start, item.end)
            )
            require(not is_event or item.sense.column.kind is Kind.TIME)
    for item, following in pairwise(draft.items):
        _neighbours(item, following, query, reading)
    for item in draft.mentions:
        is_idle = item not in draft.groups and item is not draft.subject and item.sense.table != query.table
        # "Messages from agents" may be those whose `sender_type` is "agent".
        require(not is_idle or item.sense.role or query.table not in _holders(item, reading))
    _receiver(query, draft, reading)
    _other_time(query, reading)
    if draft.subject:
        _subject(draft.subject, draft, reading)


def _subject(subject: Item, draft: Draft, reading: Reading) -> None:
    for item in draft.mentions:  # "songs liked by…" asks for songs, though a table is named `liked_songs`
        if item.start < subject.start and item.is_verb and item.end > item.start + 1:
            first = reading.senses_of(item.start, item.start + 1)
            require(
                not any(sense.meaning is Meaning.TABLE and sense.table != item.sense.table for sense in first)
            )
    if subject.is_verb and Cue.WHEN not in draft.flags:  # "everything tagged red" is not the tag
        labels = conventions.labels(reading.lexicon.catalog.tables[subject.sense.table])
        require(not any(item.sense.column in labels for item, *_ in draft.conditions))


def _value(item: Item, query: Query, draft: Draft, reading: Reading) -> None:
    column, upward = item.sense.column, reading.lexicon.paths.upward
    if column and item.word in (*MONTHS, *WEEKDAYS) and item.end - item.start == 1:  # June is a name too
        require(column not in conventions.labels(reading.lexicon.catalog.tables[column.table]))
    if item.is_verb and draft.windows and item.sense.table not in upward(query.table):
        # Who has "not paid an invoice this year" goes by when it was paid, not when it was issued.
        senses = reading.senses_of(item.start, item.end)
        require(not any(s.meaning is Meaning.EVENT and s.table == item.sense.table for s in senses))
    named = {mention.sense.table for mention in draft.mentions}
    if item.anchor in named and item.sense.table not in named | {query.table}:
        # In "top products by revenue in Peru", it may be the buyer that is there, or the maker.
        elsewhere = upward(query.table).keys() - upward(item.anchor).keys()
        require(elsewhere.isdisjoint(_holders(item, reading)))


def _receiver(query: Query, draft: Draft, reading: Reading) -> None:
    """Who "got the most likes" wrote what was liked, and need not have liked anything."""
    if not draft.key:
        return
    words, paths, counted = {token.word for token in reading.tokens}, reading.lexicon.paths, draft.key.item
    for group in draft.groups:
        table = group.sense.table
        is_passive = counted.is_verb and (counted.start < group.start or words & {"was", "were"})
        if (is_passive or words & _RECEIVING) and not group.sense.role:
            ways = [join.parent for join in paths.parents[query.table] if table in paths.upward(join.parent)]
            by_a_thing = any(not conventions.holds_people(paths.tables[way]) for way in ways)
            is_unclear = len(ways) > 1 and (by_a_thing or len(set(ways)) < len(ways))
            require(not (is_unclear and conventions.holds_people(paths.tables[table])))


def _other_time(query: Query, reading: Reading) -> None:
    """What was `quantity_received` in a month goes by `received_at`, if there is one."""
    timed = [test.field.column for test in query.where if isinstance(test, During)]
    timed += [key.field.column for key in query.group if isinstance(key, Bucket)]
    summed = [shown.field.column for shown in query.select if isinstance(shown, Aggregate) and shown.field]
    for verb in (word for column in summed for word in name_words(column.name) if timed and is_past(word)):
        events = [s for s in reading.lexicon.find([verb]) if s.meaning is Meaning.EVENT and s.cost < PARTIAL]
        require(not events or any(event.column in timed for event in events))


def _neighbours(item: Item, following: Item, query: Query, reading: Reading) -> None:
    if item.is_verb and item.is_condition and following.cue is Cue.BY:  # and so may those "cancelled by Lee"
        doers = [c for c in reading.lexicon.catalog.tables[query.table].columns if c.kind is Kind.TEXT]
        by_whom = [column for column in doers if stems(column.name) == stems(f"{item.word} by")]
        values = [s for span in reading.starting[following.end] for s in span.senses if s.values]
        require(not (by_whom and values) or any(sense.column in by_whom for sense in values))
    if item.word == "by" and following.means(Meaning.VALUE) and following.end == item.end + 1:
        # "By driver" groups, though some role is called that.
        require(
            not any(
                sense.role or sense.meaning is Meaning.COLUMN
                for sense in reading.senses_of(following.start, following.end)
            )
        )


def _holders(item: Item, reading: Reading) -> set[str]:
    """The tables in which these words are a stored value."""
    return {
        s.table
        for s in reading.senses_of(item.start, item.end)
        if s.values and s.cost < item.sense.cost + PARTIAL
    }
