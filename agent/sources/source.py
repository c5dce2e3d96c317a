"""A database behind the guard, with a catalog that keeps itself up to date."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from agent.answer import Result
from agent.errors import QueryError, RefusedError, RowcallError
from agent.guard.verdict import Verdict
from agent.question import Rights
from agent.sources.catalog import Catalog
from agent.sources.driver import Bounds, Driver, StaleSchemaError
from agent.sources.options import Limits, SourceOptions
from agent.sources.samples import BACKGROUND_BUDGET, FIRST_BUDGET, take_samples
from agent.sources.snapshot import Snapshot

CHECK_EVERY_S = 3
RESAMPLE_EVERY_S = 300
CHECK_PATIENCE_S = 0.05  # a slow database may delay its own queries, but not the reading of every question

log = logging.getLogger(__name__)
T = TypeVar("T")


class Source:
    """Upkeep is driven by use, so an idle bot sends the database nothing."""

    def __init__(
        self,
        name: str,
        options: SourceOptions,
        limits: Limits,
        driver: Driver,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.name = name
        self.options = options
        self.limits = limits
        self._driver = driver
        self._clock = clock
        self._snapshot: Snapshot | None = None
        self._checking: asyncio.Task[Snapshot] | None = None
        self._resampling: asyncio.Task[None] | None = None
        self._checked_at = 0.0
        self._resample_at = 0.0

    async def catalog(self, rights: Rights) -> Catalog:
        """What these rights may see, with no hidden column. The same object until something changes."""
        if self._snapshot is None:
            return (await self._current()).catalog(rights)
        check = self._check(CHECK_EVERY_S)
        patience = self._checked_at + CHECK_PATIENCE_S - self._clock()
        if not check.done() and patience > 0:
            await asyncio.wait([check], timeout=patience)
        if self._clock() >= self._resample_at and not _is_running(self._resampling):
            self._resample_at = self._clock() + RESAMPLE_EVERY_S
            self._resampling = self._start(self._resample())
        return self._snapshot.catalog(rights)

    async def guard(self, sql: str, rights: Rights) -> None:
        """Raise RefusedError, or QueryError if it doesn't parse or names a table that doesn't exist."""
        await self._judged(sql, rights, lambda verdict: asyncio.sleep(0))

    async def run(self, sql: str, rights: Rights, max_rows: int | None = None) -> Result:
        limits = self.limits
        bounds = Bounds(max_rows or limits.max_rows, limits.max_result_bytes, limits.query_timeout_s)
        result = await self._judged(sql, rights, lambda verdict: self._driver.fetch(verdict, bounds))
        if result.truncated and not result.rows:
            raise RefusedError(f"The first row alone is over {bounds.bytes:,} bytes; select less of it.")
        return result

    async def close(self) -> None:
        tasks = [task for task in (self._checking, self._resampling) if task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._driver.close()

    async def _judged(self, sql: str, rights: Rights, then: Callable[[Verdict], Awaitable[T]]) -> T:
        """Guard the query and go on; once more, if it failed on a schema that has since changed."""
        snapshot = await self._current()
        try:
            return await then(snapshot.judge(sql, rights))
        except QueryError as error:
            latest = await self._current(max_age_s=0)
            if latest.schema is snapshot.schema and isinstance(error, StaleSchemaError):
                latest = await self._current(max_age_s=0)  # we had joined a check from before the change
            if latest.schema is snapshot.schema:
                raise
        return await then(latest.judge(sql, rights))

    async def _current(self, max_age_s: float = CHECK_EVERY_S) -> Snapshot:
        last = self._checking
        failed = last is not None and last.done() and (last.cancelled() or last.exception() is not None)
        checked = await asyncio.shield(self._check(0 if failed else max_age_s))
        return self._snapshot or checked

    def _check(self, max_age_s: float) -> asyncio.Task[Snapshot]:
        """The latest comparison of our schema with the database's, begun anew if it is too old."""
        is_old = self._clock() - self._checked_at >= max_age_s
        if self._checking is None or (self._checking.done() and is_old):
            self._checked_at = self._clock()
            self._checking = self._start(self._refresh())
        return self._checking

    async def _refresh(self) -> Snapshot:
        old = self._snapshot
        if old and await self._driver.fingerprint() == old.schema.fingerprint:
            return self._snapshot or old
        snapshot = Snapshot(await self._driver.schema(), self.options, self.name)
        if old and snapshot.version == old.version:  # a new partition, say, or a refreshed view
            self._snapshot = snapshot.with_samples(old.samples)
            return self._snapshot
        samples, complete = await take_samples(self._driver, snapshot.access(Rights()), FIRST_BUDGET)
        self._snapshot = snapshot.with_samples(samples)
        self._resample_at = self._clock() + (RESAMPLE_EVERY_S if complete else CHECK_EVERY_S)
        return self._snapshot

    async def _resample(self) -> None:
        snapshot = Snapshot(await self._driver.schema(), self.options, self.name)  # for new row estimates
        samples, _ = await take_samples(self._driver, snapshot.access(Rights()), BACKGROUND_BUDGET)
        old = self._snapshot
        if (
            old
            and old.schema.fingerprint == snapshot.schema.fingerprint
            and old.samples | samples != old.samples
        ):
            self._snapshot = snapshot.with_samples(old.samples | samples)

    def _start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        task.add_done_callback(self._log_failure)
        return task

    def _log_failure(self, task: asyncio.Task[Any]) -> None:
        error = None if task.cancelled() else task.exception()
        if isinstance(error, RowcallError):
            log.info("The catalog of %s was not refreshed: %s", self.name, error)
        elif error:
            log.error("The catalog of %s was not refreshed", self.name, exc_info=error)


def _is_running(task: asyncio.Task[Any] | None) -> bool:
    return task is not None and not task.done()
