"""Delivers the outbox. Each destination gets its messages in order, and waits for no other."""

import asyncio
import logging
from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from functools import partial

from prometheus_client import Counter

from adapters.charts import Chart
from adapters.messages import Part, Style
from adapters.posts import DeliveryError, Post, TryLaterError
from adapters.presenter import paginate
from agent.errors import RefusedError, UnavailableError
from digests.chats import Chats
from digests.periods import moment_text
from digests.records import Delivery, State, Store
from digests.workers import Workers

log = logging.getLogger(__name__)

SEND_TIMEOUT_S = 45
CLAIM = timedelta(minutes=1)  # outlasts a send, so that nobody takes over one that is under way
FIRST_PAUSE_S = 2
MAX_PAUSE_S = 600
TRIED_FOR = timedelta(hours=24)
CHART_TRIES = 6  # a picture must not hold up a chat's alerts for a day
LATE_AFTER = timedelta(minutes=5)
WORKERS = 64

DELIVERIES = Counter("rowcall_deliveries", "Tries at sending a digest or alert.", ["platform", "outcome"])


class Courier:
    def __init__(self, store: Store, chats: Chats, clock: Callable[[], datetime]) -> None:
        self._store = store
        self._chats = chats
        self._clock = clock
        self.workers = Workers(self._claim, self._deliver, WORKERS)

    async def deliver_to(self, destinations: Collection[str]) -> None:
        """Whatever is due for these, now."""
        await Workers(partial(self._claim, destinations=destinations), self._deliver, WORKERS).drain()

    async def _claim(self, limit: int, destinations: Collection[str] | None = None) -> list[Delivery]:
        return await self._store.claim_deliveries(self._clock(), self._clock() + CLAIM, limit, destinations)

    async def _deliver(self, claimed: Delivery) -> None:
        """Progress is saved after each post, so a chart that fails doesn't send the text again."""
        delivery: Delivery | None = claimed
        while delivery and delivery.state is State.PENDING:
            try:
                await self._send_next(delivery)
            except TryLaterError as error:
                _count(delivery, "put_off")
                return await self._put_off(delivery, error)
            except (DeliveryError, RefusedError) as error:
                return await self._give_up(delivery, str(error))
            if not (rest := delivery.posts[1:]):
                _count(delivery, "sent")
            progress = {"posts": rest, "begun": True, "failures": 0, "error": ""}
            state = {"next_attempt": self._clock() + CLAIM} if rest else {"state": State.SENT}
            delivery = await self._save_sent(delivery.model_copy(update=progress | state))
        return None

    async def _send_next(self, delivery: Delivery) -> None:
        if not delivery.posts:
            raise DeliveryError(delivery.error)
        if self._clock() - delivery.queued_at > TRIED_FOR:
            raise DeliveryError(f"It could not be sent within a day. {delivery.error}".strip())
        rights = await self._chats.rights(delivery.destination)  # they may have been withdrawn as it waited
        if delivery.rights and delivery.rights != rights.fingerprint:
            raise DeliveryError("The chat's rights changed while it waited.")
        try:
            async with asyncio.timeout(SEND_TIMEOUT_S):
                await self._chats.send(delivery.destination, self._marked_if_late(delivery))
        except TimeoutError:
            raise TryLaterError("The platform gave no answer.") from None
        except (DeliveryError, UnavailableError):
            raise
        except Exception:
            log.exception("Could not send %s to %s.", delivery.digest, delivery.destination)
            raise DeliveryError("Something went wrong on my side; the log has the cause.") from None

    async def _save_sent(self, delivery: Delivery) -> Delivery | None:
        """Insists, since a send that goes unrecorded is made again."""
        while True:
            try:
                return await self._store.save_delivery(delivery)
            except UnavailableError as error:
                log.warning("Can't record a delivery of %s yet: %s", delivery.digest, error)
                await asyncio.sleep(FIRST_PAUSE_S)

    def _marked_if_late(self, delivery: Delivery) -> Post:
        post = delivery.posts[0]
        on_time = self._clock() - delivery.scheduled_at <= LATE_AFTER
        if on_time or delivery.begun or delivery.about or isinstance(post, Chart):
            return post
        return (post[0], Part(Style.TEXT, f"Late: this was due on {_due(delivery)}."), *post[1:])

    async def _put_off(self, delivery: Delivery, error: TryLaterError) -> None:
        failures = delivery.failures + 1
        if isinstance(delivery.posts[0], Chart) and failures >= CHART_TRIES:
            await self._give_up(delivery, str(error))
            return
        backoff_s = min(FIRST_PAUSE_S * 2**delivery.failures, MAX_PAUSE_S)
        pause_s = min(max(error.wait_s, backoff_s), TRIED_FOR.total_seconds())
        log.warning(
            "%s for %s: %s Trying again in %.0f s.", delivery.digest, delivery.destination, error, pause_s
        )
        later = self._clock() + timedelta(seconds=pause_s)
        await self._store.save_delivery(
            delivery.model_copy(update={"failures": failures, "error": str(error), "next_attempt": later})
        )

    async def _give_up(self, delivery: Delivery, reason: str) -> None:
        _count(delivery, "failed")
        if delivery.begun:
            reason = f"Only its first part arrived. {reason}"
        text = f"The run of {_due(delivery)} did not reach {delivery.destination}. {reason}"
        log.error("%s: %s", delivery.digest, text)
        [page] = paginate(
            [[Part(Style.TITLE, f"⚠️ {delivery.digest} was not delivered"), Part(Style.TEXT, text[:1000])]]
        )
        notices = [
            Delivery(
                digest=delivery.digest,
                scheduled_at=delivery.scheduled_at,
                destination=admin,
                about=delivery.destination,
                zone=delivery.zone,
                queued_at=self._clock(),
                next_attempt=self._clock(),
                posts=(page,),
            )
            for admin in (() if delivery.about else self._chats.admins)  # no notices about notices
        ]
        failed = delivery.model_copy(update={"state": State.FAILED, "error": reason, "posts": ()})
        await self._store.save_delivery(failed, notices)


def _count(delivery: Delivery, outcome: str) -> None:
    DELIVERIES.labels(delivery.destination.partition(":")[0], outcome).inc()


def _due(delivery: Delivery) -> str:
    return moment_text(delivery.scheduled_at.astimezone(delivery.zone))
