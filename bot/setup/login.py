"""SQL for a least-privilege login, fitted to one database."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from agent.sources.schema import quote
from bot.setup.survey import Survey


def login_sql(url: str, found: Survey) -> str | None:
    """None for SQLite, which has no logins."""
    dialect = found.access.schema.dialect
    schemas = sorted({quote(table.schema, dialect) for table in found.access.tables.values()})
    if dialect == "sqlite":
        return None
    if dialect == "mysql":
        return (
            "CREATE USER rowcall@'%' IDENTIFIED BY 'change-me' WITH MAX_USER_CONNECTIONS 20;\n"
            f"GRANT SELECT, SHOW VIEW ON {schemas[0]}.* TO rowcall@'%';"
        )
    return "\n".join([*_role(quote(_database_in(url)), ", ".join(schemas)), *_column_grants(found)])


def _role(database: str, schemas: str) -> Iterator[str]:
    yield "CREATE ROLE rowcall LOGIN PASSWORD 'change-me' CONNECTION LIMIT 10;"
    yield "ALTER ROLE rowcall SET default_transaction_read_only = on;"
    yield "ALTER ROLE rowcall SET temp_file_limit = '1GB';"
    yield f"GRANT CONNECT ON DATABASE {database} TO rowcall;"
    yield f"GRANT USAGE ON SCHEMA {schemas} TO rowcall;"
    yield f"GRANT SELECT ON ALL TABLES IN SCHEMA {schemas} TO rowcall;"
    yield "-- Tables made later. Add FOR ROLE if another role runs your migrations."
    yield f"ALTER DEFAULT PRIVILEGES IN SCHEMA {schemas} GRANT SELECT ON TABLES TO rowcall;"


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
