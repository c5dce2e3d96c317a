"""The part of a schema that a question needs, written for the SQL model."""

from collections import Counter
from collections.abc import Collection

from agent.models.messages import estimate_tokens
from agent.plan.spelling import literal, quote, table_name
from agent.read import conventions
from agent.read.cues import CUE_WORDS
from agent.read.lexicon import Lexicon
from agent.read.reading import Reading
from agent.read.senses import PARTIAL, Meaning
from agent.read.words import stem
from agent.sources.catalog import Column, Kind, Table

_MOST_TABLES = 12
_SMALL_SCHEMA_TOKENS = 3000
_MOST_COLUMNS = 40
_VALUES_SHOWN = 8
_LONGEST_NOTE = 100


def relevance(reading: Reading) -> Counter[str]:
    """How much of the question points at each table. A word that many tables share says little."""
    scores: Counter[str] = Counter()
    for span in reading.links:
        tables = {sense.table for sense in span.best()} | {s.role.child for s in span.best() if s.role}
        named = any(sense.column is None for sense in span.best())
        for table in tables:
            scores[table] += round(100 * (2 if named else 1) / (1 + max(span.cost, 0)) / len(tables))
    for token in reading.unknown:
        described = reading.lexicon.described.get(stem(token.word), set())
        for table in described if token.word not in CUE_WORDS else ():
            scores[table] += 40 // len(described)
    return +scores


def pick_tables(reading: Reading) -> list[Table]:
    """The linked tables and those that join them; their neighbours too, where the link is weak."""
    lexicon, scores = reading.lexicon, relevance(reading)
    picked: list[str] = []
    for span in sorted(reading.links, key=lambda span: len({sense.table for sense in span.best()})):
        tables = {sense.table for sense in span.best()}
        if tables.isdisjoint(picked) or (
            len(tables) < 3 and span.cost < PARTIAL and span.best()[0].column is None
        ):
            picked += sorted(tables, key=lambda key: (-scores[key], key))[: 2 if not picked else 1]
        picked += [sense.role.child for sense in span.best() if sense.role]
    picked += [key for key, score in scores.most_common(3) if score >= 40]
    # A word of grammar may name a table too, as "ordered" does.
    senses = (sense for span in reading.spans for sense in span.senses if sense.cost < PARTIAL)
    picked += [sense.table for sense in senses if sense.meaning is Meaning.TABLE]
    for key in picked[1:]:
        picked += lexicon.paths.route(picked[0], key) or ()
    names_a_table = any(sense.column is None for span in reading.links for sense in span.best())
    if not names_a_table or (reading.unknown and len(set(picked)) < 3):
        near = [neighbour for key in picked for neighbour in lexicon.paths.neighbours(key)]
        every = [table for table in lexicon.catalog.tables.values() if not conventions.is_bookkeeping(table)]
        by_size = [table.key for table in sorted(every, key=lambda table: -table.rows)]
        picked += sorted(near, key=lambda key: -scores[key]) or by_size
    return [lexicon.catalog.tables[key] for key in dict.fromkeys(picked)][:_MOST_TABLES]


def write_schema(tables: list[Table], reading: Reading, budget: int) -> str:
    """A small schema whole, the same for every question, so that the server need read it only once.

    Of a larger one, as many of these tables as fit.
    """
    lexicon = reading.lexicon
    if len(lexicon.catalog.tables) <= _MOST_TABLES * 2:
        whole = _whole(lexicon)
        if estimate_tokens(whole) <= min(budget, _SMALL_SCHEMA_TOKENS):
            return whole
    linked = {sense.column for span in reading.links for sense in span.senses}
    written: dict[str, str] = {}
    for table in tables:
        text = _table(table, lexicon, linked, {table.key for table in tables})
        budget -= estimate_tokens(text)
        if budget < 0 and written:
            break
        written[table.key] = text
    return "\n".join(written[key] for key in sorted(written))


def _whole(lexicon: Lexicon) -> str:
    tables = [table for table in lexicon.catalog.tables.values() if not conventions.is_bookkeeping(table)]
    every = {column for table in tables for column in table.columns}
    return "\n".join(_table(table, lexicon, every, {table.key for table in tables}) for table in tables)


def _table(table: Table, lexicon: Lexicon, linked: Collection[Column | None], shown: set[str]) -> str:
    """Past its first columns, a wide table keeps only the linked ones, the keys and the times."""

    def matters(column: Column) -> bool:
        joins = column.name in table.primary_key or lexicon.paths.reference(table.key, column.name)
        return bool(column in linked or joins or column.kind is Kind.TIME)

    kept = {*filter(matters, table.columns), *table.columns[:_MOST_COLUMNS]}
    columns = ", ".join(_column(column, lexicon, shown) for column in table.columns if column in kept)
    note = f" -- {_note(table.comment)}" if table.comment else ""
    return f"CREATE TABLE {table_name(table, lexicon.catalog.dialect)} ({columns});{note}"


def _column(column: Column, lexicon: Lexicon, shown: set[str]) -> str:
    dialect = lexicon.catalog.dialect
    text = quote(column.name, dialect)
    join = lexicon.paths.reference(column.table, column.name)
    if join and join.parent in shown:
        parent = table_name(lexicon.catalog.tables[join.parent], dialect)
        text += f" REFERENCES {parent}({quote(join.parent_columns[0], dialect)})"
    elif column.kind is Kind.TIME:
        text += f" {_TIME_TYPES.get(str(column.clock), 'timestamp')}"
    elif column.kind in (Kind.BOOLEAN, Kind.OTHER):
        text += f" {column.type.lower()}"
    notes = [_note(column.comment), "" if conventions.is_cents(column) else lexicon.unit(column)]
    is_vocabulary = column.repeats and column.all_values and len(column.values) <= _VALUES_SHOWN
    if is_vocabulary and not join and all(len(value) < 25 for value in column.values):
        notes.append(",".join(literal(value, dialect) for value in sorted(column.values)))
    note = "; ".join(filter(None, notes))
    return text + (f" /* {note} */" if note else "")


_TIME_TYPES = {"date": "date", "epoch_s": "unix_seconds", "epoch_ms": "unix_milliseconds"}


def _note(comment: str) -> str:
    return " ".join(comment.split())[:_LONGEST_NOTE]
