"""Queries on PostgreSQL: read-only, bounded on the server, and always rolled back."""

import asyncio
import math
import re
from collections.abc import Awaitable, Callable
from typing import TypeVar
from zoneinfo import ZoneInfo

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus

from agent.answer import Result
from agent.errors import QueryError, RefusedError, RowcallError, UnavailableError
from agent.guard.verdict import Verdict
from agent.sources.catalog import Table
from agent.sources.driver import Bounds, DeadlineError, Rows, StaleSchemaError
from agent.sources.names import words
from agent.sources.options import Limits
from agent.sources.pool import ConnectionLostError, Pool
from agent.sources.postgres import queries
from agent.sources.postgres.introspect import build_schema
from agent.sources.postgres.values import CUSTOM_ARRAYS, register_loaders
from agent.sources.schema import Schema, quote

GRACE_S = 1  # for the server to enforce its own deadline, and again to heed our cancel request

T = TypeVar("T")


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
        if fix := _url_fix(url):
            raise RowcallError(f"The URL of the source {name} is not valid; {fix}.")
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
            raise self._translate(error, verdict) from None

    async def common_values(self, table: Table, columns: list[str]) -> dict[str, list[str]]:
        names = {"schema": _literal(table.schema), "table": _literal(table.name), "columns": _array(columns)}
        _, rows = await self._inspect(queries.COMMON_VALUES.format(**names))
        return dict(rows)

    async def close(self) -> None:
        await self._pool.close()

    async def _fetch(self, session: Session, verdict: Verdict, bounds: Bounds) -> Result:
        """The stamps are compared before, lest a changed view run, and after, while our locks still hold."""
        expected = {(r.stamp, r.table.key == r.table.name) for r in verdict.relations}
        stamps = queries.STAMPS.format(oids=", ".join(stamp.partition(":")[0] for stamp, _ in expected))
        path = ", ".join(map(quote, ("pg_catalog", *verdict.schema.search_path, "pg_temp")))
        begin = f"{self._begin('READ COMMITTED', bounds.seconds)}; SET LOCAL search_path = {path}"

        async def check(*statements: str) -> None:
            [rows] = await session.script(*statements)
            if set(rows) != expected:
                raise StaleSchemaError

        await (check(begin, stamps) if verdict.has_view else session.script(begin))
        cursor = psycopg.AsyncRawCursor(session.connection)
        try:
            # With parameters it goes by the extended protocol, which takes no second statement.
            await cursor.execute(queries.CAPPED.format(sql=verdict.sql), (bounds.rows + 1, bounds.bytes))
        except psycopg.Error:  # its message may quote a value
            await check("ROLLBACK", begin, stamps, "ROLLBACK")
            raise
        columns = tuple(column.name for column in cursor.description or ())[:-1]
        rows = await cursor.fetchall()
        await check(stamps, "ROLLBACK")
        kept = tuple(row[:-1] for row in rows[: bounds.rows] if row[-1] is not None)
        return Result(columns, kept, truncated=len(kept) < len(rows))

    async def _inspect(self, *statements: str) -> list[Rows]:
        """The login's search path, then the rows of each statement, which no user's function can hijack."""
        seconds = max(self._limits.connect_timeout_s, self._limits.query_timeout_s)
        script = (
            self._begin("REPEATABLE READ", seconds),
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

    def _begin(self, isolation: str, seconds: float) -> str:
        """The settings are local to the transaction, so they hold behind a pooler and never outlast us."""
        milliseconds = math.ceil(seconds * 1000)
        return (
            f"BEGIN ISOLATION LEVEL {isolation} READ ONLY;"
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

    def _translate(self, error: psycopg.Error, verdict: Verdict) -> RowcallError:
        state, reason = error.sqlstate or "", _reason(error)
        if state in ("42501", "25006") or state.startswith(("53", "54")):  # privileges, writes, resources
            return RefusedError(f"The database refused the query: {reason}.")
        if not state or state.startswith(("08", "40", "57", "58")):
            return UnavailableError(f"The source {self._name} failed: {reason}.")
        if verdict.has_view and not error.diag.statement_position:
            # It failed on the data, so it may quote a row or a column that the view was there to keep back.
            return QueryError(" ".join(words(type(error).__name__)))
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


def _url_fix(url: str) -> str | None:
    """In our own words, since libpq's may quote the password: without a host, it passes for the port."""
    try:
        if re.fullmatch(r"[\d,]*", str(conninfo_to_dict(url).get("port", ""))):
            return None
    except (psycopg.Error, UnicodeError) as error:
        if option := re.search(r'invalid URI query parameter: "(\w+)"', str(error)):
            return f"remove its option {option[1]}"
    return "write postgresql://user:password@host/database"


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
