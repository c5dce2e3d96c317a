"""Does the query count, average, rank, group, compare and deny where the question does?"""

from collections.abc import Iterator
from itertools import pairwise

from sqlglot import exp

from agent.plan.parsed import Parsed
from agent.read import conventions
from agent.read.cues import GLUE, HIGH, LOW, SCALES, Cue
from agent.read.reading import Reading, Span
from agent.read.senses import PARTIAL, Meaning
from agent.read.words import is_plural, stems
from agent.sources.catalog import Kind

_OPERATORS = {Cue.ABOVE: exp.GT, Cue.BELOW: exp.LT, Cue.AT_LEAST: exp.GTE, Cue.AT_MOST: exp.LTE}


def mismatches(parsed: Parsed, reading: Reading) -> Iterator[str]:
    yield from _figures(parsed, reading)
    yield from _ranking(parsed, reading)
    yield from _grouping(parsed, reading)
    yield from _comparisons(parsed, reading)
    yield from _negations(parsed, reading)


def oddities(parsed: Parsed, reading: Reading) -> Iterator[str]:
    """Shapes that are seldom what was meant."""
    tree = parsed.tree
    if not isinstance(tree, exp.Select):
        return
    several = reading.has(Cue.EACH, Cue.BY, Cue.GRAIN, Cue.TREND, Cue.BREAKDOWN, Cue.VERSUS, *HIGH, *LOW)
    first = next((span.cue for span in reading.gist if span.cue and span.cue not in GLUE), None)
    one_figure = first in (Cue.COUNT, Cue.HOW_MUCH, Cue.SUM, Cue.AVG, Cue.SHARE) and not several
    if one_figure and (tree.args.get("group") or not tree.find(exp.AggFunc)):
        yield "It gives a list, but one figure was asked for."
    if tree.args.get("limit") and not reading.has(*HIGH, *LOW) and not any(s.number for s in reading.gist):
        yield "It cuts the list short, which was not asked for."
    tested = {column for where in tree.find_all(exp.Where) for column in parsed.columns(where)}
    linked = {sense.column for span in reading.spans for sense in span.senses}
    for column in tested - linked:
        table = parsed.catalog.tables[column.table]
        is_key = conventions.is_identifier(column) or column.name in table.primary_key
        is_period = column.kind is Kind.TIME and reading.windows
        if not (is_key or is_period or column is conventions.deletion_mark(table)):
            yield f"It filters by {column.name}, which the question doesn't name."


def _cues(reading: Reading, *cues: Cue) -> list[Span]:
    """Less those that also name a column here, as "average" or "top" may."""
    named = {span.start for span in reading.spans if span.senses and not span.cue and span.cost < PARTIAL}
    return [span for span in reading.gist if span.cue in cues and span.start not in named]


def _figures(parsed: Parsed, reading: Reading) -> Iterator[str]:
    tree = parsed.tree
    stored = [c for c in parsed.columns(tree) if not conventions.is_identifier(c)]
    holds_numbers = any(conventions.is_numeric(c) or any(v.isdigit() for v in c.values[:3]) for c in stored)
    words = {word for column in stored for word in stems(column.name)}
    counts = (
        tree.find(exp.Count, exp.Sum, exp.Avg, exp.Sub) or holds_numbers or words & stems("number no num")
    )
    if _cues(reading, Cue.COUNT) and not counts:
        yield "It lists rows where a count was asked for."
    if _cues(reading, Cue.AVG) and not tree.find(exp.Avg, exp.Div) and not words & stems("average avg mean"):
        yield "It works out no average."
    if _cues(reading, Cue.SHARE) and not tree.find(exp.Div, exp.Avg) and not holds_numbers:
        yield "It works out no percentage."


def _ranking(parsed: Parsed, reading: Reading) -> Iterator[str]:
    spoken = {word for column in parsed.columns(parsed.tree) for word in stems(column.name)}
    high, low = ([s for s in _cues(reading, *cues) if not stems(s.text) <= spoken] for cues in (HIGH, LOW))
    tree = parsed.tree
    orders = list(tree.find_all(exp.Ordered))
    rises = bool(tree.find(exp.Max)) or any(order.args.get("desc") for order in orders)
    falls = bool(tree.find(exp.Min)) or any(not order.args.get("desc") for order in orders)
    for span in (*high, *low):
        # An adjective's direction depends on the column: the oldest has the most years or the first birthday.
        is_clear = span.text.lower() not in SCALES or len({cue for cue, _ in SCALES[span.text.lower()]}) == 1
        is_clear &= (
            not (high and low)
            and not _ends_a_range(span, reading)
            and not reading.has(Cue.ASCENDING, Cue.DESCENDING)
        )
        by_time = span.cue in (Cue.LATEST, Cue.EARLIEST)
        if not (rises or falls):
            if not (by_time and (reading.windows or tree.find(exp.Where) or not reading.links)):
                yield f'It ranks nothing, but "{span.text}" was asked for.'
        elif is_clear and not (rises if span in high else falls) and not _ranks_a_rank(parsed, orders):
            yield f'It is ordered the wrong way for "{span.text}".'
    if reading.has(Cue.DESCENDING) and not rises:
        yield "It is not in descending order."
    keys = [parsed.column(order.this) for order in orders]
    if keys and all(key and key.kind is Kind.TIME for key in keys) and not tree.find(exp.AggFunc):
        for span in (*high, *low):
            if _ranks_by_number(span, reading):
                yield f'It ranks by time, but "{span.text}" asks how many.'


def _ranks_by_number(span: Span, reading: Reading) -> bool:
    """As in "most of them" or "the fewest orders", but not "the most overdue"."""
    following = next((later for later in reading.gist if later.start == span.end), None)
    things = following and (following.cue in (Cue.OF, Cue.THOSE) or is_plural(following.text.lower()))
    return span.cue in (Cue.COMMONEST, Cue.RAREST) or (span.cue in (Cue.MOST, Cue.FEWEST) and bool(things))


def _ends_a_range(span: Span, reading: Reading) -> bool:
    """As in "from the best to the lowest"."""
    return "to" in [token.word for token in reading.tokens[max(span.start - 2, 0) : span.start]]


def _ranks_a_rank(parsed: Parsed, orders: list[exp.Ordered]) -> bool:
    """The highest rank is the lowest number."""
    keys = [*orders, *parsed.tree.find_all(exp.Min, exp.Max)]
    return any(stems(column.name) & stems("rank position") for key in keys for column in parsed.columns(key))


def _grouping(parsed: Parsed, reading: Reading) -> Iterator[str]:
    tree = parsed.tree
    one_row = (
        isinstance(tree, exp.Select)
        and not tree.args.get("group")
        and all(output.find(exp.AggFunc) and not output.find(exp.Window) for output in tree.selects)
    )
    if one_row and not tree.find(exp.Group, exp.Div, exp.Avg):
        gist, words = reading.gist, reading.lexicon.names.words
        for span, following in pairwise((*gist, *gist[-1:])):
            names_a_table = any(stems(span.text) <= stems(" ".join(words(t.name))) for t in parsed.tables)
            arranges = span.cue in (Cue.GRAIN, Cue.TREND, Cue.BREAKDOWN) and not names_a_table
            if arranges or (span.cue is Cue.EACH and following.senses):
                yield f'It gives one figure, but "{span.text}" asks for several.'
    compares = len([span for span in reading.gist if span.window]) > 1 and reading.has(Cue.VERSUS)
    if compares and one_row and len(list(tree.find_all(exp.AggFunc))) == 1:
        yield "It gives one figure, but a comparison was asked for."


def _comparisons(parsed: Parsed, reading: Reading) -> Iterator[str]:
    gist = reading.gist
    for span, following in pairwise(gist):
        if span.cue not in _OPERATORS or following.number is None or span.senses or reading.has(Cue.NOT):
            continue
        tests = [
            test
            for test in parsed.tree.find_all(exp.GT, exp.GTE, exp.LT, exp.LTE, exp.EQ)
            if test.expression.is_number and test.expression.to_py() == following.number
        ]
        if (
            tests
            and not any(isinstance(test, _OPERATORS[span.cue]) for test in tests)
            and not parsed.tree.find(exp.Not, exp.Except)
        ):
            yield f'It compares the wrong way for "{span.text} {following.text}".'


def _negations(parsed: Parsed, reading: Reading) -> Iterator[str]:
    denied = [span for span in reading.gist if span.cue is Cue.NOT and span.text.lower() != "zero"]
    denied += [span for span in reading.links if all(sense.negated for sense in span.best())]
    tree = parsed.tree
    if (
        not denied
        or tree.find(exp.Not, exp.NEQ, exp.Except, exp.Is, exp.LT, exp.LTE)
        or " not " in tree.sql().lower()
    ):
        return
    if any(
        column.kind is Kind.BOOLEAN for group in tree.find_all(exp.Group) for column in parsed.columns(group)
    ):
        return
    falsehoods = {"0", "f", "n", "no", "false"}
    tests = [test.expression for test in tree.find_all(exp.EQ)]
    if any(str(side.this).strip('"').lower() in falsehoods for side in tests):
        return
    named = {value for span in reading.links for sense in span.senses for value in sense.values}
    if any(text not in named and len(column.values) < 10 for column, _, text in parsed.tested_strings()):
        return  # the opposite state, by its own name
    if any(conventions.coded_values(column) for column in parsed.columns(tree)) and not any(
        span.senses and span.best()[0].meaning is Meaning.VALUE for span in reading.links
    ):
        return
    yield f'It leaves out the "{denied[0].text}".'
