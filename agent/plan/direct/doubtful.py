"""Readings that fit the grammar, but are too often not what was meant."""

from itertools import pairwise, product

from agent.plan.direct.draft import Draft, require
from agent.plan.direct.item import Item
from agent.plan.direct.query import Aggregate, Compare, Defined, During, Field, Query, Related
from agent.plan.direct.rivals import reject_rivals
from agent.read import conventions
from agent.read.cues import CURRENCIES, GLUE, LOW, RANKS, Cue
from agent.read.reading import Reading
from agent.read.senses import LOOSE, Meaning
from agent.read.words import is_doer, is_past, stem, stems
from agent.sources.catalog import Kind

_LENGTHS = stems("minutes hours days weeks months years")
_OF_MONEY = {*stems("collected earned fees"), *map(stem, CURRENCIES)}
_AT_PRESENT = stems("now currently still atm rn moment")
_CARRIED_OUT = stems("take pay buy sell spend collect earn receive close")
_PICKS_A_PERIOD = ("which", "what", "busiest")
_PAYING = (("we", "spend"), ("we", "pay"), ("our", "spend"))


def reject_doubtful(query: Query, draft: Draft, reading: Reading) -> None:
    for rule in (
        _shapes,
        _rankings,
        _denials,
        _periods,
        _figures,
        _rates,
        _states,
        _relations,
        _conditions,
        _verbs,
    ):
        rule(query, draft, reading)
    reject_rivals(query, draft, reading)


def _shapes(query: Query, draft: Draft, reading: Reading) -> None:
    if draft.rank:  # "which moderator" is not a yes or a no
        require(not any(isinstance(key, Field) and key.column.kind is Kind.BOOLEAN for key in query.group))
    if Cue.WHEN in draft.flags:  # it is about something that the question names
        named = [*draft.mentions, *(item for item, *_ in draft.conditions if not item.means(Meaning.EVENT))]
        require(not named or any(item.sense.table == query.table for item in named))
        require(not draft.outputs or all(item.sense.cost < LOOSE for item, *_ in draft.conditions))
        require(query.limit or any(not item.means(Meaning.EVENT) for item, *_ in draft.conditions))
    if any(item.word == "popular" for item in draft.items):  # by its use, not by how many there are of it
        is_used = reading.lexicon.paths.children[query.table]
        require(not is_used or conventions.is_happening(reading.lexicon.catalog.tables[query.table]))
    shown = query.select[0]
    if len(query.select) == 1 and isinstance(shown, Field) and not shown.path and draft.conditions:
        # "The temperature in the hall" is not every reading ever taken there.
        is_log = conventions.is_happening(reading.lexicon.catalog.tables[query.table])
        is_own = any(
            item.sense.table == query.table for item in (*draft.mentions, *(c[0] for c in draft.conditions))
        )
        require(is_own or not is_log)
    if reading.tokens[0].word in ("has", "did", "is", "was"):  # "has it shipped? what is its status?"
        require(not (draft.outputs and Cue.SHOW in draft.flags))
    if isinstance(shown, Field) and shown.column.kind is Kind.BOOLEAN:  # "what is paused" is no yes or no
        require(draft.mentions or draft.conditions)
    if query.cases:  # "which shops sold more this week than last" compares each shop
        require(reading.tokens[0].word not in ("which", "who"))
        require(not any(isinstance(case, Related) for _, case in query.cases))
    if Cue.HOW in draft.flags:
        require(query.group or query.cases)
    require(Cue.VERSUS not in draft.flags or query.cases or query.group)
    for item in draft.outputs:  # a synonym is believed only close to home
        require(
            item.sense.cost < LOOSE
            or not (_is_time(item) or (query.table == item.sense.table != item.anchor))
        )
    content = [item for item in draft.items if item.cue is not Cue.STOP]
    if [item.cue for item in content[-2:]] == [Cue.IS, Cue.LINK]:  # "how many are on?"
        require(content[-1].word not in ("on", "in", "over"))
    if draft.windows and not any(isinstance(shown, Aggregate | Defined) for shown in query.select):
        require(draft.rank or draft.limit or draft.asks_for_rows)
    if draft.subject and not query.group:  # "what is in order 12" asks for its contents
        require(
            [token.word for token in reading.tokens[1:3]] not in (["is", "in"], ["was", "in"], ["'s", "in"])
        )


def _rankings(query: Query, draft: Draft, reading: Reading) -> None:
    nouns = [item for item in draft.items if item.cue in RANKS or item.means(Meaning.TABLE, Meaning.COLUMN)]
    for item, following in pairwise(nouns):
        if item.cue is draft.rank and item.cue and following.means(Meaning.TABLE) and not query.group:
            require(following.sense.table == query.table)  # "likes on the latest post" are not the latest
    for measure in draft.measures if not query.group else ():
        if measure.function in ("min", "max"):  # the "lowest rated course" is a course
            end, first = measure.item.end, reading.tokens[measure.item.start].word
            is_said_of = is_past(first) or first.endswith("ing")
            last_word = reading.senses_of(end - 1, end) if is_said_of and end > measure.item.start + 1 else ()
            require(not any(sense.meaning is Meaning.TABLE and sense.cost < LOOSE for sense in last_word))
            require(not any(item.start == end for item in draft.mentions))


def _denials(query: Query, draft: Draft, reading: Reading) -> None:
    tests = [item for item, *_ in draft.conditions]
    for denied, stated in product(tests, tests):  # "paid, not paid" is a change of mind
        require(not (denied.negated and not stated.negated and denied.word and denied.word == stated.word))
    nouns = [draft.subject, *(measure.item for measure in draft.measures)]
    asked = {item.sense.table for item in nouns if item}
    if any(
        token.word in ("never", "any") for token in reading.tokens
    ):  # who never passed has not just once failed
        scopes = (query.where, *(c.conditions for c in _related(query) if not c.negated))
        denied_in = {
            c.field.column.table for scope in scopes for c in scope if isinstance(c, Compare) and c.negated
        }
        require(not any(item.negated and item.sense.table in denied_in - asked for item in tests))


def _periods(query: Query, draft: Draft, reading: Reading) -> None:
    require(not (draft.grain and draft.rank in LOW))  # an empty period has no row, and today's is not over
    for item in draft.items:
        if item.cue in (Cue.GRAIN, Cue.BUSIEST) and reading.tokens[item.start].word in _PICKS_A_PERIOD:
            require(draft.rank and len(query.group) == 1)
            # "Which day is busiest" asks for a day of the week, and "which month is" for one of any year.
            words = {token.word for token in reading.tokens}
            require(words.isdisjoint(("is", "are", "has", "do", "does", "'s", "gets", "sees")))


def _rates(query: Query, draft: Draft, reading: Reading) -> None:
    for measure in filter(None, (*draft.measures, draft.key)):
        sense = measure.item.sense
        if measure.function == "sum" and sense.column:
            require(not conventions.may_be_a_rate(sense.column))
        if measure.function == "avg" and sense.term == "revenue":  # of each one's total, not of single sales
            require(not query.group)


def _figures(query: Query, draft: Draft, reading: Reading) -> None:
    named = {item.sense.table for item in draft.mentions}
    words = [stem(token.word) for token in reading.tokens]
    for measure in filter(None, (*draft.measures, draft.key)):
        sense = measure.item.sense
        # "Pickups" may name a reference to stations, but it isn't stations that are counted.
        require(not (sense.role and measure.function == "count") or is_doer(measure.item.word))
        if sense.role and measure.function == "count":  # nor are all couriers on some order
            require(draft.conditions or draft.windows or query.group)
            require(not any(item.sense.table == sense.table for item, *_ in draft.conditions))
        if sense.column and measure.function == "count":  # "hard bounces" are not kinds of bounce
            require(not any(item.sense.column is sense.column for item, *_ in draft.conditions))
            require(measure.distinct or not draft.windows)
        is_rows = measure.function == "count" and not sense.column and sense.table == query.table
        if is_rows and reading.has(Cue.DISTINCT):  # distinct in what?
            require(not conventions.is_happening(reading.lexicon.catalog.tables[sense.table]))
        if is_rows and measure.item.is_verb:  # who "donated the most" gave the most money
            require(not conventions.takings(reading.lexicon.catalog.tables[sense.table]))
        if measure.function and not draft.rank:  # "per match" is one figure, not one for each
            entities = [
                reading.lexicon.catalog.tables[g.sense.table] for g in draft.groups if not g.sense.column
            ]
            require(
                all(map(conventions.labels, entities)) or any(i.word in ("each", "by") for i in draft.items)
            )
        if measure.function and sense.table not in named:
            require(not _related(query))
            require(sense.cost < LOOSE or sense.term or measure.item.anchor == sense.table)
        if sense.term == "revenue":  # what we spend is not what we take
            require(not any(pair in _PAYING for pair in pairwise(words)))
    aggregates = [shown for shown in query.select if isinstance(shown, Aggregate)]
    if any(aggregate.function == "count" for aggregate in aggregates):
        require(reading.has(Cue.COUNT) or _OF_MONEY.isdisjoint(words))
    if isinstance(query.share, Compare):  # of those cancelled last week, all are cancelled
        require(not any(isinstance(c, During) and c.field == query.share.field for c in query.where))
    # The views of posts published last week are known; last week's views are not.
    says_which_rows = Cue.NEW in draft.flags or any(
        item.means(Meaning.EVENT) for item, *_ in draft.conditions
    )
    if (draft.grain or draft.windows) and not says_which_rows:
        fields = [*(a.field for a in aggregates if not a.distinct), query.order]
        require(
            not any(isinstance(field, Field) and conventions.is_counter(field.column) for field in fields)
        )


def _states(query: Query, draft: Draft, reading: Reading) -> None:
    """Shifts that were "worked" are not the cancelled ones, and recurring revenue is of live contracts."""
    firsts = [
        stem(reading.tokens[item.start].word) for item in draft.items if not any(s.sql for s in item.senses)
    ]
    was_done = any(item.cue is Cue.RELATES for item in draft.items) or not _CARRIED_OUT.isdisjoint(firsts)
    sums = [
        s.field.column for s in query.select if isinstance(s, Aggregate) and s.field and s.function == "sum"
    ]
    words = [token.word for token in reading.tokens]
    was_done |= any(pair in (("we", "do"), ("who", "did")) for pair in pairwise(words))
    if not was_done and not any(
        conventions.is_recurring(c) or stems(c.name) <= stems("days hours") for c in sums
    ):
        return
    scopes = [(query.table, query.where), *((c.join.child, c.conditions) for c in _related(query))]
    for table, conditions in scopes:
        status, _ = conventions.void_states(reading.lexicon.catalog.tables[table])
        fields = [*(c.field for c in conditions if isinstance(c, Compare)), *query.group]
        settled = any(
            isinstance(f, Field) and (f.column is status or (f.column.kind is Kind.TIME and not sums))
            for f in fields
        )
        require(not status or settled)


def _relations(query: Query, draft: Draft, reading: Reading) -> None:
    related = _related(query)
    used = {item.sense.table for item in (*draft.outputs, *draft.groups, *(c[0] for c in draft.conditions))}
    used |= {measure.item.sense.table for measure in (*draft.measures, draft.key) if measure} | {query.table}
    for item in draft.mentions:
        role = item.sense.role
        require(not (role and (item.negated or item.test)) or role.child == query.table)
        is_idle = item.sense.table not in used and item is not draft.subject and not related
        require(not is_idle or item.sense.cost < LOOSE or item.is_verb or role)  # "in person" names no people
    require(len({condition.negated for condition in related}) < 2)  # how far does the "not" reach?
    require(sum(bool(condition.count) for condition in related) < 2)
    require(not (query.distinct and any(condition.negated for condition in related)))
    is_now = any(stem(token.word) in _AT_PRESENT for token in reading.tokens)
    is_so = any(verb.word in ("is", "are") and item.is_verb for verb, item in pairwise(draft.items))
    if is_now or is_so:  # once banned is not banned now
        require(all(condition.conditions or condition.negated for condition in related))
    if draft.rank in (Cue.LATEST, Cue.EARLIEST):  # the last to cancel is not the last to have joined
        require(not any(condition.conditions for condition in related))


def _conditions(query: Query, draft: Draft, reading: Reading) -> None:
    named = {item.sense.table for item in draft.mentions} | {query.table}
    for scope in (query.where, *(condition.conditions for condition in _related(query))):
        fixed = [
            c.field for c in scope if isinstance(c, Compare) and c.test.operator == "=" and not c.negated
        ]
        require(len(set(fixed)) == len(fixed))  # "red and blue cars" is either, or both, or each
        require(len(query.select) > 1 or query.select[0] not in fixed)  # "is it paid? what's its status?"
    for item, *_ in draft.conditions:
        if item.means(Meaning.VALUE) and item.sense.column and conventions.is_state(item.sense.column):
            # Trials that started are not all still trials, nor are those who once paid still paying.
            is_head = any(mention.start == item.start for mention in draft.mentions)
            require(not is_head or not any(other.means(Meaning.EVENT) for other, *_ in draft.conditions))
            require(item.sense.table == query.table or not item.word.endswith("ing"))
    for before, item in pairwise((Item(0, 0), *draft.items)):
        if before.means(Meaning.VALUE) and before.sense.table != query.table:
            require(item.word not in ("that", "which", "whose"))  # what follows may be said of it
        if (
            item.means(Meaning.VALUE) and item.word == "paid" and item.sense.column and not item.negated
        ):  # and may have shipped since
            require("shipped" not in map(str.lower, item.sense.column.values))
        if before.cue is Cue.AND and item.means(Meaning.EVENT):  # "the status and created at" is a column
            require(not any(output.end == before.start for output in draft.outputs))
        if before.word == "for" and item.test:  # "pending for over 5 days" is no column of days
            require(stem(item.word) not in _LENGTHS)
        if item.means(Meaning.EVENT) and item.word == "due" and len(draft.conditions) == 1:  # or paid by now?
            require(not conventions.takings(reading.lexicon.catalog.tables[item.sense.table]))
        if item.is_condition and item.sense.table not in named:
            require(not item.means(Meaning.EVENT) and not _is_adjective(item))
            # A device is not "offline" for having once raised an alert of that kind.
            children = [c.join.child for c in _related(query) if c.join.child == item.sense.table]
            require(not any(conventions.is_happening(reading.lexicon.catalog.tables[t]) for t in children))
            # "Products with under 50 on hand" is of all their rows together.
            require(
                not (
                    children and item.test and item.sense.column and conventions.is_numeric(item.sense.column)
                )
            )
            if _related(query):  # a word that some child table happens to store
                require(before.cue is not Cue.THEIR and item.sense.cost < LOOSE)
        elif item.is_condition and _related(query):  # nor is its table asked for, just by that word
            require(not any(mention.start == item.start for mention in draft.mentions))


def _verbs(query: Query, draft: Draft, reading: Reading) -> None:
    nouns = [item.start for item in draft.items if item.means(Meaning.COLUMN) and not item.sense.term]
    figures = [measure.item for measure in draft.measures if measure.item.start in nouns]
    if Cue.WHO in draft.flags and draft.key and draft.key.function == "count":  # the voter got no votes
        require(
            any(m.sense.role for m in draft.mentions)
            or not any(i.word in ("got", "gets") for i in draft.items)
        )
    for item in (*draft.outputs, *draft.groups, *figures):  # in "what do we pay", "pay" is no column
        require(not item.start or reading.tokens[item.start - 1].word not in ("we", "i", "they", "can"))
    for before, item, after in zip(draft.items, draft.items[1:], draft.items[2:], strict=False):
        if before.cue is Cue.MOST and item.is_verb and after.means(Meaning.TABLE):
            require(Cue.WHO not in draft.flags)  # who wrote the most liked post has not the most likes
    for item in draft.mentions:
        role, lead = item.sense.role, reading.tokens[item.start - 1].word
        if role and lead in ("we", "was", "were") and not is_doer(item.word) and draft.windows:
            # When it was "edited" is not when it was made, and whom "we hire" is not who hires.
            events = (
                s for span in reading.starting[item.start] for s in span.senses if s.meaning is Meaning.EVENT
            )
            require(any(event.table == role.child == query.table for event in events))
    timed = {c.field.column.table for c in query.where if isinstance(c, During)}
    for verb, following in pairwise(item for item in draft.items if item.cue not in GLUE):
        if following.window and verb.senses and verb.is_verb and timed:
            # "Rejected yesterday" is not about when they signed up.
            table = verb.sense.role.child if verb.sense.role else verb.sense.table
            require(table in timed or (table == query.table and not verb.sense.role))
        if verb.cue is Cue.MOST and following.senses and following.is_verb:
            require(not following.sense.role)  # the most reported are not those who report
        if following.cue in (Cue.MOST, Cue.FEWEST):  # in "who opens the most", it is no state
            require(verb.is_verb or not verb.means(Meaning.VALUE))


def _is_time(item: Item) -> bool:
    return bool(item.sense.column and item.sense.column.kind is Kind.TIME)


def _is_adjective(item: Item) -> bool:
    """A state or a flag, which is said of the table that is named and of no other."""
    column = item.sense.column
    return bool(
        column and item.means(Meaning.VALUE) and (conventions.is_state(column) or column.kind is Kind.BOOLEAN)
    )


def _related(query: Query) -> list[Related]:
    return [condition for condition in query.where if isinstance(condition, Related)]
