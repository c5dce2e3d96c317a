"""Names and values as SQL."""

import re
from decimal import Decimal
from functools import cache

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
# Reserved by MariaDB alone, or by a newer MySQL than sqlglot lists.
_MYSQL_RESERVED = frozenset(
    "conversion delete_domain_id do_domain_ids general ignore_domain_ids ignore_server_ids library manual "
    "master_heartbeat_period page_checksum parallel parse_vcol_expr portion ref_system_id slow sql_cache "
    "sql_buffer_result sql_no_cache stats_auto_recalc stats_persistent stats_sample_pages vector".split()
)


@cache
def _mysql_keywords() -> frozenset[str]:
    mysql = Dialect.get_or_raise("mysql")
    words = {word.lower() for word in mysql.tokenizer_class.KEYWORDS} - _HARMLESS
    return _MYSQL_RESERVED | words | mysql.generator_class.RESERVED_KEYWORDS


def quote(name: str, dialect: str = "postgres") -> str:
    if dialect == "mysql":  # where `_binary` and the like introduce a string
        is_plain = re.fullmatch(r"[a-z][a-z0-9_]*", name.lower()) and name.lower() not in _mysql_keywords()
        return name if is_plain else exp.to_identifier(name, quoted=True).sql(dialect)
    plain = re.fullmatch(r"[a-z_][a-z0-9_]*", name if dialect == "postgres" else name.lower())
    if plain and name.lower() not in _RESERVED and name.lower() not in _KEYWORDS:
        return name
    return exp.to_identifier(name, quoted=True).sql()


def table_name(table: Table, dialect: str) -> str:
    parts = [table.name] if table.key == table.name else [table.schema, table.name]
    return ".".join(quote(part, dialect) for part in parts)


def escaped(text: str, dialect: str) -> str:
    """With its backslashes as a string must hold them."""
    return text.replace("\\", "\\\\") if dialect == "mysql" else text


def literal(value: Value, dialect: str = "postgres") -> str:
    if isinstance(value, str):
        return exp.Literal.string(escaped(value, dialect)).sql("postgres")
    return f"{Decimal(value).normalize():f}"
