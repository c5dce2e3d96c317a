"""The digests and alerts that there are, and all that an admin can do with them."""

import asyncio
import logging
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from difflib import get_close_matches
from zoneinfo import ZoneInfo

from adapters.messages import Part, Style
from adapters.posts import DeliveryError, Page
from adapters.presenter import paginate
from adapters.tables import clip
from agent.errors import RefusedError, RowcallError
from agent.plan.plan import Plan
from agent.question import Rights
from digests import alerts
from digests.chats import Chats, medium_of
from digests.courier import Courier
from digests.definition import MAX_METRICS, AlertOptions, Definition, DigestOptions
from digests.listing import describe
from digests.records import Delivery, Digest, Memory, State, Store
from digests.reporter import Reporter
from digests.schedule import runs_after
from digests.scheduler import Scheduler, entry
from digests.wording import Report, as_pages, as_posts, label_of

log = logging.getLogger(__name__)

OUTBOX_KEPT = timedelta(days=90)
SEND_WAIT_S = 5
FIRST_SCHEDULE = "08:00"


class Book:
    def __init__(
        self,
        store: Store,
        reporter: Reporter,
        chats: Chats,
        written: Mapping[str, Definition],  # in the settings file
        zone: ZoneInfo,
        clock: Callable[[], datetime],
    ) -> None:
        self._store = store
        self._reporter = reporter
        self._chats = chats
        self._written = written
        self._zone = zone
        self._clock = clock
        self.courier = Courier(store, chats, clock)
        self.scheduler = Scheduler(store, reporter, chats, clock, self.courier.workers.wake)

    async def adopt_settings(self) -> None:
        """Bring the store in line with the settings file. Only a server does; a command just reads both."""
        stored = {digest.name: digest for digest in await self._store.digests()}
        for name, definition in self._written.items():
            for to in definition.to:
                try:
                    await self._chats.check(to)
                except (RefusedError, DeliveryError) as error:
                    raise RowcallError(f"{name} can't be sent. {error}") from None
            if (digest := self._as_written(name, stored.get(name))) != stored.get(name):
                await self._store.save_digest(digest)  # if this loses, a replica has just done the same
        for name, digest in stored.items():
            if digest.from_file and name not in self._written:
                log.info("Removed the %s %s, which is no longer in the settings.", digest.kind, name)
                await self._store.remove_digest(name)
        if (stored or self._written) and not self._chats.admins:
            log.warning(
                "Only this log and `rowcall digest list` will tell of a failed digest: set access.admins."
            )

    async def serve(self, grace_s: float) -> None:
        """Until cancelled."""
        log.info("Sending digests and alerts.")
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self.scheduler.workers.keep_working(0))  # a run that is cut short loses nothing
            tasks.create_task(self.courier.workers.keep_working(grace_s))
            tasks.create_task(self._keep_house())

    async def add(self, name: str, definition: Definition, rights: Rights) -> list[Page]:
        """Tried out first, for each destination and for the chat that is told how it was read."""
        taken = RefusedError(f"{name} exists already: remove it first, or choose another name.")
        if name in self._written or await self._store.digest(name):
            raise taken
        digest = self._new(name, definition)
        digest, report = await self._try_out(digest, rights, f"{name} was not added.")
        digest = digest.model_copy(update={"next_run": self._next_run(definition, digest.zone)})
        if not await self._store.save_digest(digest):
            raise taken
        return paginate([[Part(Style.TEXT, "Added."), *describe(digest, self._clock())], _readings(report)])

    async def add_metric(self, plan: Plan, words: str, to: str, rights: Rights) -> list[Page]:
        """To the digest made in chat that goes only there; if there is none, to a new daily one."""
        label = clip(words[:1].upper() + words[1:], 80)
        metric = await self._reporter.metric_for(plan, words, label, rights, self._zone)
        alone = DigestOptions(schedule=FIRST_SCHEDULE, to=(to,), metrics=(metric,), title="Daily digest")
        name = "daily-" + "-".join(re.findall(r"\w+", to.partition(":")[2].lower()))
        await self._try_out(self._new(name, alone), rights, "It was not added.")
        while True:
            digests = sorted(await self._store.digests(), key=lambda digest: digest.name)
            own = [d for d in digests if d.kind == "digest" and not d.from_file and d.definition.to == (to,)]
            if not own:
                return await self.add(name, alone, rights)
            digest, metrics = own[0], own[0].definition.metrics
            if any(
                (m.phrase, m.sql, m.source) == (metric.phrase, metric.sql, metric.source) for m in metrics
            ):
                raise RefusedError(f"That is in {digest.name} already.")
            if len(metrics) >= MAX_METRICS:
                raise RefusedError(
                    f"{digest.name} is full, at {MAX_METRICS} metrics: start another with `digest add`."
                )
            definition = digest.definition.model_copy(update={"metrics": (*metrics, metric)})
            digest = digest.model_copy(update={"definition": definition})
            if await self._store.save_digest(digest):
                return paginate([[Part(Style.TEXT, "Added."), *describe(digest, self._clock())]])

    async def tell_admins(self, text: str) -> None:
        """Tried once, so it is only for news that they can also find by asking."""
        [page] = paginate([[Part(Style.TEXT, text)]])
        for admin in self._chats.admins:
            try:
                await self._chats.send(admin, page)
            except RowcallError as error:
                log.warning("Can't write to the admin %s: %s", admin, error)

    async def listing(self) -> list[Page]:
        digests = {digest.name: digest for digest in await self._store.digests()}
        digests |= {name: self._as_written(name, digests.get(name)) for name in self._written}
        deliveries = defaultdict(list)
        for delivery in await self._store.latest_deliveries():
            deliveries[delivery.digest].append(delivery)
        return paginate(
            describe(digest, self._clock(), deliveries[name])
            for name, digest in sorted(digests.items())
            if name in self._written or not digest.from_file
        )

    async def preview(self, name: str) -> tuple[list[Page], bool]:
        """As its first destination would see it, and whether every metric ran."""
        digest = await self._find(name)
        to = digest.definition.to[0]
        memory = digest.memories.get(to, Memory())
        return await self._preview(digest, await self._chats.rights(to), memory)

    async def preview_with(self, name: str, rights: Rights) -> tuple[list[Page], bool]:
        """And whether a chat with these rights may see it: a metric that fails may name what is hidden."""
        # What a destination was told on earlier days is not for another chat's eyes.
        return await self._preview(await self._find(name), rights, Memory())

    async def _preview(self, digest: Digest, rights: Rights, memory: Memory) -> tuple[list[Page], bool]:
        report = await self._report(digest, self._clock(), rights, memory)
        readings = _readings(report)
        footer = [Part(Style.TITLE, "How it was read"), *readings] if readings else []
        return as_pages(report, footer), not any(found.error for found in report.measurements)

    async def send(self, name: str) -> list[Delivery]:
        """Now, and besides its schedule. What can't be sent at once stays in the outbox."""
        digest, now = await self._find(name), self._clock()
        deliveries = []
        for to in digest.definition.to:
            try:
                rights = await self._chats.rights(to)
            except RefusedError as error:
                deliveries.append(entry(digest, now, to, now, error=str(error)))
            else:
                report = await self._report(digest, now, rights, digest.memories.get(to, Memory()))
                deliveries.append(
                    entry(digest, now, to, now, *as_posts(report, medium_of(to)), rights=rights)
                )
        await self._store.enqueue(deliveries)
        await self.courier.deliver_to([*digest.definition.to, *self._chats.admins])
        for _ in range(SEND_WAIT_S * 5):  # a server may have claimed them first
            deliveries = await self._store.deliveries(digest.name, now)
            if all(delivery.state is not State.PENDING or delivery.error for delivery in deliveries):
                break
            await asyncio.sleep(0.2)
        return deliveries

    async def set_paused(self, name: str, paused: bool) -> list[Page]:
        """What fell due during a pause is not made up for."""
        while True:
            digest = await self._find(name)
            next_run = None if paused else digest.next_run or self._next_run(digest.definition, digest.zone)
            digest = digest.model_copy(update={"next_run": next_run})
            if await self._store.save_digest(digest):
                return paginate([describe(digest, self._clock())])

    async def remove(self, name: str) -> None:
        digest = await self._find(name)
        if digest.from_file:
            raise RefusedError(f"{digest.name} is in the settings file: remove it there, or pause it here.")
        await self._store.remove_digest(digest.name)

    async def _try_out(self, digest: Digest, rights: Rights, if_not: str) -> tuple[Digest, Report]:
        for seen_by in dict.fromkeys([rights, *[await self._chats.check(to) for to in digest.definition.to]]):
            digest, _ = await self._reporter.resolve(digest, seen_by)
            report = await self._reporter.report(digest, self._clock(), seen_by, Memory())
            for found in report.measurements:
                if found.error:
                    raise RefusedError(f"{if_not} {found.error}")
        return digest, report

    async def _report(self, digest: Digest, at: datetime, rights: Rights, memory: Memory) -> Report:
        report = await self._reporter.report(digest, at, rights, memory)
        definition = digest.definition
        return alerts.status(report, definition.condition) if isinstance(definition, AlertOptions) else report

    async def _find(self, name: str) -> Digest:
        name = name.lower()
        stored = await self._store.digest(name)
        if name in self._written:
            return self._as_written(name, stored)
        if stored and not stored.from_file:
            return stored
        names = [*self._written, *(d.name for d in await self._store.digests() if not d.from_file)]
        nearest = get_close_matches(name, names, n=1)
        advice = f"did you mean {nearest[0]}?" if nearest else "`digest list` shows them all."
        raise RefusedError(f"There is no digest or alert named {name}; {advice}")

    def _new(self, name: str, definition: Definition) -> Digest:
        zone = ZoneInfo(definition.timezone) if definition.timezone else self._zone
        return Digest(name=name, definition=definition, zone=zone, next_run=self._next_run(definition, zone))

    def _as_written(self, name: str, stored: Digest | None) -> Digest:
        """What the settings say, with what the store knows of its runs."""
        new = self._new(name, self._written[name]).model_copy(update={"from_file": True})
        if stored is None:
            return new
        if not stored.from_file:
            raise RowcallError(f"{name} was also made in chat: give the one in the settings another name.")
        kept: dict[str, object] = {"memories": stored.memories, "version": stored.version}
        if stored.zone == new.zone:
            kept |= {"plans": stored.plans, "vocabulary": stored.vocabulary}
        if not stored.next_run or (stored.definition.schedule, stored.zone) == (
            new.definition.schedule,
            new.zone,
        ):
            kept |= {"next_run": stored.next_run}
        return new.model_copy(update=kept)

    def _next_run(self, definition: Definition, zone: ZoneInfo) -> datetime:
        return next(runs_after(definition.schedule, zone, self._clock()))

    async def _keep_house(self) -> None:
        """Resolve new phrases, so that a mistake shows at the start; then clear old entries, daily."""
        with suppress(RowcallError):  # a run resolves whatever is left
            for digest in await self._store.digests():
                with suppress(RefusedError):
                    await self._resolve(digest)
        while True:
            with suppress(RowcallError):
                await self._store.prune_deliveries(self._clock() - OUTBOX_KEPT)
            await asyncio.sleep(24 * 3600)

    async def _resolve(self, digest: Digest) -> None:
        resolved = digest
        for rights in dict.fromkeys([await self._chats.rights(to) for to in digest.definition.to]):
            resolved, problems = await self._reporter.resolve(resolved, rights)
            for problem in problems.values():
                log.warning("A metric of %s will show as failed: %s", digest.name, problem)
        if resolved.plans != digest.plans:
            await self._store.save_digest(resolved)


def _readings(report: Report) -> list[Part]:
    return [
        Part(Style.NOTE, f"{label_of(found)}: {found.reading}")
        for found in report.measurements
        if found.reading
    ]
