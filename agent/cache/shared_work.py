"""Work that several callers want at once is done once."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass
class _Run:
    task: asyncio.Future[Any]
    callers: int = 0


class SharedWork:
    def __init__(self) -> None:
        self._runs: dict[str, _Run] = {}

    async def run(self, key: str, work: Callable[[], Awaitable[T]]) -> T:
        """Callers of one key share a run and its outcome. It is cancelled only when all have left."""
        run = self._runs.get(key)
        if run is None or run.task.done():
            run = self._runs[key] = _Run(asyncio.ensure_future(work()))
        run.callers += 1
        try:
            outcome: T = await asyncio.shield(run.task)
            return outcome
        finally:
            run.callers -= 1
            if not run.callers:
                if self._runs.get(key) is run:
                    del self._runs[key]
                run.task.cancel()
                # The work's own clean-up, such as cancelling a query, ends before its last caller does.
                await asyncio.gather(run.task, return_exceptions=True)
