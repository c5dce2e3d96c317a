"""Answering many messages at once."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

log = logging.getLogger(__name__)


@asynccontextmanager
async def background() -> AsyncIterator[Callable[[Awaitable[None]], None]]:
    """Yield `start(work)`. Unlike in a TaskGroup, neither a failure nor leaving cancels other work."""
    tasks: set[asyncio.Task[None]] = set()

    def start(work: Awaitable[None]) -> None:
        task = asyncio.create_task(_logging_failure(work))
        tasks.add(task)
        task.add_done_callback(tasks.discard)

    try:
        yield start
    finally:
        if tasks:
            await asyncio.wait(tasks)


async def _logging_failure(work: Awaitable[None]) -> None:
    try:
        await work
    except Exception:
        log.exception("Could not answer a message.")
