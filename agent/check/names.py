"""Does the query use the tables, columns and glossary terms that the question names?"""

from collections.abc import Iterator

import sqlglot
from sqlglot import exp

from agent.plan.parsed import Parsed
from agent.read.cues import CUE_WORDS
from agent.read.reading import Reading, Span
from agent.read.senses import PARTIAL, Meaning, Sense
from agent.read.words import name_words, stem


def unused(parsed: Parsed, reading: Reading) -> Iterator[str]:
    columns = set(parsed.columns(parsed.tree))
    tables = {table.key for table in parsed.tables}
    if any(star.parent and not isinstance(star.parent, exp.Count) for star in parsed.tree.find_all(exp.Star)):
        columns |= {column for table in parsed.tables for column in table.columns}
    words = reading.lexicon.names.words
    spoken = {stem(word) for name in (*tables, *(column.name for column in columns)) for word in words(name)}
    referred = {join.parent for join in parsed.catalog.joins if join.child in tables}

    def is_used(sense: Sense) -> bool:
        if sense.role:
            return any((c.table, c.name) == (sense.role.child, sense.role.child_columns[0]) for c in columns)
        return sense.column in columns if sense.column else sense.table in tables | referred

    for span in reading.links:
        is_spoken = any(stem(word) in spoken for word in name_words(span.text))
        if _is_plain_name(span) and not is_spoken and not any(map(is_used, span.senses)):
            sense = span.best()[0]
            name = f"{sense.table}.{sense.column.name}" if sense.column else sense.table
            yield f'It leaves out "{span.text}" ({name}).'


def against_glossary(parsed: Parsed, reading: Reading) -> Iterator[str]:
    for span in reading.links:
        if term := next((sense for sense in span.best() if sense.sql), None):
            yield from _against_definition(term, parsed)


def _is_plain_name(span: Span) -> bool:
    named = any(sense.meaning is not Meaning.VALUE for sense in span.best())
    return named and span.cost < PARTIAL and span.text.lower() not in CUE_WORDS


def _against_definition(term: Sense, parsed: Parsed) -> Iterator[str]:
    definition = sqlglot.parse_one(term.sql, dialect=parsed.catalog.dialect)
    written = {node.name.lower() for node in parsed.tree.find_all(exp.Column, exp.Literal)}
    needed = [
        node
        for node in definition.find_all(exp.Column, exp.Literal)
        if not node.find_ancestor(exp.Div) or isinstance(node, exp.Column) or node.is_string
    ]
    if any(node.name.lower() not in written for node in needed):
        yield f'It does not follow the glossary, where "{term.term}" is {term.sql}.'


def hidden_deletions(parsed: Parsed) -> list[str]:
    return [
        f"It would count deleted rows, since what marks them in {table.key} is hidden here."
        for table in parsed.tables
        if table.hides_deletions
    ]
