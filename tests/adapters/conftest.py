import asyncio
from contextlib import asynccontextmanager, suppress

import pytest

from adapters.messages import Reply


class Script:
    """Stands in for the bot: sends the scripted replies to a text, or else echoes it."""

    def __init__(self):
        self.heard = []
        self.steps = {}  # text: replies, and events to wait for between them

    async def handle(self, incoming, send):
        self.heard.append(incoming)
        for step in self.steps.get(incoming.text, [Reply(f"heard {incoming.text}")]):
            await (step.wait() if isinstance(step, asyncio.Event) else send(step))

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
