"""What a question leaves unsaid: "orders today" counts, "who" is a person, "top posts by views" adds up."""

from dataclasses import replace

from agent.plan.direct.draft import Draft, Measure, only, require
from agent.plan.direct.figures import figure, money, tie_up, usual
from agent.plan.direct.item import Item
from agent.read import conventions
from agent.read.cues import CUES, Cue
from agent.read.reading import Reading
from agent.read.senses import Meaning, Sense
from agent.read.words import is_plural, stems


def fill_in(draft: Draft, reading: Reading) -> None:
    _who(draft, reading)
    if draft.loose_end:
        draft.measures.append(tie_up(draft, reading))
    _subject(draft)
    _grain(draft)
    _key(draft, reading)
    _threshold(draft)
    _measure(draft, reading)
    draft.measures = [figure(measure, reading) for measure in draft.measures]
    _unit(draft)
    if draft.measures or (draft.key and draft.key.function):
        _groups(draft)
    elif draft.groups:  # "the name of each user" only lists
        _list_each(draft)
    elif len(draft.outputs) == 1 and not draft.rank and not draft.key:
        draft.distinct |= _names_each_once(draft, reading)


def _unit(draft: Draft) -> None:
    """A closing "in minutes" says how to show the figure."""
    for echo in [echo for echo in draft.echoes if echo.sense.unit]:
        measure = only(draft.measures)
        require(measure.item.sense.column is echo.sense.column)
        draft.measures = [replace(measure, item=replace(measure.item, senses=echo.senses))]


def _list_each(draft: Draft) -> None:
    group = only(draft.groups)
    require(group.means(Meaning.TABLE) and draft.outputs and not draft.rank)
    require(any(item.word in ("each", "every") for item in draft.items))  # "by" and "per" ask for a figure
    shown = {item.sense.table for item in draft.outputs}
    require(not draft.subject or draft.subject.sense.table in {group.sense.table, *shown})
    if group.sense.table not in shown:
        draft.outputs.insert(0, group)
    draft.subject, draft.groups = draft.subject or group, []


def _names_each_once(draft: Draft, reading: Reading) -> bool:
    """As "which cities have shops" does. Two people of one name are still two."""
    output = draft.outputs[0]
    column, table = output.sense.column, reading.lexicon.catalog.tables[output.sense.table]
    owned = not draft.subject or draft.subject.sense.table == table.key
    is_shared = column and column.repeats and column not in conventions.labels(table)
    all_of_them = any(token.word == "all" for token in reading.tokens)
    return bool(is_shared) and owned and not _is_said_of(draft, output) and not all_of_them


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
    people = {item.sense for item in draft.mentions if item.sense.role}
    people = people or {
        item.sense
        for item in draft.mentions
        if item.is_verb and conventions.holds_people(tables[item.sense.table])
    }
    if not people and draft.key and draft.key.function:
        joins = reading.lexicon.paths.parents[draft.key.item.sense.table]
        people = {
            Sense(
                Meaning.TABLE, only([j.parent for j in joins if conventions.holds_people(tables[j.parent])])
            )
        }
    person = only(people)
    require(not draft.subject or not draft.subject.sense.role or draft.subject.sense == person)
    draft.subject = Item(0, 0, senses=(person,), anchor=person.table)


def _subject(draft: Draft) -> None:
    """With no table named, a verb can say which: "what was refunded yesterday?"."""
    if draft.subject or draft.outputs or draft.measures or (draft.groups and not draft.mentions):
        return
    implied = [item for item in draft.mentions if item not in draft.groups]
    if Cue.WHEN in draft.flags:
        implied += [items[0] for items in draft.conditions if items[0].means(Meaning.EVENT)]
    if implied and not (draft.key and draft.key.function):
        draft.subject = implied[0].as_table()


def _grain(draft: Draft) -> None:
    if Cue.TREND in draft.flags and not draft.grain and not draft.groups:
        window = draft.windows[0].window if draft.windows else None
        days = (window.end - window.start).days if window and window.start and window.end else 365
        draft.grain = "hour" if days < 2 else "day" if days < 70 else "week" if days < 200 else "month"


def _key(draft: Draft, reading: Reading) -> None:
    ranked = draft.subject or next(iter(draft.outputs), None)
    if draft.key and draft.key.function:
        is_rows = draft.key.item.means(Meaning.TABLE)
        draft.key = figure(replace(draft.key, cue=None) if is_rows else draft.key, reading)
    if (
        ranked
        and draft.rank is Cue.TOP
        and not (draft.key or draft.measures)
        and _has_no_figures(ranked, reading)
    ):
        draft.key = Measure("count", ranked.as_table(_tallied(draft, ranked, reading)))
    elif ranked and draft.rank in (Cue.COMMONEST, Cue.RAREST):
        require(not draft.key)
        draft.key = Measure("count", ranked.as_table(_tallied(draft, ranked, reading)))
    elif draft.rank in (Cue.TOP, Cue.BOTTOM) and not draft.key and len(draft.measures) == 1:
        draft.key = figure(draft.measures.pop(), reading)
    elif draft.rank in (Cue.HIGHEST, Cue.LOWEST) and not draft.key and draft.subject:
        # "The biggest order" is by its amount; "the longest" is not.
        require(any(item.cue is draft.rank and item.word in CUES for item in draft.items))
        draft.key = Measure(None, money(draft.subject, reading))
    elif draft.key and ranked and draft.rank and draft.key.function in (None, "sum"):
        draft.key = _ranking_key(draft, draft.key, ranked, reading)
    elif draft.key and not draft.key.function and draft.rank and draft.grain:
        column = draft.key.item.sense.column
        require(not column or draft.key.item.sense.term or draft.rank in (Cue.MOST, Cue.FEWEST))
        draft.key = replace(draft.key, function=usual(column))
    if draft.key and not draft.key.function and not draft.rank:  # sorted by a figure that is shown
        same = [m for m in draft.measures if m.item.sense.column is draft.key.item.sense.column]
        draft.key = figure(same[0], reading) if same else draft.key


def _has_no_figures(ranked: Item, reading: Reading) -> bool:
    """With nothing else to go by, the top ones are the commonest."""
    keys = [ranked.sense.table, *(join.child for join in reading.lexicon.paths.children[ranked.sense.table])]
    tables = [reading.lexicon.catalog.tables[key] for key in keys[: 1 if ranked.sense.column else None]]
    return not any(conventions.is_money(c) or conventions.is_additive(c) for t in tables for c in t.columns)


def _tallied(draft: Draft, ranked: Item, reading: Reading) -> str:
    """The table whose rows make something "the most common"."""
    cue = next(item for item in draft.items if item.cue is draft.rank)
    after = next((item for item in draft.items if item.start >= cue.end and item.senses), ranked)
    if draft.outputs and (after in draft.outputs or not draft.subject):
        return draft.outputs[0].sense.table
    if ranked.sense.role:
        return ranked.sense.role.child
    children = {join.child for join in reading.lexicon.paths.children[ranked.sense.table]}
    if named := children & {item.sense.table for item in draft.mentions}:
        return only(named)
    # A kind of room is popular by its bookings, not by how many rooms there are.
    require(not reading.lexicon.paths.children[only(children)] or not _is_kind_of(ranked, only(children)))
    require(
        draft.rank is not Cue.TOP
        or not conventions.holds_people(reading.lexicon.catalog.tables[ranked.sense.table])
    )
    return only(children)


def _is_kind_of(ranked: Item, table: str) -> bool:
    return stems(table) < stems(ranked.sense.table)


def _ranking_key(draft: Draft, key: Measure, ranked: Item, reading: Reading) -> Measure:
    """A row's own column ranks it as it stands; its children's is added up or averaged."""
    column, label = key.item.sense.column, ranked.sense.column
    own_row = bool(draft.subject and draft.subject.sense.table == key.item.sense.table and column)
    own_row |= bool(label and column and label.table == column.table and not label.repeats)
    above = key.item.sense.table in reading.lexicon.paths.upward(ranked.sense.table) and not label
    if own_row and key.cue is Cue.SUM:
        require(not any(item.sense.column and item.sense.column.repeats for item in draft.outputs))
    if own_row or (above and column and key.cue is not Cue.SUM):
        return Measure(None, key.item)
    if key.function:
        return key
    function, is_extreme = usual(column), draft.rank in (Cue.HIGHEST, Cue.LOWEST)
    # "The shop with the highest amount" may be by one row or by all of them.
    require(not is_extreme or function != "sum" or not column or key.item.sense.term)
    require(function or is_extreme)
    return replace(key, function=function)


def _threshold(draft: Draft) -> None:
    """As in "cities with over 2 shops", where a city is only a column of shops."""
    counted = [item for item in draft.mentions if item.test]
    if len(counted) != 1 or not draft.outputs or draft.measures or draft.key or draft.subject:
        return
    item = counted[0]
    owners = {output.sense.table for output in draft.outputs}
    if owners == {item.sense.table} and not item.negated:
        require(len(draft.outputs) == 1)
        draft.threshold = item.test
        plain = replace(item, test=None)
        draft.mentions[draft.mentions.index(item)] = plain
        draft.measures.append(Measure("count", plain))


def _measure(draft: Draft, reading: Reading) -> None:
    """A figure that is asked for with no word for it: "orders per day", "revenue last week"."""
    if draft.measures or draft.key or draft.rank:
        return
    arranged = bool(draft.grain or draft.flags & {Cue.VERSUS, Cue.SHARE, Cue.BREAKDOWN, Cue.TREND})
    output = draft.outputs[0] if len(draft.outputs) == 1 else None
    if output and (column := output.sense.column) and conventions.is_numeric(column):
        function = usual(column)
        grouped = any(item.sense.column or item.sense.table != column.table for item in draft.groups)
        whole = output.sense.term == "revenue" or (draft.windows and function == "sum")
        if function and (grouped or whole or (arranged and Cue.BREAKDOWN not in draft.flags)):
            draft.measures.append(Measure(function, draft.outputs.pop()))
            return
        # With nothing to tell the rows apart, a column of numbers is no answer: a total was meant.
        require(draft.mentions or draft.conditions or Cue.BREAKDOWN in draft.flags)
    if Cue.BREAKDOWN in draft.flags and draft.outputs:
        draft.measures.append(Measure("count", only(draft.outputs).as_table()))
    elif draft.subject and not draft.outputs:
        asks_rows = draft.asks_for_rows or bool(draft.limit)
        if arranged or draft.groups or (draft.windows and not asks_rows):
            lists_each = any(item.word in ("each", "every") for item in draft.items)
            require((is_plural(draft.subject.word) and not lists_each) or not asks_rows or arranged)
            columns = reading.lexicon.catalog.tables[draft.subject.sense.table].columns
            is_mass = not is_plural(draft.subject.word) and not draft.subject.is_verb  # "usage", "energy"
            require(not is_mass or not any(map(conventions.is_additive, columns)))
            draft.measures.append(Measure("count", draft.subject))
            draft.subject = None


def _only_narrows(subject: Item, draft: Draft) -> bool:
    """As the customers do in "revenue by month for active customers"."""
    is_later = any(measure.item.start < subject.start for measure in draft.measures)
    is_described = any(item.end == subject.start for item, *_ in draft.conditions)
    return is_later and is_described and not draft.outputs and not draft.rank


def _groups(draft: Draft) -> None:
    """Beside a measure, whatever else is asked for says how the rows are grouped."""
    measures = [*draft.measures, *([draft.key] if draft.key and draft.key.function else [])]
    measured = {measure.item.sense.table for measure in measures}
    subject, draft.subject = draft.subject, None
    grouped = {item.sense.table for item in draft.groups if item.means(Meaning.TABLE)}
    if subject and _only_narrows(subject, draft):
        subject = None
    if subject and subject.sense.table not in measured | grouped:
        columns = [item.sense.column for item in draft.outputs if item.sense.table == subject.sense.table]
        owns_nothing_shared = not columns or any(c is None or not c.repeats or c.unique for c in columns)
        said_of = any(_is_said_of(draft, output) for output in draft.outputs)
        if owns_nothing_shared or said_of:
            require(not draft.groups or not draft.rank)
            draft.groups.insert(0, subject)
    else:
        require(not (subject and draft.rank and not draft.outputs))  # "the post with the most posts"
    for item in list(draft.groups):  # "average views per post" is over all posts
        if item.means(Meaning.TABLE) and {item.sense.table} == measured and not item.sense.role:
            require(all(measure.function == "avg" for measure in measures) and not draft.outputs)
            draft.groups.remove(item)
    if draft.outputs and not draft.groups:
        require(
            not any(measure.distinct and measure.item.start < draft.outputs[0].start for measure in measures)
        )
        draft.groups, draft.outputs = draft.outputs, []
        own = [item.sense.column for item in draft.groups if item.sense.table in measured]
        require(not any(column and column.unique for column in own))
    entities = {item.sense.table for item in draft.groups if item.means(Meaning.TABLE)}
    keys = {item.sense.column for item in draft.groups}
    require(all(item.sense.table in entities or item.sense.column in keys for item in draft.outputs))
    require(not draft.rank or len(entities) + bool(keys - {None} and entities) < 2)
    explicit = any(item.cue is Cue.EACH for item in draft.items)
    require(not (draft.rank and explicit))  # the top of each group takes a window function
