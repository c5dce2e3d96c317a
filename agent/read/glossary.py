"""What the owner tells rowcall about the data, beyond what the schema says."""

from agent.options import Options


class Term(Options):
    table: str
    sql: str


class Example(Options):
    question: str
    sql: str
    source: str | None = None


class Glossary(Options):
    synonyms: dict[str, str] = {}  # to `table`, `table.column`, or other words
    filters: dict[str, Term] = {}  # a condition on one table's rows
    measures: dict[str, Term] = {}  # an aggregate of one table's rows
    time_columns: dict[str, str] = {}  # by table
    units: dict[str, str] = {}  # by `table.column`
    examples: tuple[Example, ...] = ()
