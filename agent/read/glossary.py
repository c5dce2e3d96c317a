"""What the owner tells rowcall about the data, beyond what the schema says."""

from pydantic import Field

from agent.options import Options


class Term(Options):
    table: str
    sql: str


class Example(Options):
    question: str
    sql: str
    source: str | None = None


class Glossary(Options):
    synonyms: dict[str, str] = Field(default={})  # to `table`, `table.column`, or other words
    filters: dict[str, Term] = Field(default={})  # a condition on one table's rows
    measures: dict[str, Term] = Field(default={})  # an aggregate of one table's rows
    time_columns: dict[str, str] = Field(default={})  # by table
    units: dict[str, str] = Field(default={})  # by `table.column`
    examples: tuple[Example, ...] = ()


NO_GLOSSARY = Glossary()
