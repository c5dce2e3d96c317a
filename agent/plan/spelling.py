"""Names and values as SQL."""

import re
from decimal import Decimal

from sqlglot import Dialect, exp

from agent.read.senses import Value
from agent.sources.catalog import Table

# Reserved by PostgreSQL or SQLite. sqlglot's own keywords are quoted as well, so that it can read them.
_RESERVED = frozenset(
    "add analyse analyze asymmetric authorization both cast check collation column concurrently constraint "
    "current_role current_user default deferrable do foreign freeze grant group initially leading nothing "
    "only order placing primary raise references symmetric to transaction trailing user variadic "
    "verbose".split()
)
_HARMLESS = frozenset("name date time timestamp text comment first format number range view year".split())
_KEYWORDS = {word.lower() for word in Dialect.get_or_raise("postgres").tokenizer_class.KEYWORDS} - _HARMLESS


def quote(name: str, dialect: str = "postgres") -> str:
    plain = re.fullmatch(r"[a-z_][a-z0-9_]*", name if dialect == "postgres" else name.lower())
    if plain and name.lower() not in _RESERVED and name.lower() not in _KEYWORDS:
        return name
    return exp.to_identifier(name, quoted=True).sql()


def table_name(table: Table, dialect: str) -> str:
    parts = [table.name] if table.key == table.name else [table.schema, table.name]
    return ".".join(quote(part, dialect) for part in parts)


def literal(value: Value) -> str:
    if isinstance(value, str):
        return exp.Literal.string(value).sql("postgres")
    return f"{Decimal(value).normalize():f}"
