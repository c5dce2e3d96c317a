"""Stopping without leaving anybody waiting for an answer."""

import asyncio

from adapters.messages import Handler, Incoming, Reply, Send, Stage
from adapters.waiter import APOLOGY


class Closing:
    """Wraps a handler. After `begin`, each question in hand gets a last moment, then an apology."""

    def __init__(self, handler: Handler) -> None:
        self._handler = handler
        self._deadline: float | None = None
        self._in_hand: set[asyncio.Timeout] = set()

    def begin(self, grace_s: float) -> None:
        self._deadline = asyncio.get_running_loop().time() + grace_s
        for timeout in self._in_hand:
            timeout.reschedule(self._deadline)

    async def handle(self, incoming: Incoming, send: Send) -> None:
        await self.run(self._handler, incoming, send)

    async def run(self, handler: Handler, incoming: Incoming, send: Send) -> None:
        answered = False

        async def send_and_note(reply: Reply) -> str | None:
            nonlocal answered
            message = await send(reply)
            answered |= reply.stage is not Stage.PROGRESS
            return message

        timeout = asyncio.timeout_at(self._deadline)
        try:
            async with timeout:
                self._in_hand.add(timeout)
                await handler(incoming, send_and_note)
        except TimeoutError:
            if not answered and not incoming.overheard:
                await send(Reply(APOLOGY, stage=Stage.NOTICE))
        finally:
            self._in_hand.discard(timeout)
