"""Runs each digest that is due, and puts what it says in the outbox.

The next run moves on in the transaction that fills the outbox. So a process that dies has lost nothing, and
of two that run the same digest, only one is heard.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import takewhile

from adapters.posts import Post
from agent.errors import RefusedError
from agent.question import Rights
from digests import alerts
from digests.chats import Chats, medium_of
from digests.definition import AlertOptions
from digests.periods import moment_text
from digests.records import Delivery, Digest, Memory, Store
from digests.reporter import Reporter, remember_states
from digests.schedule import runs_after
from digests.wording import Report, as_posts
from digests.workers import Workers

LATE_WINDOW = timedelta(hours=24)
CLAIM = timedelta(minutes=1)
WORKERS = 4  # one fewer than a source's connections, which leaves one for questions


class Scheduler:
    def __init__(
        self,
        store: Store,
        reporter: Reporter,
        chats: Chats,
        clock: Callable[[], datetime],
        queued: Callable[[], None],
    ) -> None:
        self._store = store
        self._reporter = reporter
        self._chats = chats
        self._clock = clock
        self._queued = queued
        self._in_hand: set[tuple[str, str]] = set()
        self.workers = Workers(self._claim, self._take_in_hand, WORKERS)

    async def _claim(self, limit: int) -> list[Digest]:
        """A slow run comes up again when its claim ends, which only renews the claim."""
        due = await self._store.claim_digests(self._clock(), self._clock() + CLAIM, limit)
        return [digest for digest in due if (digest.name, digest.version) not in self._in_hand]

    async def _take_in_hand(self, digest: Digest) -> None:
        self._in_hand.add((digest.name, digest.version))
        try:
            await self._run(digest)
        finally:
            self._in_hand.discard((digest.name, digest.version))

    async def _run(self, digest: Digest) -> None:
        now, first = self._clock(), digest.next_run
        assert first, "a paused digest is never due"
        at = _latest_due(digest, first, now)
        next_run = next(runs_after(digest.definition.schedule, digest.zone, max(now, first)))
        digest = digest.model_copy(update={"next_run": next_run})
        if at is None:
            missed = "rowcall was not running then, nor within a day after."
            deliveries = [entry(digest, first, to, now, error=missed) for to in digest.definition.to]
        else:
            digest, deliveries = await self._compose(digest, at, next_run, first)
        if await self._store.save_digest(digest, deliveries) and deliveries:
            self._queued()

    async def _compose(
        self, digest: Digest, at: datetime, next_run: datetime, first_due: datetime
    ) -> tuple[Digest, list[Delivery]]:
        definition = digest.definition
        reports: dict[tuple[Rights, str], Report] = {}
        memories, deliveries = {}, []
        for to in definition.to:
            memory = digest.memories.get(to, Memory())
            try:
                rights = await self._chats.rights(to)
            except RefusedError as error:
                if not memory.barred:  # an alert would otherwise tell the admins at every check
                    deliveries.append(entry(digest, at, to, self._clock(), error=str(error)))
                memories[to] = memory.model_copy(update={"barred": digest.kind == "alert"})
                continue
            if (key := (rights, repr(memory.past))) not in reports:
                digest, _ = await self._reporter.resolve(digest, rights)
                reports[key] = await self._reporter.report(digest, at, rights, memory)
            if isinstance(definition, AlertOptions):
                report, memories[to] = alerts.news(reports[key], definition.condition, memory, next_run)
            else:
                since = moment_text(first_due.astimezone(digest.zone))
                remark = f"Earlier runs, from {since} on, were missed." * (first_due < at)
                report, memories[to] = (
                    replace(reports[key], remark=remark),
                    remember_states(reports[key], memory),
                )
            if report:
                posts = as_posts(report, medium_of(to))
                deliveries.append(entry(digest, at, to, self._clock(), *posts, rights=rights))
        return digest.model_copy(update={"memories": memories}), deliveries


def entry(
    digest: Digest,
    at: datetime,
    to: str,
    now: datetime,
    *posts: Post,
    rights: Rights | None = None,
    error: str = "",
) -> Delivery:
    """One with an error in place of posts is failed by the courier, who tells the admins."""
    return Delivery(
        digest=digest.name,
        scheduled_at=at,
        destination=to,
        zone=digest.zone,
        queued_at=now,
        next_attempt=now,
        posts=posts,
        rights=rights.fingerprint if rights else "",
        error=error,
    )


def _latest_due(digest: Digest, first: datetime, now: datetime) -> datetime | None:
    """None if even that one is too long ago."""
    later = runs_after(digest.definition.schedule, digest.zone, max(first, now - LATE_WINDOW))
    latest = max(takewhile(lambda run: run <= now, later), default=first)
    return latest if now - latest <= LATE_WINDOW else None
