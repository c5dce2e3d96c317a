"""One connection: it takes one statement at a time, reads no more than it may, and stops what it abandons."""

import asyncio
import math
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Self
from zoneinfo import ZoneInfo

import aiomysql
from pymysql.constants import CLIENT, CR, FIELD_TYPE
from pymysql.converters import convert_datetime, decoders

from agent.answer import Result
from agent.sources.driver import Bounds, Rows
from agent.sources.mysql.address import Address

KILL_TIMEOUT_S = 2
MAX_RECURSION = 100_000  # the servers' own 1,000 is less than three years of days
_FRAMING_BYTES = 100  # allowed beyond the cap, for the packet that ends a result

# Whatever the server's defaults: the guard reads quotes and backslashes as this sql_mode does,
# and SERIALIZABLE would lock the rows that we read.
_SET_UP = (
    "SET NAMES utf8mb4, sql_mode = 'NO_UNSIGNED_SUBTRACTION', time_zone = '+00:00'",
    "SET sql_quote_show_create = 1",  # so that a view's definition marks each name as one
    "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED, READ ONLY",
)
_WHICH_SERVER = "SELECT @@hostname, @@port, @@server_id"


class _OverAllowanceError(Exception):
    pass


class _Connection(aiomysql.Connection):  # type: ignore[misc]
    """aiomysql would read a row of any size, take several statements, and go on without TLS in silence."""

    allowance = math.inf  # of bytes
    needs_tls = False

    async def _read_bytes(self, num_bytes: int) -> Any:
        self.allowance -= num_bytes
        if self.allowance < 0:
            raise _OverAllowanceError
        return await super()._read_bytes(num_bytes)

    async def _request_authentication(self) -> None:
        self.client_flag &= ~CLIENT.MULTI_STATEMENTS
        if not self.server_capabilities & CLIENT.SSL:
            if self.needs_tls:
                raise aiomysql.OperationalError(CR.CR_SSL_CONNECTION_ERROR, "the server offers no TLS")
            self.client_flag &= ~CLIENT.SSL
        await super()._request_authentication()


class Session:
    def __init__(self, address: Address, zone: ZoneInfo) -> None:
        self._address = address
        self._zone = zone
        self._server: Rows = []
        self._is_running = False
        self._connection = _Connection(
            host=address.host,
            port=address.port,
            unix_socket=address.socket,
            user=address.user,
            password=address.password.encode().decode("latin1"),  # which aiomysql encodes back
            db=address.database,
            ssl=address.tls_context(),
            charset="utf8mb4",
            conv=_decoders(zone),
            autocommit=True,
            program_name="rowcall",
        )
        self._connection.needs_tls = address.tls not in ("disabled", "preferred")

    async def open(self) -> Self:
        try:
            await self._connection._connect()
            for statement in _SET_UP:
                await self.rows(statement)
            self._server = await self.rows(_WHICH_SERVER)
        except BaseException:
            self._connection.close()
            raise
        return self

    @property
    def is_ready(self) -> bool:
        return not self._connection.closed and not self._is_running

    async def begin(self, seconds: float, rows: int | None = None, text_bytes: int = 1024) -> None:
        milliseconds = math.ceil(seconds * 1000)
        if "mariadb" in self._connection.server_version.lower():
            limits = f"max_statement_time = {milliseconds / 1000}, max_recursive_iterations = {MAX_RECURSION}"
        else:
            limits = f"max_execution_time = {milliseconds}, cte_max_recursion_depth = {MAX_RECURSION}"
        await self.rows(
            f"SET {limits}, lock_wait_timeout = {math.ceil(seconds)}, "
            f"sql_select_limit = {rows or 2**64 - 1}, group_concat_max_len = {text_bytes}"
        )
        await self.rows("START TRANSACTION READ ONLY")

    async def rows(self, sql: str, *parameters: str) -> Rows:
        """Of one of our own statements."""
        cursor = await self._execute(aiomysql.Cursor, sql, parameters or None)
        self._is_running = False
        return list(await cursor.fetchall())

    async def read(self, sql: str, bounds: Bounds) -> Result:
        """Rows up to the bounds. If more are still coming, the session is left unfit for use."""
        cursor = await self._execute(aiomysql.SSCursor, sql, None)
        rows: Rows = []
        self._connection.allowance = bounds.bytes + _FRAMING_BYTES
        try:
            # With the spare row that shows a cut, sql_select_limit ends a query that has no LIMIT.
            while len(rows) <= bounds.rows + 1 and (row := await cursor.fetchone()) is not None:
                if self._connection.allowance < _FRAMING_BYTES:
                    raise _OverAllowanceError
                rows.append(row)
            self._is_running = len(rows) > bounds.rows + 1
        except _OverAllowanceError:
            pass
        except aiomysql.Error:
            self._is_running = False
            raise
        finally:
            self._connection.allowance = math.inf
        columns = tuple(column[0] for column in cursor.description)
        return Result(columns, tuple(rows[: bounds.rows]), self._is_running or len(rows) > bounds.rows)

    async def close(self) -> None:
        """A server may not notice that its client has gone, so a query that still runs is killed."""
        if not self._is_running:
            with suppress(OSError):
                await self._connection.ensure_closed()
        self._connection.close()
        if self._is_running:
            self._is_running = False
            with suppress(TimeoutError, OSError, aiomysql.Error):  # then its deadline stops it
                await asyncio.wait_for(self._kill(), KILL_TIMEOUT_S)

    async def _kill(self) -> None:
        other = await Session(self._address, self._zone).open()
        try:
            if other._server == self._server:  # behind a balancer, our id may be someone else's there
                await other.rows(f"KILL {self._connection.thread_id()}")
        finally:
            other._connection.close()

    async def _execute(self, kind: type, sql: str, parameters: tuple[str, ...] | None) -> Any:
        cursor = await self._connection.cursor(kind)
        cursor._show_warnings = _ignore  # it would print them, with the values that they quote
        self._is_running = True
        try:
            await cursor.execute(sql, parameters)
        except aiomysql.Error:
            self._is_running = False
            raise
        return cursor


async def _ignore(_: object) -> None:
    pass


def _decoders(zone: ZoneInfo) -> dict[int, Callable[[Any], Any]]:
    """Dates that datetime can't hold, such as 0000-00-00, come as text."""

    def moment(text: str) -> Any:
        value = convert_datetime(text)
        return value.replace(tzinfo=UTC).astimezone(zone) if isinstance(value, datetime) else value

    return {**decoders, FIELD_TYPE.TIMESTAMP: moment, FIELD_TYPE.TIME: str, FIELD_TYPE.BIT: int.from_bytes}
