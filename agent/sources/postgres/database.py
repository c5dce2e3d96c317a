"""Queries on PostgreSQL: read-only, bounded on the server, and always rolled back."""

import asyncio
import math
import re
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus

from agent.answer import Result
from agent.errors import QueryError, RefusedError, RowcallError, UnavailableError
from agent.guard.verdict import Verdict
from agent.sources.catalog import Table
from agent.sources.database import Bounds, DeadlineError, StaleSchemaError
from agent.sources.pool import ConnectionLostError, Pool
from agent.sources.postgres import queries
from agent.sources.postgres.introspect import build_schema
from agent.sources.postgres.values import CUSTOM_ARRAYS, register_loaders
from agent.sources.schema import Schema, quote
from agent.sources.source import Limits

GRACE_S = 1  # for the server to enforce its own deadline, and again to heed our cancel request

# Rows past the byte cap come back as NULLs, so that they never cross the wire. The last column tells which.
_CAPPED = """SELECT kept.* FROM (
    SELECT judged.*, pg_catalog.sum(pg_catalog.octet_length(ROW(judged.*)::pg_catalog.text))
        OVER (ROWS UNBOUNDED PRECEDING) AS "rowcall bytes"
    FROM (SELECT * FROM (
{sql}
    ) judged LIMIT $1) judged
) sized LEFT JOIN LATERAL (SELECT sized.* WHERE sized."rowcall bytes" <= $2::pg_catalog.int8 OFFSET 0) kept ON true"""

T = TypeVar("T")
Rows = list[tuple[Any, ...]]


class Session:
    def __init__(self, connection: psycopg.AsyncConnection) -> None:
        self.connection = connection

    @property
    def is_ready(self) -> bool:
        return self.connection.pgconn.transaction_status == TransactionStatus.IDLE

    async def script(self, *statements: str) -> list[Rows]:
        """Run our own statements in one round trip, and give the rows of those that have any."""
        cursor = await self.connection.execute(";".join(statements))
        results = []
        while True:
            if cursor.pgresult and cursor.pgresult.nfields:
                results.append(await cursor.fetchall())
            if not cursor.nextset():
                return results

    async def close(self) -> None:
        await self.connection.close()


class Postgres:
    def __init__(self, name: str, url: str, limits: Limits, zone: ZoneInfo) -> None:
        try:
            conninfo_to_dict(url)
        except (psycopg.Error, UnicodeError) as error:  # its message may quote the password
            option = re.search(r'invalid URI query parameter: "(\w+)"', str(error))
            fix = (
                f"remove its option {option[1]}"
                if option
                else "write postgresql://user:password@host/database"
            )
            raise RowcallError(f"The URL of the source {name} is not valid; {fix}.") from None
        self._name = name
        self._url = url
        self._limits = limits
        self._zone = zone
        self._pool = Pool(self._connect, limits)

    async def fingerprint(self) -> str:
        _, [[fingerprint]] = await self._inspect(queries.FINGERPRINT)
        return str(fingerprint)

    async def schema(self) -> Schema:
        return build_schema(*await self._inspect(queries.FINGERPRINT, *queries.SCHEMA))

    async def fetch(self, verdict: Verdict, bounds: Bounds) -> Result:
        try:
            return await self._run(lambda session: self._fetch(session, verdict, bounds), bounds.seconds)
        except (TimeoutError, psycopg.errors.QueryCanceled):
            raise DeadlineError(bounds.seconds) from None
        except psycopg.Error as error:
            raise self._translate(error) from None

    async def common_values(self, table: Table, columns: list[str]) -> dict[str, list[str]]:
        names = {"schema": _literal(table.schema), "table": _literal(table.name), "columns": _array(columns)}
        _, rows = await self._inspect(queries.COMMON_VALUES.format(**names))
        return dict(rows)

    async def close(self) -> None:
        await self._pool.close()

    async def _fetch(self, session: Session, verdict: Verdict, bounds: Bounds) -> Result:
        """The stamps are compared before, lest a changed view run, and after, while our locks still hold."""
        tables = [relation.table for relation in verdict.relations]
        names = [quote(t.name) if t.key == t.name else f"{quote(t.schema)}.{quote(t.name)}" for t in tables]
        stamps = queries.STAMPS.format(names=_array(names))
        path = ", ".join(map(quote, ("pg_catalog", *verdict.schema.search_path, "pg_temp")))
        begin = f"BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY; {self._settings(bounds.seconds)}; SET LOCAL search_path = {path}"

        async def check(*statements: str) -> None:
            [rows] = await session.script(*statements)
            if {stamp for (stamp,) in rows} != {relation.stamp for relation in verdict.relations}:
                raise StaleSchemaError

        if all(relation.is_stored for relation in verdict.relations):
            await session.script(begin)
        else:
            await check(begin, stamps)
        cursor = psycopg.AsyncRawCursor(session.connection)
        try:
            # With parameters it goes by the extended protocol, which takes no second statement.
            await cursor.execute(_CAPPED.format(sql=verdict.sql), (bounds.rows + 1, bounds.bytes))
        except psycopg.DataError:  # its message may quote a value
            await check("ROLLBACK", begin, stamps, "ROLLBACK")
            raise
        columns = tuple(column.name for column in cursor.description or ())[:-1]
        rows = await cursor.fetchall()
        await check(stamps, "ROLLBACK")
        kept = tuple(row[:-1] for row in rows[: bounds.rows] if row[-1] is not None)
        return Result(columns, kept, truncated=len(kept) < len(rows))

    async def _inspect(self, *statements: str) -> list[Rows]:
        """The login's search path, then the rows of each statement, which no user's function can hijack."""
        seconds = self._limits.connect_timeout_s + self._limits.query_timeout_s
        script = (
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
            self._settings(seconds),
            "SELECT pg_catalog.current_schemas(false)",
            "SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL jit = off",
            *statements,
            "ROLLBACK",
        )
        try:
            return await self._run(lambda session: session.script(*script), seconds)
        except (TimeoutError, psycopg.Error) as error:
            raise UnavailableError(
                f"Can't read the schema of the source {self._name}: {_reason(error)}."
            ) from None

    def _settings(self, seconds: float) -> str:
        """Local to the transaction, so that they hold behind a pooler and never outlast us."""
        milliseconds = math.ceil(seconds * 1000)
        return (
            f"SET LOCAL statement_timeout = {milliseconds};"
            f"SET LOCAL idle_in_transaction_session_timeout = {milliseconds + 10_000};"
            f"SET LOCAL timezone = {_literal(str(self._zone))};"
            "SET LOCAL standard_conforming_strings = on; SET LOCAL datestyle = ISO;"
            "SET LOCAL intervalstyle = postgres; SET LOCAL extra_float_digits = 1"
        )

    async def _run(self, work: Callable[[Session], Awaitable[T]], seconds: float) -> T:
        async def attempt(session: Session) -> T:
            # psycopg meets the first timeout by cancelling on the server, which a frozen one never confirms.
            async with asyncio.timeout(seconds + 2 * GRACE_S), asyncio.timeout(seconds + GRACE_S):
                try:
                    return await work(session)
                except (psycopg.Error, StaleSchemaError):
                    if session.connection.closed:
                        message = (
                            f"The connection to the source {self._name} was lost; ask again in a moment."
                        )
                        raise ConnectionLostError(message) from None
                    await session.connection.rollback()
                    raise

        return await self._pool.run(attempt)

    def _translate(self, error: psycopg.Error) -> RowcallError:
        state, reason = error.sqlstate or "", _reason(error)
        if state in ("42501", "25006") or state.startswith(("53", "54")):  # privileges, writes, resources
            return RefusedError(f"The database refused the query: {reason}.")
        if not state or state.startswith(("08", "40", "57", "58")):
            return UnavailableError(f"The source {self._name} failed: {reason}.")
        return QueryError(reason)

    async def _connect(self) -> Session:
        try:
            async with asyncio.timeout(self._limits.connect_timeout_s):
                connection = await psycopg.AsyncConnection.connect(
                    self._url,
                    autocommit=True,
                    prepare_threshold=None,  # prepared statements break behind PgBouncer
                    client_encoding="utf8",
                    fallback_application_name="rowcall",
                )
                session = Session(connection)
                register_loaders(connection.adapters, *await session.script(CUSTOM_ARRAYS))
        except (TimeoutError, psycopg.Error, UnicodeError) as error:
            raise UnavailableError(
                f"Can't connect to the source {self._name} ({_reason(error)}); "
                "check its URL and that the server is running."
            ) from None
        return session


def _reason(error: Exception) -> str:
    """The first line only: details and hints may quote rows, or name hidden columns."""
    primary = error.diag.message_primary if isinstance(error, psycopg.Error) else None
    line = (primary or str(error) or "no reply in time").splitlines()[0]
    return re.sub(r"^connection (failed|is bad): (.*failed: )?(FATAL: +)?", "", line)[:300]


def _literal(text: str) -> str:
    """Read alike whatever standard_conforming_strings is."""
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


def _array(texts: list[str]) -> str:
    return f"ARRAY[{', '.join(map(_literal, texts))}]::pg_catalog.text[]"
