"""Are the question's values in the query, the query's in the question, and all of them in the data?"""

import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation

from sqlglot import exp

from agent.plan.parsed import COMPARISONS, Parsed, conjuncts
from agent.read import conventions
from agent.read.cues import CUE_WORDS, Cue
from agent.read.lexicon import FEW_VALUES
from agent.read.reading import Reading, Span
from agent.read.senses import LOOSE, Meaning, Sense
from agent.read.words import fold, is_plural, singular, squash
from agent.run.database import Database
from agent.sources.catalog import Kind

_SCALES = (1, 100, Decimal("0.01"), 60, 1000, 3600, 1_000_000)  # cents, percentages, minutes, millions
_VALUES_LISTED = 8


def left_out(parsed: Parsed, reading: Reading) -> Iterator[str]:
    numbers = _all_numbers(parsed)
    for span in reading.gist:
        if span.number is not None and span.number > 2 - span.text.isdigit():
            scaled = {span.number * scale for scale in _SCALES} | {span.number - 1, span.number + 1}
            if not scaled & numbers and not any(span.text in c.name for c in parsed.columns(parsed.tree)):
                yield f"It leaves out the number {span.text}."
    yield from (_omission(span) for span in _unused(parsed, reading) if _is_in_reach(span, parsed, reading))
    for token in reading.unknown:
        if token.quoted and not any(squash(token.text) in text for text in _all_strings(parsed)):
            yield f'It leaves out "{token.text}".'


def out_of_reach(parsed: Parsed, reading: Reading) -> Iterator[str]:
    """An everyday word may happen to be stored in some table that has nothing to do with the question."""
    return (_omission(span) for span in _unused(parsed, reading) if not _is_in_reach(span, parsed, reading))


def _is_in_reach(span: Span, parsed: Parsed, reading: Reading) -> bool:
    if reading.text[reading.extent(span)[1] :].startswith(" ("):
        return False  # what it stands for follows: "Oslo (OSL)"
    written_as_a_name = reading.tokens[span.start].quoted or (span.start > 0 and not span.text.islower())
    return written_as_a_name or any(parsed.catalog.tables[s.table] in parsed.tables for s in span.best())


def _omission(span: Span) -> str:
    column = span.best()[0].column
    return f'It leaves out "{span.text}"' + (f", a value of {column.table}.{column.name}." if column else ".")


def _unused(parsed: Parsed, reading: Reading) -> list[Span]:
    return [
        span
        for span in reading.gist
        if _names_a_value(span) and not any(_is_used(sense, span, parsed, reading) for sense in span.senses)
    ]


def _all_strings(parsed: Parsed) -> list[str]:
    nodes = parsed.tree.find_all(exp.Literal, exp.Column)
    return [squash(text) for node in nodes if (text := parsed.string(node))]


def _all_numbers(parsed: Parsed) -> set[Decimal]:
    return {n for node in parsed.tree.find_all(exp.Literal, exp.Column) for n in _numbers(parsed, node)}


def _numbers(parsed: Parsed, node: exp.Expr) -> Iterator[Decimal]:
    text = node.name if isinstance(node, exp.Literal) else parsed.string(node) or ""
    for digits in re.findall(r"\d+(?:\.\d+)?", text):
        yield from (Decimal(digits), -Decimal(digits))


def _names_a_value(span: Span) -> bool:
    """Beyond doubt: the words are a stored value or a state, and name nothing else as well."""
    holders = {sense.column for sense in span.best() if sense.values}
    if span.cue or not holders or (span.text.lower() in CUE_WORDS and not span.text.isupper()):
        return False
    return span.cost <= LOOSE and all(s.meaning is Meaning.EVENT or s.column in holders for s in span.best())


def _is_used(sense: Sense, span: Span, parsed: Parsed, reading: Reading) -> bool:
    if sense.column is None:
        return parsed.catalog.tables[sense.table] in parsed.tables
    used = sense.column in parsed.columns(parsed.tree)
    # A state may be stated by its opposites: "open" as not closed, "not closed" as open or pending.
    denies = any(other.cue is Cue.NOT and other.end <= span.start for other in reading.gist)
    denied = [
        column
        for column, node, _ in parsed.tested_strings()
        if isinstance(node.parent, exp.NEQ) or node.find_ancestor(exp.Not)
    ]
    if not sense.values or sense.values[0] is True or (used and denies and sense.column not in denied):
        return used
    if isinstance(sense.values[0], int):
        tests = parsed.tree.find_all(exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE)
        ranged = any(parsed.column(test.this) is sense.column for test in tests)
        return used and (sense.values[0] in _all_numbers(parsed) or ranged)
    spellings = {squash(str(value)) for value in sense.values} | {squash(span.text)}
    if any(s == text or (len(s) > 2 and s in text) for s in spellings for text in _all_strings(parsed)):
        return True
    names = [squash(c.table + c.name) for c in parsed.columns(parsed.tree)] + _all_strings(parsed)
    if is_plural(span.text) and any(squash(singular(span.text)) in name for name in names):
        return True  # "trials" may be those with a trial_end
    patterns = [squash(like.expression.name) for like in parsed.tree.find_all(exp.Like, exp.ILike)]
    return any(p and p in s for p in patterns for s in spellings) or (
        sense.column in denied and len(sense.column.values) < 3
    )


def invented(parsed: Parsed, reading: Reading) -> Iterator[str]:
    """A filter on a state that nobody asked for is only disclosed; one on a name or a number is a guess."""
    asked = squash(reading.text + _definitions(reading))
    linked = {squash(str(value)) for span in reading.spans for sense in span.senses for value in sense.values}
    for column, node, text in parsed.tested_strings():
        is_state = conventions.is_state(column) or len(column.values) < 3
        if column.kind is not Kind.TEXT or squash(text) in linked or squash(text) in asked:
            continue
        if is_state:
            # Not if the question names another state, and this one stands in its place.
            named = [
                span for span in reading.links if any(s.values and s.column is column for s in span.best())
            ]
            is_alone = (
                isinstance(node.parent, exp.EQ) and sum(c is column for c, *_ in parsed.tested_strings()) == 1
            )
            if named and is_alone and not reading.has(Cue.NOT):
                yield f"It filters {column.name} by '{text}', but \"{named[0].text}\" was asked for."
            continue
        # It may stand for a word that we don't know: "French" for France.
        if not reading.unknown or (len(column.values) > FEW_VALUES and not _resembles(text, reading)):
            yield f"It filters {column.name} by '{text}', which was not asked for."
    yield from _invented_numbers(parsed, reading)


def _invented_numbers(parsed: Parsed, reading: Reading) -> Iterator[str]:
    given = {span.number * scale for span in reading.spans if span.number is not None for scale in _SCALES}
    given |= {Decimal(digits) for token in reading.unknown for digits in re.findall(r"\d+", token.word)}
    given |= set(map(Decimal, re.findall(r"\d+(?:\.\d+)?", _definitions(reading))))
    given |= {number + step for number in given for step in (-1, 1)} | {Decimal(0), Decimal(1)}
    given |= {
        Decimal(b.year + step) for w in reading.windows for b in (w.start, w.end) if b for step in (-1, 0)
    }
    for test in parsed.tree.find_all(*COMPARISONS):
        column = parsed.column(test.this)
        measured = isinstance(test.this, exp.AggFunc) or (column and conventions.is_numeric(column))
        if not measured or (column and conventions.coded_values(column)) or reading.has(Cue.SHARE):
            continue
        allowed = given | ({2} if isinstance(test.this, exp.Count) else set())  # "both", "more than once"
        for side in test.iter_expressions():
            if isinstance(side, exp.Literal) and _decimal(side.name) not in (None, *allowed):
                subject = column.name if column else "a figure"
                yield f"It compares {subject} with {side.name}, which was not asked for."


def _definitions(reading: Reading) -> str:
    return " ".join(sense.sql for span in reading.links for sense in span.best())


def _decimal(text: str) -> Decimal | None:
    try:
        return Decimal(text)
    except InvalidOperation:
        return None


def _resembles(text: str, reading: Reading) -> bool:
    return any(token.word[:2] == word[:2] for token in reading.unknown for word in fold(text).split())


async def not_stored(parsed: Parsed, database: Database) -> list[str]:
    """A zero that comes from a value that doesn't exist is no answer. The sample may be old, so ask."""
    found = []
    for column, text in dict.fromkeys((column, text) for column, _, text in parsed.tested_strings()):
        if column.kind is not Kind.TEXT or not text or text in column.values:
            continue
        dialect = parsed.catalog.dialect
        may_reject = column.all_values and dialect != "mysql"  # as an enum does a stranger
        stored = "CAST({0} AS text)" if may_reject else "{0}"
        if not await database.has_row(column, f"WHERE {stored} = {{1}}", text):
            listed = column.all_values and 0 < len(column.values) <= _VALUES_LISTED
            known = f" It holds: {', '.join(column.values)}." if listed else ""
            found.append(f"No {column.name} in {column.table} is '{text}'.{known}")
    return found or await _nobody_named(parsed, database)


async def _nobody_named(parsed: Parsed, database: Database) -> list[str]:
    """One person has the first name, and another the last."""
    found = []
    tests = [test for test in conjuncts(parsed.tree.args.get("where")) if isinstance(test, exp.EQ)]
    asked = {parsed.origin(test.this): parsed.string(test.expression) for test in tests}
    for (alias, given), name in ((origin, name) for origin, name in asked.items() if origin and name):
        table = parsed.catalog.tables[given.table]
        labels = conventions.labels(table)
        if len(labels) == 2 and given is labels[0] and (family := asked.get((alias, labels[1]))):
            clauses = "WHERE {0} = {2} AND {1} = {3}"
            if not table.is_large and not await database.has_row(given, clauses, labels[1], name, family):
                found.append(f"Nobody in {table.key} is named {name} {family}.")
    return found
