"""What every message passes before it is read: once only, recent, allowed, within the rate, and logged."""

import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from adapters.messages import Incoming, Reply, Send, Stage
from adapters.values import printable
from agent.cache.store import Cache
from agent.errors import RowcallError
from agent.question import Rights
from bot.access import Access, how_to_be_allowed
from bot.audit import AuditLog, Entry
from bot.commands.dispatch import Commands
from bot.commands.turn import Turn
from bot.server import metrics
from bot.server.journal import Journal

log = logging.getLogger(__name__)

RECENT_S = 15 * 60
SEEN_S = 2 * RECENT_S
MINUTE_S = 60
_NOTHING = Rights(sources=())

Respond = Callable[[Turn], Awaitable[None]]


@dataclass(frozen=True)
class Door:
    access: Access
    commands: Commands
    cache: Cache
    audit: AuditLog
    journal: Journal
    messages_per_minute: int

    @property
    def over_the_rate(self) -> str:
        return f"That is over {self.messages_per_minute} messages in a minute: wait a little, and ask again."

    async def handle(self, incoming: Incoming, send: Send) -> None:
        if incoming.moved_from:
            await self.access.note_move(incoming.moved_from, incoming.chat)
        else:
            await self.enter(incoming, send, self.commands.respond)

    async def enter(self, incoming: Incoming, send: Send, respond: Respond) -> str | None:
        """Gives the outcome, as the audit log has it, unless the message was passed over."""
        at, started, logged, queued = datetime.now(UTC), time.perf_counter(), False, False
        incoming = replace(incoming, text=printable(incoming.text))

        def log_once() -> None:
            nonlocal logged
            if not logged:
                logged = True
                metrics.MODEL_QUEUE.dec(queued)
                self._record(turn.entry(at, turn.outcome, (time.perf_counter() - started) * 1000))

        async def deliver(reply: Reply) -> str | None:
            nonlocal queued
            if reply.stage is not Stage.PROGRESS:
                log_once()  # now, since a summary may be minutes in coming
            elif not (queued or logged):  # only the way to a model shows progress
                queued = True
                metrics.MODEL_QUEUE.inc()
            return await send(reply)

        with self.journal.arriving():
            allowed = await self._room(incoming)
            room, rights = allowed or (incoming.chat, _NOTHING)
            turn = Turn(incoming, room, rights, self.access.is_admin(incoming), deliver, incoming.private)
            if incoming.overheard and not (allowed and await self.commands.has_answered_in(turn)):
                return None
            if incoming.event and not await self.cache.add(f"seen:{incoming.event}", "1", SEEN_S):
                return None
        try:
            with self._watching(turn, bool(allowed)) as turn.deliver:
                await self._admit(turn, bool(allowed), respond)
        except BaseException:
            turn.outcome = "stopped"
            raise
        finally:
            log_once()
        return turn.outcome

    async def _room(self, incoming: Incoming) -> tuple[str, Rights] | None:
        try:
            return await self.access.room(incoming)
        except RowcallError as error:
            log.warning("Can't tell if the chat %s is an allowed one that moved: %s", incoming.chat, error)
            return None

    def _watching(self, turn: Turn, allowed: bool) -> AbstractContextManager[Send]:
        """An HTTP request has no event, and its client sees a crash for itself."""
        if allowed and turn.incoming.event and not turn.incoming.overheard:
            return self.journal.watching(turn.incoming, turn.deliver)
        return nullcontext(turn.deliver)

    def _record(self, entry: Entry) -> None:
        self.audit.record(entry)
        metrics.count(entry)
        fields = entry.model_dump(include={"id", "platform", "chat", "command", "outcome", "route", "ms"})
        log.info("%s: %s in %.0f ms.", entry.platform, entry.outcome, entry.ms, extra={"fields": fields})

    async def _admit(self, turn: Turn, allowed: bool, respond: Respond) -> None:
        incoming = turn.incoming
        if incoming.age_s > RECENT_S:
            turn.outcome = "late"
            if allowed:
                await self._say_once(turn, "I was away when you asked: ask again if you still want to know.")
        elif not await self._within_rate(turn):
            turn.outcome = "limited"
            if incoming.platform != "http":  # which is told every time, by a status
                await self._say_once(turn, self.over_the_rate)
        elif not allowed:
            turn.outcome = "denied"
            log.info("Turned away %s user %s in chat %s.", incoming.platform, incoming.user, incoming.chat)
            await turn.deliver(Reply(how_to_be_allowed(incoming), stage=Stage.NOTICE))
        else:
            await respond(turn)

    async def _within_rate(self, turn: Turn) -> bool:
        """Each message holds one of the asker's slots for a minute, which replicas can't both take."""
        for slot in range(self.messages_per_minute):
            if await self.cache.add(f"rate:{turn.asker}:{slot}", "1", MINUTE_S):
                return True
        return not self.messages_per_minute

    async def _say_once(self, turn: Turn, text: str) -> None:
        """A flood of messages must not become a flood of replies."""
        if await self.cache.add(f"told:{turn.outcome}:{turn.asker}:{turn.incoming.chat}", "1", MINUTE_S):
            await turn.deliver(Reply(text, stage=Stage.NOTICE))
