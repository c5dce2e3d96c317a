"""Are the question's values in the query, the query's in the question, and all of them in the data?"""

import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation

from sqlglot import exp

from agent.plan.parsed import COMPARISONS, Parsed
from agent.plan.spelling import literal, quote, table_name
from agent.read import conventions
from agent.read.cues import CUE_WORDS, Cue
from agent.read.lexicon import FEW_VALUES
from agent.read.reading import Reading, Span
from agent.read.senses import LOOSE, Meaning, Sense
from agent.read.words import fold, squash, stems
from agent.run.database import Database
from agent.sources.catalog import Column, Kind

_SCALES = (1, 100, Decimal("0.01"), 60, 1000, 3600, 1_000_000)  # cents, percentages, minutes, millions


def left_out(parsed: Parsed, reading: Reading) -> Iterator[str]:
    strings = [
        squash(text)
        for node in parsed.tree.find_all(exp.Literal, exp.Column)
        if (text := parsed.string(node))
    ]
    numbers = {n for node in parsed.tree.find_all(exp.Literal, exp.Column) for n in _numbers(parsed, node)}
    used = set(parsed.columns(parsed.tree))
    for span in reading.gist:
        if span.number is not None and span.number > 2 - span.text.isdigit():
            scaled = {span.number * scale for scale in _SCALES} | {span.number - 1, span.number + 1}
            if not scaled & numbers and not any(span.text in column.name for column in used):
                yield f"It leaves out the number {span.text}."
        elif _names_a_value(span) and not any(
            _is_used(s, span, strings, numbers, used, parsed) for s in span.senses
        ):
            column = span.best()[0].column
            yield f'It leaves out "{span.text}"' + (
                f", a value of {column.table}.{column.name}." if column else "."
            )
    for token in reading.unknown:
        if token.quoted and not any(squash(token.text) in text for text in strings):
            yield f'It leaves out "{token.text}".'


def _numbers(parsed: Parsed, node: exp.Expr) -> Iterator[Decimal]:
    text = node.name if isinstance(node, exp.Literal) else parsed.string(node) or ""
    for digits in re.findall(r"\d+(?:\.\d+)?", text):
        yield from (Decimal(digits), -Decimal(digits))


def _names_a_value(span: Span) -> bool:
    """Beyond doubt: the words are a stored value or a state, and name nothing else as well."""
    conditions = (Meaning.VALUE, Meaning.EVENT)
    best = span.best()
    if span.cue or not any(sense.values for sense in best) or span.text.lower() in CUE_WORDS:
        return False
    return span.cost <= LOOSE and all(sense.meaning in conditions for sense in best)


def _is_used(
    sense: Sense, span: Span, strings: list[str], numbers: set[Decimal], used: set[Column], parsed: Parsed
) -> bool:
    if sense.column is None:
        return parsed.catalog.tables[sense.table] in parsed.tables
    if not sense.values or sense.values == (True,):
        return sense.column in used
    if isinstance(sense.values[0], int):
        ranged = any(
            parsed.column(test.this) is sense.column
            for test in parsed.tree.find_all(exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE)
        )
        return sense.column in used and (sense.values[0] in numbers or ranged)
    spellings = {squash(str(value)) for value in sense.values} | {squash(span.text)}
    patterns = [squash(like.expression.name) for like in parsed.tree.find_all(exp.Like, exp.ILike)]
    if any(s == text or (len(s) > 2 and s in text) for s in spellings for text in strings):
        return True
    # A state may be stated by its opposite: "open" as not closed.
    denied = [
        c
        for c, node, _ in parsed.tested_strings()
        if isinstance(node.parent, exp.NEQ) or node.find_ancestor(exp.Not)
    ]
    return any(p and p in s for p in patterns for s in spellings) or (
        sense.column in denied and len(sense.column.values) < 3
    )


def invented(parsed: Parsed, reading: Reading) -> Iterator[str]:
    """A filter on a state that nobody asked for is only disclosed; one on a name or a number is a guess."""
    asked = squash(reading.text)
    linked = {squash(str(value)) for span in reading.spans for sense in span.senses for value in sense.values}
    for column, _, text in parsed.tested_strings():
        is_state = stems(column.name) & stems("status state") or len(column.values) < 3
        if column.kind is not Kind.TEXT or squash(text) in linked or squash(text) in asked or is_state:
            continue
        # It may stand for a word that we don't know: "French" for France.
        if not reading.unknown or (len(column.values) > FEW_VALUES and not _resembles(text, reading)):
            yield f"It filters {column.name} by '{text}', which was not asked for."
    given = {span.number * scale for span in reading.spans if span.number is not None for scale in _SCALES}
    given |= {number + step for number in given for step in (-1, 1)} | {Decimal(0), Decimal(1)}
    given |= {
        Decimal(b.year + step) for w in reading.windows for b in (w.start, w.end) if b for step in (-1, 0)
    }
    for test in parsed.tree.find_all(*COMPARISONS):
        column = parsed.column(test.this)
        measured = isinstance(test.this, exp.AggFunc) or (column and conventions.is_numeric(column))
        if not measured or (column and conventions.coded_values(column)) or reading.has(Cue.SHARE):
            continue
        for side in test.iter_expressions():
            if (
                isinstance(side, exp.Literal)
                and (number := _decimal(side.name)) is not None
                and number not in given
            ):
                if not (isinstance(test.this, exp.Count) and number == 2):  # "both", "more than once"
                    yield f"It compares {column.name if column else 'a figure'} with {side.name}, which was not asked for."


def _decimal(text: str) -> Decimal | None:
    try:
        return Decimal(text)
    except InvalidOperation:
        return None


def _resembles(text: str, reading: Reading) -> bool:
    return any(token.word[:2] == word[:2] for token in reading.unknown for word in fold(text).split())


async def not_stored(parsed: Parsed, database: Database) -> list[str]:
    """A zero that comes from a value that doesn't exist is no answer. The sample may be old, so ask."""
    found, dialect = [], parsed.catalog.dialect
    for column, text in dict.fromkeys((column, text) for column, _, text in parsed.tested_strings()):
        if column.kind is Kind.TEXT and text and text not in column.values:
            table, name = (
                table_name(parsed.catalog.tables[column.table], dialect),
                quote(column.name, dialect),
            )
            stored = name if not column.all_values else f"CAST({name} AS text)"  # an enum rejects a stranger
            if not (
                await database.run(f"SELECT 1 FROM {table} WHERE {stored} = {literal(text)} LIMIT 1")
            ).rows:
                known = (
                    f" It holds: {', '.join(column.values)}."
                    if 0 < len(column.values) <= 8 and column.all_values
                    else ""
                )
                found.append(f"No {column.name} in {column.table} is '{text}'.{known}")
    return found
