"""What the SQL model is told. What doesn't change comes first, so that the server's prefix cache holds."""

from collections.abc import Iterator, Sequence

from agent.models.messages import Message, Tool, estimate_tokens
from agent.plan.model.examples import examples
from agent.plan.model.schema import pick_tables, write_schema
from agent.plan.spelling import literal, quote
from agent.read.reading import Reading, Span
from agent.read.senses import LOOSE, Meaning, Sense
from agent.read.window import Window
from agent.read.words import is_past
from agent.run.clocks import placeholder
from agent.run.database import Database
from agent.sources.catalog import Column, Kind, Table

CANNOT = "CANNOT"
MAX_REPLY_TOKENS = 400
QUERY_TOOL = Tool(
    "run_query",
    "Run one read-only SQL query.",
    {"type": "object", "properties": {"sql": {"type": "string"}}, "required": ["sql"]},
)
_DIALECTS = {"postgres": "PostgreSQL", "sqlite": "SQLite", "mysql": "MySQL"}
_ROOM_FOR_REPAIRS = 4 * MAX_REPLY_TOKENS


async def build_prompt(
    reading: Reading, database: Database, context_tokens: int, uses_tools: bool
) -> list[Message]:
    tables = pick_tables(reading)
    how = f"Call {QUERY_TOOL.name} with" if uses_tools else "Reply with"
    instructions = (
        f"{how} one {_DIALECTS[database.catalog.dialect]} query that answers the question. "
        f"If these tables can't answer it, reply {CANNOT}."
    )
    worked = await examples(reading, tables, database)
    asked = "\n".join([*_hints(reading, tables, database), reading.text])
    if uses_tools:  # earlier turns in plain text would teach it not to call
        turns = [Message("user", "".join(f"Example: {text}\n{sql}\n\n" for sql, text in worked) + asked)]
    else:
        turns = [turn for sql, text in worked for turn in (Message("user", text), Message("assistant", sql))]
        turns.append(Message("user", asked))
    spent = estimate_tokens(instructions) + sum(estimate_tokens(turn.content) + 8 for turn in turns)
    schema = write_schema(tables, reading, context_tokens - spent - _ROOM_FOR_REPAIRS)
    return [Message("system", f"{instructions}\n{schema}"), *turns]


def _is_another_word(span: Span, sense: Sense) -> bool:
    """The owner's synonym, or ours for a table."""
    is_table = sense.meaning is Meaning.TABLE and not sense.role
    return sense.cost < 0 or (is_table and sense.cost >= LOOSE and not is_past(span.text))


def _hints(reading: Reading, tables: list[Table], database: Database) -> Iterator[str]:
    """What reading the question found: stored values, the owner's terms, and the windows' parameters."""
    dialect, keys = database.catalog.dialect, {table.key for table in tables}

    def name(column: Column) -> str:
        return f"{quote(database.catalog.tables[column.table].name, dialect)}.{quote(column.name, dialect)}"

    for span in reading.links:
        senses = [sense for sense in span.best() if sense.table in keys]
        if senses and senses[0].sql:
            yield f'-- "{span.text}" means {senses[0].sql} on {senses[0].table}'
        elif len(senses) == 1 and not senses[0].values and _is_another_word(span, senses[0]):
            yield f'-- "{span.text}" means {name(senses[0].column) if senses[0].column else senses[0].table}'
        elif senses and all(sense.meaning in (Meaning.VALUE, Meaning.EVENT) for sense in senses):
            tests = [
                f"{name(s.column)} = {literal(s.values[0], dialect)}"
                for s in senses[:3]
                if s.column and s.values and s.values != (True,)
            ]
            yield from [f'-- "{span.text}": {" or ".join(tests)}'] if tests else []
    if any(column.kind is Kind.TIME for table in tables for column in table.columns):
        yield from window_hints(reading.windows)


def window_hints(windows: Sequence[Window]) -> Iterator[str]:
    for index, window in enumerate(windows):
        bounds = [f">= :{placeholder('start', index)}"] * bool(window.start)
        bounds += [f"< :{placeholder('end', index)}"] * bool(window.end)
        yield f'-- "{window.phrase or "the period before"}" is {" AND ".join(bounds)}'
