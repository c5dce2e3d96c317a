import asyncio
from contextlib import asynccontextmanager, suppress

import pytest

from adapters.messages import Reply


class Script:
    """Stands in for the bot: sends the scripted replies to a text, or else echoes it."""

    def __init__(self):
        self.heard = []
        self.steps = {}  # text: replies, and events to wait for between them
        self._finished = asyncio.Queue()

    async def handle(self, incoming, send):
        self.heard.append(incoming)
        for step in self.steps.get(incoming.text, [Reply(f"heard {incoming.text}")]):
            await (step.wait() if isinstance(step, asyncio.Event) else send(step))
        self._finished.put_nowait(incoming)

    async def handled(self, count=1):
        """Wait for so many more messages to be dealt with."""
        return [await asyncio.wait_for(self._finished.get(), 20) for _ in range(count)]

    @asynccontextmanager
    async def behind(self, listen, **options):
        self.listener = asyncio.create_task(listen(self.handle, **options))
        try:
            yield
        finally:
            if self.listener.cancel():
                with suppress(asyncio.CancelledError):
                    await self.listener


@pytest.fixture
def script():
    return Script()
