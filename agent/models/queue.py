"""The wait for a model server. Ollama's own is unbounded and first come, first served."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from agent.errors import RefusedError

_Ticket = asyncio.Future[bool]  # true: it is your turn; false: you lost your place


class FairQueue:
    """`parallel` calls run at a time, and users take turns. At most `size` calls wait."""

    def __init__(self, size: int, parallel: int = 1) -> None:
        self._size = size
        self._parallel = parallel
        self._lines: dict[str, deque[_Ticket]] = {}  # by user, in the order of their turns
        self._running: set[_Ticket] = set()

    @asynccontextmanager
    async def turn(self, user: str, on_wait: Callable[[], None]) -> AsyncIterator[None]:
        ticket = self._join(user)
        try:
            if not ticket.done():
                on_wait()
            # Shielded, so that a cancelled caller's ticket stays good until `_leave` has dealt with it.
            if not await asyncio.shield(ticket):
                raise _too_busy()
            yield
        finally:
            self._leave(user, ticket)

    def _join(self, user: str) -> _Ticket:
        if sum(map(len, self._lines.values())) >= self._size:
            self._make_room(user)
        ticket: _Ticket = asyncio.get_running_loop().create_future()
        self._lines.setdefault(user, deque()).append(ticket)
        if len(self._running) < self._parallel:
            self._call_next()
        return ticket

    def _make_room(self, user: str) -> None:
        """Whoever has the most calls waiting loses the newest, so that one user can't shut out the rest."""
        longest = max(self._lines.values(), key=len)
        if len(longest) <= len(self._lines.get(user, ())) + 1:
            raise _too_busy()
        longest.pop().set_result(False)

    def _leave(self, user: str, ticket: _Ticket) -> None:
        if ticket in self._running:
            self._running.remove(ticket)
            if user in self._lines:
                self._lines[user] = self._lines.pop(user)
            if self._lines:
                self._call_next()
        elif not ticket.done():
            self._remove(user, ticket)

    def _call_next(self) -> None:
        user, line = next(iter(self._lines.items()))
        ticket = line[0]
        self._running.add(ticket)
        self._remove(user, ticket)
        ticket.set_result(True)

    def _remove(self, user: str, ticket: _Ticket) -> None:
        self._lines[user].remove(ticket)
        if not self._lines[user]:
            del self._lines[user]


def _too_busy() -> RefusedError:
    return RefusedError("Too many questions are waiting for the model: ask again in a minute.")
