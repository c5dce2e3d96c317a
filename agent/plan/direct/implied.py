"""What a question leaves unsaid: "orders today" counts, "who" is a person, "top posts by views" adds up."""

from dataclasses import replace

from agent.plan.direct.grammar import Draft, Measure, require
from agent.plan.direct.phrases import Item
from agent.plan.direct.query import Function
from agent.read import conventions
from agent.read.cues import Cue
from agent.read.reading import Reading
from agent.read.senses import Meaning, Sense
from agent.read.words import is_plural, stems
from agent.sources.catalog import Column, Kind


def fill_in(draft: Draft, reading: Reading) -> None:
    _who(draft, reading)
    _subject(draft)
    _grain(draft)
    draft.measures = [_figure(measure, reading) for measure in draft.measures]
    _key(draft, reading)
    _threshold(draft)
    _measure(draft, reading)
    if draft.measures or (draft.key and draft.key.function):
        _groups(draft)
    elif draft.groups:  # "the name of each user" only lists
        require(all(item.means(Meaning.TABLE) for item in draft.groups) and len(draft.groups) == 1)
        require(draft.outputs and not draft.rank)
        group = draft.groups.pop()
        require(
            not draft.subject
            or draft.subject.sense.table in {item.sense.table for item in (group, *draft.outputs)}
        )
        if all(item.sense.table != group.sense.table for item in draft.outputs):
            draft.outputs.insert(0, group)
        draft.subject = draft.subject or group
    elif len(draft.outputs) == 1 and not draft.rank and not draft.key:
        column = draft.outputs[0].sense.column  # "which cities have shops" names each once
        owned = draft.subject and draft.subject.sense.table == draft.outputs[0].sense.table
        if (
            column
            and column.repeats
            and not _is_said_of(draft, draft.outputs[0])
            and (owned or not draft.subject)
        ):
            draft.distinct = True


def _noun(sense: Sense, like: Item) -> Item:
    return Item(like.start, like.end, like.word, senses=(sense,), anchor=sense.table)


def _is_said_of(draft: Draft, output: Item) -> bool:
    following = [item for item in draft.items if item.start >= output.end][:1]
    return any(item.cue is Cue.OF or item.word == "for" for item in following) or any(
        mention.end <= output.start for mention in draft.mentions
    )


def _who(draft: Draft, reading: Reading) -> None:
    tables = reading.lexicon.catalog.tables
    if Cue.WHO not in draft.flags:
        return
    if draft.subject and conventions.holds_people(tables[draft.subject.sense.table]):
        return
    require(not draft.outputs and not draft.measures)
    people = [item.sense for item in draft.mentions if item.sense.role]
    if not people:
        require(draft.key and draft.key.function)
        assert draft.key
        joins = reading.lexicon.paths.parents[draft.key.item.sense.table]
        people = [Sense(Meaning.TABLE, j.parent) for j in joins if conventions.holds_people(tables[j.parent])]
    require(
        len(set(people)) == 1
        and (not draft.subject or not draft.subject.sense.role or draft.subject.sense in people)
    )
    draft.subject = _noun(people[0], Item(0, 0))


def _subject(draft: Draft) -> None:
    """With no table named, a condition or a verb can say which: "failed yesterday", "what shipped?"."""
    if draft.subject or draft.outputs or draft.measures or (draft.groups and not draft.mentions):
        return
    implied = [*draft.mentions, *(items[0] for items in draft.conditions if is_plural(items[0].word))]
    if Cue.WHEN in draft.flags:
        implied += [items[0] for items in draft.conditions if items[0].means(Meaning.EVENT)]
    if implied and not (draft.key and draft.key.function):
        draft.subject = _noun(Sense(Meaning.TABLE, implied[0].sense.table), implied[0])


def _grain(draft: Draft) -> None:
    if Cue.TREND in draft.flags and not draft.grain and not draft.groups:
        window = draft.windows[0].window if draft.windows else None
        days = (window.end - window.start).days if window and window.start and window.end else 365
        draft.grain = "hour" if days < 2 else "day" if days < 70 else "week" if days < 200 else "month"


def _money(item: Item, reading: Reading) -> Item:
    columns = conventions.money_columns(reading.lexicon.catalog.tables[item.sense.table])
    require(len(columns) == 1 and not item.sense.role)
    return _noun(Sense(Meaning.COLUMN, item.sense.table, columns[0]), item)


def _figure(measure: Measure, reading: Reading) -> Measure:
    """ "How many views" adds a column up; "total orders" counts rows; "how much" is a table's money."""
    column, table = measure.item.sense.column, reading.lexicon.catalog.tables[measure.item.sense.table]
    if measure.item.means(Meaning.MEASURE):
        require(measure.cue in (None, Cue.SUM, Cue.COUNT, Cue.HOW_MUCH))
        return replace(measure, function="sum")
    if column is None and measure.cue is Cue.HOW_MUCH:
        return replace(measure, item=_money(measure.item, reading))
    if column is None and measure.cue is Cue.SUM:
        amounts = [c for c in conventions.money_columns(table) if "amount" in stems(c.name)]
        require(not amounts and is_plural(measure.item.word))
        return replace(measure, function="count")
    if column and measure.function == "count" and not measure.distinct:
        if conventions.is_numeric(column) and not conventions.is_identifier(column):
            require(conventions.is_additive(column) and not conventions.is_money(column))
            return replace(measure, function="sum")
        require(column.kind is Kind.TEXT and is_plural(measure.item.word))
    return measure


def _usual(column: Column | None) -> Function | None:
    """How a column is stated for many rows, where that is beyond doubt."""
    if column is None or conventions.is_additive(column):
        return "sum"
    return "avg" if stems(column.name) & stems("rating stars") else None


def _key(draft: Draft, reading: Reading) -> None:
    ranked = draft.subject or next(iter(draft.outputs), None)
    if draft.key and draft.key.function and not draft.key.item.means(Meaning.TABLE):
        draft.key = _figure(draft.key, reading)
    if draft.rank in (Cue.COMMONEST, Cue.RAREST):
        require(ranked and not draft.key)
        assert ranked
        table = draft.outputs[0].sense.table if draft.outputs else ranked.sense.table
        commonest = next(item for item in draft.items if item.cue is draft.rank)
        after = next((item for item in draft.items if item.start >= commonest.end and item.senses), ranked)
        if not (draft.outputs and (after in draft.outputs or not draft.subject)):
            children = {join.child for join in reading.lexicon.paths.children[ranked.sense.table]}
            children = children & {item.sense.table for item in draft.mentions} or children
            require(len(children) == 1)
            table = children.pop()
        draft.key = Measure("count", _noun(Sense(Meaning.TABLE, table), ranked))
    elif draft.rank in (Cue.TOP, Cue.BOTTOM) and not draft.key and len(draft.measures) == 1:
        draft.key = draft.measures.pop()
    elif draft.rank in (Cue.HIGHEST, Cue.LOWEST) and not draft.key and draft.subject:
        draft.key = Measure(None, _money(draft.subject, reading))  # "the biggest order"
    elif draft.key and ranked and draft.rank and draft.key.function in (None, "sum"):
        key, column = draft.key, draft.key.item.sense.column
        own_row = bool(draft.subject and draft.subject.sense.table == key.item.sense.table and column)
        label = ranked.sense.column
        own_row |= bool(label and column and label.table == column.table and not label.repeats)
        above = key.item.sense.table in reading.lexicon.paths.upward(ranked.sense.table) and not label
        if (own_row or (above and column)) and key.cue is not Cue.SUM:
            draft.key = Measure(None, key.item)
        elif own_row:
            require(
                not draft.outputs
                or all(not c or not c.repeats for c in (o.sense.column for o in draft.outputs))
            )
            draft.key = Measure(None, key.item)
        elif not key.function:
            function = _usual(column)
            require(
                draft.rank not in (Cue.HIGHEST, Cue.LOWEST)
                or function != "sum"
                or not column
                or key.item.sense.term
            )
            require(function or draft.rank in (Cue.HIGHEST, Cue.LOWEST))
            draft.key = replace(key, function=function)
    if draft.key and not draft.key.function and not draft.rank:  # sorted by a figure that is shown
        same = [m for m in draft.measures if m.item.sense.column is draft.key.item.sense.column]
        draft.key = same[0] if same else draft.key


def _threshold(draft: Draft) -> None:
    """ "Cities with over 2 shops", where a city is only a column of shops."""
    counted = [item for item in draft.mentions if item.test]
    if len(counted) != 1 or not draft.outputs or draft.measures or draft.key or draft.subject:
        return
    item = counted[0]
    owners = {output.sense.table for output in draft.outputs}
    if owners == {item.sense.table} and not item.negated:
        draft.threshold = item.test
        plain = replace(item, test=None)
        draft.mentions[draft.mentions.index(item)] = plain
        draft.measures.append(Measure("count", plain))


def _measure(draft: Draft, reading: Reading) -> None:
    if draft.measures or draft.key or draft.rank:
        return
    by_column = any(not item.means(Meaning.TABLE) for item in draft.groups)
    arranged = bool(draft.grain or draft.flags & {Cue.VERSUS, Cue.SHARE, Cue.BREAKDOWN, Cue.TREND})
    if (
        len(draft.outputs) == 1
        and Cue.BREAKDOWN not in draft.flags
        and (column := draft.outputs[0].sense.column)
    ):
        others = any(item.sense.table != column.table for item in draft.groups)
        function = _usual(column) if conventions.is_numeric(column) else None
        whole = draft.outputs[0].sense.term == "revenue"
        # "The total spent on all visits" adds up, even where a column is named just that.
        typed = reading.tokens[draft.outputs[0].start].word
        whole |= (
            typed == "total"
            and not draft.groups
            and not is_plural(draft.outputs[0].word)
            and draft.outputs[0].end - draft.outputs[0].start > 1
        )
        if function and (arranged or by_column or others or whole or (draft.windows and function == "sum")):
            draft.measures.append(Measure(function, draft.outputs.pop()))
    elif Cue.BREAKDOWN in draft.flags and draft.outputs:
        require(len(draft.outputs) == 1)
        draft.measures.append(
            Measure("count", _noun(Sense(Meaning.TABLE, draft.outputs[0].sense.table), draft.outputs[0]))
        )
        return
    if Cue.BREAKDOWN in draft.flags and draft.outputs and not draft.measures:
        return
    asks_rows = bool(draft.flags & {Cue.SHOW, Cue.WHO, Cue.WHEN} or draft.limit)
    if draft.subject and not draft.outputs and not draft.measures:
        if arranged or draft.groups or (draft.windows and not asks_rows):
            require(is_plural(draft.subject.word) or not asks_rows or arranged)
            draft.measures.append(Measure("count", draft.subject))
            draft.subject = None


def _groups(draft: Draft) -> None:
    """Beside a measure, whatever else is asked for says how the rows are grouped."""
    measures = [*draft.measures, *([draft.key] if draft.key and draft.key.function else [])]
    measured = {measure.item.sense.table for measure in measures}
    subject, draft.subject = draft.subject, None
    grouped = {item.sense.table for item in draft.groups if item.means(Meaning.TABLE)}
    if subject and subject.sense.table not in measured | grouped:
        columns = [item.sense.column for item in draft.outputs if item.sense.table == subject.sense.table]
        owns_nothing_shared = not columns or any(c is None or not c.repeats or c.unique for c in columns)
        said_of = any(_is_said_of(draft, output) for output in draft.outputs)
        if owns_nothing_shared or said_of:
            require(not draft.groups or not draft.rank)
            draft.groups.insert(0, subject)
    elif subject and draft.rank and not draft.outputs:
        require(False)  # "the post with the most posts"
    for item in list(draft.groups):  # "average views per post" is over all posts
        if item.means(Meaning.TABLE) and {item.sense.table} == measured and not item.sense.role:
            require(all(measure.function == "avg" for measure in measures) and not draft.outputs)
            draft.groups.remove(item)
    if draft.outputs and not draft.groups:
        draft.groups, draft.outputs = draft.outputs, []
        require(
            all(
                item.sense.column is None or item.sense.table not in measured or not item.sense.column.unique
                for item in draft.groups
            )
        )
    entities = {item.sense.table for item in draft.groups if item.means(Meaning.TABLE)}
    columns = {item.sense.column for item in draft.groups}
    require(all(item.sense.table in entities or item.sense.column in columns for item in draft.outputs))
    require(not draft.rank or len(entities) + bool(columns - {None} and entities) < 2)
    explicit = any(item.cue is Cue.EACH for item in draft.items)
    require(not (draft.rank and explicit))  # the top of each group takes a window function
