"""Which figure a few words mean: "how many views" adds up, "total orders" counts, "how much" is money."""

from dataclasses import replace

from agent.plan.direct.draft import Draft, Measure, only, require
from agent.plan.direct.item import Item
from agent.plan.direct.query import Function
from agent.read import conventions
from agent.read.cues import Cue
from agent.read.reading import Reading
from agent.read.senses import LOOSE, PARTIAL, Meaning
from agent.read.words import is_plural, stem, stems
from agent.sources.catalog import Column, Kind

_EARNING = stems("make earn take bring brought")
_COLLECTING = stems("collect receive come came")


def money(item: Item, reading: Reading, earned: bool = False) -> Item:
    """The amount of a table's rows. What was `earned` leaves out the void ones."""
    table = reading.lexicon.catalog.tables[item.sense.table]
    require(not item.sense.role)
    is_revenue = earned and conventions.takings(table) and not conventions.is_void(item.word)
    return item.as_column(only(conventions.money_columns(table)), "revenue" if is_revenue else "")


def figure(measure: Measure, reading: Reading) -> Measure:
    column = measure.item.sense.column
    if measure.item.means(Meaning.MEASURE):
        require(measure.cue in (None, Cue.SUM, Cue.COUNT, Cue.HOW_MUCH))
        return replace(measure, function="sum")
    if column is None:
        return _of_rows(measure, reading)
    if measure.cue is Cue.HOW_MUCH and conventions.takings(reading.lexicon.catalog.tables[column.table]):
        is_earned = any(stem(token.word) in _EARNING | _COLLECTING for token in reading.tokens)
        return replace(measure, item=measure.item.as_column(column, "revenue")) if is_earned else measure
    if measure.function == "count" and not measure.distinct:
        if conventions.is_numeric(column) and not conventions.is_identifier(column):
            require(conventions.is_additive(column) and not conventions.is_money(column))
            require(not measure.item.is_verb or measure.item.end - measure.item.start > 1)
            return replace(measure, function="sum")
        senses = reading.senses_of(measure.item.start, measure.item.end)
        names_rows = any(sense.meaning is Meaning.TABLE for sense in senses)
        is_exact = measure.item.sense.cost < LOOSE and not (names_rows and measure.item.sense.cost)
        require(column.kind is Kind.TEXT and is_plural(measure.item.word) and is_exact)
    return measure


def _of_rows(measure: Measure, reading: Reading) -> Measure:
    item, table = measure.item, reading.lexicon.catalog.tables[measure.item.sense.table]
    before = [token.word for token in reading.tokens[: item.start]]
    adds_up = measure.cue is Cue.SUM and (item.is_verb or "sum" in before or "of" in before)
    if measure.cue is Cue.HOW_MUCH or adds_up:
        return replace(measure, item=money(item, reading, earned=item.is_verb or before[-1:] == ["we"]))
    if measure.cue is Cue.AVG:  # "the average order"
        require(not is_plural(item.word))
        return replace(measure, item=money(item, reading))
    if measure.cue is Cue.SUM:
        amounts = [c for c in conventions.money_columns(table) if "amount" in stems(c.name)]
        require(not amounts and is_plural(item.word))
    elif measure.function != "count":
        return measure
    senses = [sense for span in reading.starting[item.start] for sense in span.senses]
    if not any(s.meaning is Meaning.TABLE and s.table == table.key and s.cost < PARTIAL for s in senses):
        others = [
            s for s in senses if s.meaning is Meaning.TABLE and not s.role and s.cost <= LOOSE + PARTIAL
        ]
        require(
            not others or any(sense.table == table.key for sense in others)
        )  # a kind of row, or that table?
        # Where each row has a quantity, "how many returns" may be the rows or their sum.
        numbers = (c for c in table.columns if conventions.is_numeric(c) and not conventions.coded_values(c))
        require(not any(stems(column.name) <= stems("quantity qty count value") for column in numbers))
    return replace(measure, function="count")


def tie_up(draft: Draft, reading: Reading) -> Measure:
    """A function with no noun is about the table that its verb or its condition belongs to."""
    tables = reading.lexicon.catalog.tables
    verbs = [item for item in draft.mentions if item.is_verb]
    states = [item for item, *_ in draft.conditions if item.means(Meaning.EVENT) or item.is_verb]
    if draft.loose_end is Cue.COUNT:
        flags = [item for item, *_ in draft.conditions if item.sense.values == (True,)]
        require(len(draft.conditions) == 1 and not verbs)
        return Measure("count", only(states or flags).as_table(), Cue.COUNT)
    require(draft.loose_end in (Cue.HOW_MUCH, Cue.SUM))
    if done := verbs + [item for item in states if item.sense.cost < LOOSE]:
        require(only(done).sense.values not in ((True,), (1,)))  # "total retired" may be how many are
        return Measure("sum", money(only(done).as_table(), reading, earned=True), draft.loose_end)
    said = {stem(token.word) for token in reading.tokens}
    sales = [table for table in tables.values() if conventions.takings(table)]
    if said & _COLLECTING or stem("take") in said:
        sales = [table for table in sales if "payment" in stems(table.name)] or sales * bool(said & _EARNING)
    require(draft.loose_end is Cue.HOW_MUCH and said & (_EARNING | _COLLECTING))
    require("we" in said or "in" in said)
    return Measure("sum", money(Item(0, 0).as_table(only(sales).key), reading, earned=True), Cue.HOW_MUCH)


def usual(column: Column | None) -> Function | None:
    """How a column is stated for many rows, where that is beyond doubt."""
    if column is None or conventions.is_additive(column):
        return "sum"
    return "avg" if stems(column.name) & stems("rating stars") else None
