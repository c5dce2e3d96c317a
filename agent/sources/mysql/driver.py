"""Queries on MySQL and MariaDB: read-only, bounded, and always rolled back."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TypeVar
from zoneinfo import ZoneInfo

import aiomysql

from agent.answer import Result
from agent.errors import QueryError, RefusedError, RowcallError, UnavailableError
from agent.guard.verdict import Verdict
from agent.sources.catalog import Table
from agent.sources.driver import Bounds, DeadlineError, Rows, StaleSchemaError
from agent.sources.mysql import introspect, zones
from agent.sources.mysql.address import read_address
from agent.sources.mysql.session import Session
from agent.sources.options import Limits
from agent.sources.pool import ConnectionLostError, Pool
from agent.sources.schema import Relation, Schema

GRACE_S = 1  # for the server to enforce its own deadline

# The server's error numbers.
_TOO_SLOW = (1028, 1205, 1317, 1969, 3024)
_DENIED = (1044, 1142, 1143, 1227, 1290, 1370, 1792)
_TOO_LARGE = (1037, 1038, 1041, 1104, 1114, 1226, 3636)
_OF_THE_TEXT = (1052, 1054, 1056, 1060, 1064, 1066, 1111, 1146, 1222, 1235, 1241, 1248, 1305, 1582, 1630)
# With only one of these warnings, it gives a shortened text, NULL, or a part of the rows.
_CUT_SHORT = (1260, 1301, 1931)

T = TypeVar("T")


class Mysql:
    def __init__(self, name: str, url: str, limits: Limits, zone: ZoneInfo) -> None:
        try:
            self._address = read_address(url)
        except ValueError as fix:
            raise RowcallError(f"The URL of the source {name} is not valid; {fix}.") from None
        self._name = name
        self._limits = limits
        self._zone = zone
        self._pool = Pool(self._connect, limits)

    async def fingerprint(self) -> str:
        [[(fingerprint,)]] = await self._inspect(introspect.FINGERPRINT)
        return str(fingerprint)

    async def schema(self) -> Schema:
        return introspect.build_schema(*await self._inspect(*introspect.SCHEMA))

    async def fetch(self, verdict: Verdict, bounds: Bounds) -> Result:
        sql = zones.with_zones_spelled_out(verdict.sql)
        try:
            result = await self._run(lambda s: _fetch(s, sql, verdict.relations, bounds), bounds.seconds)
        except TimeoutError:
            raise DeadlineError(bounds.seconds) from None
        except aiomysql.Error as error:
            raise self._translate(error, verdict, bounds) from None
        except UnicodeError:
            raise QueryError("The result holds text that is not valid; select it with hex().") from None
        names = ["convert_tz" if zones.MARK in name else name for name in result.columns]
        return replace(result, columns=tuple(names))

    async def common_values(self, table: Table, columns: list[str]) -> dict[str, list[str]]:
        return {}

    async def close(self) -> None:
        await self._pool.close()

    async def _inspect(self, *statements: str) -> list[Rows]:
        seconds = max(self._limits.connect_timeout_s, self._limits.query_timeout_s)

        async def work(session: Session) -> list[Rows]:
            await session.begin(seconds)
            return [await session.rows(statement) for statement in statements]

        try:
            return await self._run(work, seconds)
        except (TimeoutError, aiomysql.Error) as error:
            raise UnavailableError(
                f"Can't read the schema of the source {self._name}: {_reason(error)}."
            ) from None

    async def _run(self, work: Callable[[Session], Awaitable[T]], seconds: float) -> T:
        async def attempt(session: Session) -> T:
            try:
                async with asyncio.timeout(seconds + GRACE_S):
                    try:
                        return await work(session)
                    finally:
                        if session.is_ready:
                            await session.rows("ROLLBACK")
            except aiomysql.Error:
                if session.is_ready:
                    raise
                message = f"The connection to the source {self._name} was lost; ask again in a moment."
                raise ConnectionLostError(message) from None

        return await self._pool.run(attempt)

    def _translate(self, error: Exception, verdict: Verdict, bounds: Bounds) -> RowcallError:
        number = error.args[0]
        if number in _TOO_SLOW:
            return DeadlineError(bounds.seconds)
        if number in _DENIED + _TOO_LARGE:
            return RefusedError(f"The database refused the query: {_reason(error)}.")
        if number not in _OF_THE_TEXT and verdict.has_view:
            # It may quote a row or a column that the view was there to keep back.
            return QueryError(f"The query failed with the server's error {number}.")
        return QueryError(_reason(error))

    async def _connect(self) -> Session:
        try:
            async with asyncio.timeout(self._limits.connect_timeout_s):
                return await Session(self._address, self._zone).open()
        except (OSError, aiomysql.Error, UnicodeError) as error:
            raise UnavailableError(
                f"Can't connect to the source {self._name} ({_reason(error.__cause__ or error)}); "
                "check its URL and that the server is running."
            ) from None


async def _fetch(session: Session, sql: str, relations: tuple[Relation, ...], bounds: Bounds) -> Result:
    """The stamps are compared before, lest a changed view run, and after, while our locks still hold."""
    await session.begin(bounds.seconds, bounds.rows + 1, bounds.bytes + 1)
    await _check_stamps(session, relations)
    result = await session.read(sql, bounds)
    if not session.is_ready:  # abandoned at a cap, so the first comparison must do
        return result
    for _, number, _ in await session.rows("SHOW WARNINGS LIMIT 1000"):
        if number in _CUT_SHORT:
            raise RefusedError("The database cut a long text or a deep recursion short; ask for less.")
    await _check_stamps(session, relations)
    return result


async def _check_stamps(session: Session, relations: tuple[Relation, ...]) -> None:
    async def listed(listing: introspect.Listing, names: list[str]) -> Rows:
        # One arm for each name, or MariaDB would open every table of the database.
        sql = " UNION ALL ".join([f"{listing.query} AND table_name = %s"] * len(names))
        return await session.rows(f"{sql} LIMIT 1000000", *names) if names else []

    columns = await listed(introspect.COLUMNS, [r.table.name for r in relations])
    views = await listed(introspect.VIEWS, [r.table.name for r in relations if r.table.is_view])
    found = introspect.stamps(columns, views)
    if any(found.get(relation.table.name) != relation.stamp for relation in relations):
        raise StaleSchemaError


def _reason(error: BaseException) -> str:
    return " ".join(str(error.args[-1] if error.args else "no reply in time").split())[:300]
