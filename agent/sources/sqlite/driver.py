"""The parent's side of a SQLite file."""

import asyncio
import contextlib
import marshal
import os
import sys
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from agent.answer import Result
from agent.errors import QueryError, RefusedError, RowcallError, UnavailableError
from agent.guard.verdict import Verdict
from agent.sources.catalog import Table
from agent.sources.driver import Bounds, DeadlineError, StaleSchemaError
from agent.sources.options import Limits
from agent.sources.pool import ConnectionLostError, Pool
from agent.sources.schema import Schema
from agent.sources.sqlite.introspect import SHADOW_SUFFIXES, read_schema

_WORKER = Path(__file__).with_name("worker.py")
_TABLE_FUNCTIONS = ("json_each", "json_tree", "jsonb_each", "jsonb_tree")


class Worker:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process
        self.is_ready = True

    async def call(self, method: str, arguments: tuple[Any, ...]) -> Any:
        assert self._process.stdin and self._process.stdout
        self.is_ready = False
        request = marshal.dumps((method, arguments))
        try:
            self._process.stdin.write(len(request).to_bytes(4) + request)
            length = int.from_bytes(await self._process.stdout.readexactly(4))
            reply = marshal.loads(await self._process.stdout.readexactly(length))
        except asyncio.IncompleteReadError:
            raise ConnectionLostError("The process that reads the SQLite file ended; ask again.") from None
        self.is_ready = True
        return reply

    async def close(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            self._process.kill()
        await self._process.communicate()


class Sqlite:
    def __init__(self, name: str, path: Path, limits: Limits, zone: ZoneInfo) -> None:
        self._name = name
        self._path = Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 (Path's raises on `~typo`)
        self._limits = limits
        self._zone = zone
        self._pool = Pool(self._start_worker, limits)

    async def fingerprint(self) -> str:
        return (await self._inspect([]))[0]

    async def schema(self) -> Schema:
        return await read_schema(self._inspect)

    async def fetch(self, verdict: Verdict, bounds: Bounds) -> Result:
        masked: dict[str, set[str]] = {name: set() for name in _TABLE_FUNCTIONS}
        for relation in verdict.relations:
            name = relation.table.name
            masked[name] = {column for table, column in verdict.masked if table == name}
            if relation.is_search_index or relation.is_external:  # it reads its own tables as we would
                masked |= {own: set() for own in (*relation.parents, *(name + s for s in SHADOW_SUFFIXES))}
        arguments = (
            verdict.sql,
            verdict.schema.fingerprint,
            masked,
            verdict.functions,
            bounds.rows,
            bounds.bytes,
        )
        try:
            reply = await self._call("fetch", arguments, bounds.seconds)
        except TimeoutError:
            raise DeadlineError(bounds.seconds) from None
        if reply is None:
            raise StaleSchemaError
        columns, rows, truncated = reply
        return Result(tuple(columns), tuple(rows), truncated)

    async def common_values(self, table: Table, columns: list[str]) -> dict[str, list[str]]:
        return {}

    async def close(self) -> None:
        await self._pool.close()

    async def _inspect(self, statements: list[str]) -> tuple[str, list[Any]]:
        seconds = max(self._limits.connect_timeout_s, self._limits.query_timeout_s)
        try:
            fingerprint, results = await self._call("inspect", (statements,), seconds)
        except TimeoutError:
            raise UnavailableError(
                f"The file of the source {self._name} is locked; try again later."
            ) from None
        return fingerprint, results

    async def _call(self, method: str, arguments: tuple[Any, ...], seconds: float) -> Any:
        code, reply = await self._pool.run(
            lambda worker: asyncio.wait_for(worker.call(method, arguments), seconds)
        )
        if code:
            raise self._translate(code, reply)
        return reply

    def _translate(self, code: str, message: str) -> RowcallError:
        if code == "SQLITE_AUTH" or "not authorized" in message:
            return RefusedError(f"The query reaches for something that is not allowed: {message}.")
        if code == "SQLITE_TOOBIG":
            return RefusedError("The query needs too much memory; select less.")
        if code.startswith(("SQLITE_ERROR", "SQLITE_MISMATCH", "SQLITE_RANGE")):
            return QueryError(message[:300])
        return UnavailableError(
            f"Can't read {self._path} for the source {self._name} ({message}); "
            "check that it is a SQLite file that rowcall may read."
        )

    async def _start_worker(self) -> Worker:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-I", "-S", _WORKER, self._path, f"{self._path.as_uri()}?mode=ro"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env={**os.environ, "TZ": str(self._zone)},  # for the `localtime` modifier
            start_new_session=True,  # Ctrl-C in a terminal is for the parent
        )
        return Worker(process)
