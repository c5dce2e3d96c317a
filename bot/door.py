"""What every message passes before it is read: once only, recent, allowed, within the rate, and logged."""

import logging
import time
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

log = logging.getLogger(__name__)

RECENT_S = 15 * 60
SEEN_S = 2 * RECENT_S
MINUTE_S = 60
MAX_LOGGED_CHARS = 4000
_NOTHING = Rights(sources=())


@dataclass(frozen=True)
class Door:
    access: Access
    commands: Commands
    cache: Cache
    audit: AuditLog
    messages_per_minute: int

    async def handle(self, incoming: Incoming, send: Send) -> None:
        if incoming.moved_from:
            await self.access.note_move(incoming.moved_from, incoming.chat)
            return
        at, started, logged = datetime.now(UTC), time.perf_counter(), False
        incoming = replace(incoming, text=printable(incoming.text))

        def log_once() -> None:
            nonlocal logged
            if not logged:
                logged = True
                self.audit.record(_entry(turn, at, (time.perf_counter() - started) * 1000))

        async def deliver(reply: Reply) -> str | None:
            if reply.stage is not Stage.PROGRESS:
                log_once()  # now, since a summary may be minutes in coming
            return await send(reply)

        try:
            allowed = await self.access.room(incoming)
        except RowcallError as error:
            log.warning("Can't tell if the chat %s is an allowed one that moved: %s", incoming.chat, error)
            allowed = None
        room, rights = allowed or (incoming.chat, _NOTHING)
        turn = Turn(incoming, room, rights, self.access.is_admin(incoming), deliver, incoming.private)
        if incoming.overheard and not (allowed and await self.commands.has_answered_in(turn)):
            return
        if incoming.event and not await self.cache.add(f"seen:{incoming.event}", "1", SEEN_S):
            return
        try:
            await self._admit(turn, bool(allowed))
        except BaseException:
            turn.outcome = "stopped"
            raise
        finally:
            log_once()

    async def _admit(self, turn: Turn, allowed: bool) -> None:
        incoming = turn.incoming
        if incoming.age_s > RECENT_S:
            turn.outcome = "late"
            if allowed:
                await self._say_once(turn, "I was away when you asked: ask again if you still want to know.")
        elif not await self._within_rate(turn):
            turn.outcome = "limited"
            limit = self.messages_per_minute
            await self._say_once(
                turn, f"That is over {limit} messages in a minute: wait a little, and ask again."
            )
        elif not allowed:
            turn.outcome = "denied"
            log.info("Turned away %s user %s in chat %s.", incoming.platform, incoming.user, incoming.chat)
            await turn.deliver(Reply(how_to_be_allowed(incoming), stage=Stage.NOTICE))
        else:
            await self.commands.respond(turn)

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


def _entry(turn: Turn, at: datetime, ms: float) -> Entry:
    incoming = turn.incoming
    return Entry(
        at=at,
        platform=incoming.platform,
        chat=incoming.chat,
        user=incoming.user,
        command=turn.command,
        question=(turn.question or incoming.text)[:MAX_LOGGED_CHARS],
        sql=turn.sql and printable(turn.sql),
        outcome=turn.outcome,
        route=turn.route,
        ms=round(ms, 1),
    )
