"""The guard's decision on one query."""

import re
from dataclasses import dataclass

from agent.errors import QueryError, RefusedError
from agent.guard.access import Access
from agent.guard.calls import check_calls
from agent.guard.scope import Secrets
from agent.guard.statement import read_statement
from agent.guard.trace import trace
from agent.sources.schema import Relation, Schema

MAX_SQL_CHARS = 20_000


@dataclass(frozen=True)
class Verdict:
    """A query that may run, for as long as its relations stay as they were."""

    sql: str  # as written, less its closing semicolon, and with overloaded functions pinned to the built-ins
    schema: Schema
    relations: tuple[Relation, ...]  # through views too
    masked: Secrets  # hidden columns whose values can make no difference to the result
    functions: frozenset[str]

    @property
    def has_view(self) -> bool:
        return not all(relation.is_stored for relation in self.relations)


def judge(sql: str, access: Access) -> Verdict:
    """Raises RefusedError, or QueryError if the query is malformed or names what doesn't exist."""
    if len(sql) > MAX_SQL_CHARS:
        raise RefusedError(f"The query is longer than {MAX_SQL_CHARS:,} characters; shorten it.")
    if re.search(r"[\x00\ud800-\udfff]", sql):
        raise QueryError("The query holds a character that is not valid text.")
    schema = access.schema
    tokens = read_statement(sql, schema.dialect)
    output, found = trace(tokens, schema, access.hidden_columns)
    for relation in found.relations:
        if obstacle := access.obstacle(relation):
            raise RefusedError(f"{relation.table.key} may not be read: {obstacle}.")
    pins = check_calls(tokens, found, access)
    if secrets := output.secrets | found.named | found.deciding:
        table, column = min(secrets)
        raise RefusedError(
            f"The column {table}.{column} is hidden; name only the other columns, with no * or whole row."
        )
    sql = sql[: tokens[-1].end]
    for position in sorted(pins, reverse=True):
        sql = f"{sql[:position]} pg_catalog.{sql[position:]}"
    relations = access.reached(found.relations)
    return Verdict(sql, schema, relations, access.masked(relations), access.functions)
