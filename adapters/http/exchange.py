"""Work that lasts only as long as its client listens."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from typing import Any, Generic, TypeVar

from fastapi import Request
from fastapi.responses import StreamingResponse

HEARTBEAT_S = 15  # proxies drop a stream that is silent for long

T = TypeVar("T")


class Exchange(Generic[T]):
    """Starts `work(emit)`, and yields what it emits. The request's body must have been read."""

    def __init__(
        self, request: Request, work: Callable[[Callable[[T], None]], Coroutine[Any, Any, None]]
    ) -> None:
        self._items: asyncio.Queue[T | None] = asyncio.Queue()
        self._begun = asyncio.Event()
        self._work = asyncio.create_task(work(self._emit))
        self._work.add_done_callback(lambda _: self._emit(None))
        self._watch = asyncio.create_task(self._cancel_on_hang_up(request))

    async def begin(self) -> None:
        """Raises what the work does before its first item, while a status can still be sent."""
        await self._begun.wait()
        self._raise_failure()

    async def __aiter__(self) -> AsyncIterator[T]:
        while (item := await self._items.get()) is not None:
            yield item
        self._raise_failure()

    def _emit(self, item: T | None) -> None:
        self._items.put_nowait(item)
        self._begun.set()

    def _raise_failure(self) -> None:
        if self._work.done() and not self._work.cancelled():
            self._work.result()

    async def _cancel_on_hang_up(self, request: Request) -> None:
        """The server says the same once the response is complete, so this always ends."""
        while (await request.receive())["type"] != "http.disconnect":
            pass
        self._work.cancel()


def event_stream(events: AsyncIterator[str]) -> StreamingResponse:
    """Each of `events` is the lines of one server-sent event."""

    async def with_heartbeat() -> AsyncIterator[str]:
        while True:
            coming = asyncio.ensure_future(anext(events, None))
            try:
                while not (await asyncio.wait([coming], timeout=HEARTBEAT_S))[0]:
                    yield ": waiting\n\n"
            finally:
                coming.cancel()
            if (event := coming.result()) is None:
                return
            yield f"{event}\n\n"

    unbuffered = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(with_heartbeat(), headers=unbuffered, media_type="text/event-stream")
