"""The manual's SQL for a least-privilege login, fitted to one database."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from agent.sources.schema import quote
from bot.setup.survey import Survey

MANUAL = Path(__file__).parents[2] / "docs/security.md"  # the wheel has it in the same place

_SAMPLE_NAMES = re.compile(r"(?<=DATABASE )app\b|(?<=ON )app(?=\.)|(?<=SCHEMA )public\b")


def login_sql(url: str, found: Survey) -> str | None:
    """None for SQLite, which has no logins."""
    dialect = found.access.schema.dialect
    if dialect == "sqlite":
        return None
    opening = "CREATE ROLE" if dialect == "postgres" else "CREATE USER"
    script = (
        opening + MANUAL.read_text(encoding="utf-8").partition(f"```sql\n{opening}")[2].partition("```")[0]
    )
    general, revoke, _ = script.partition("REVOKE")  # what follows is for a sample table
    schemas = sorted({table.schema for table in found.access.tables.values()})
    database = schemas[0] if dialect == "mysql" else _database_in(url)
    lines = []
    for line in general.splitlines():
        for name in schemas if " SCHEMA " in line else [database]:
            lines.append(quote(name, dialect).join(_SAMPLE_NAMES.split(line)))
    if revoke:
        lines = [*lines, *grants] if (grants := list(_column_grants(found))) else lines[:-1]
    return "\n".join(lines).strip()


def _database_in(url: str) -> str:
    """With none named, PostgreSQL takes the user's name."""
    address = url.partition("://")[2]
    path = address.rpartition("@")[2].partition("?")[0].partition("/")[2]
    return unquote(path or re.split("[:@]", address)[0])


def _column_grants(found: Survey) -> Iterator[str]:
    for relation in found.access.schema.relations.values():
        if hidden := found.hidden_in(relation):
            table = f"{quote(relation.table.schema)}.{quote(relation.table.name)}"
            yield f"REVOKE SELECT ON {table} FROM rowcall;"
            if seen := [quote(column.name) for column in relation.table.columns if column.name not in hidden]:
                yield f"GRANT SELECT ({', '.join(seen)}) ON {table} TO rowcall;"
