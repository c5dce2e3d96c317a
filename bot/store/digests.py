"""Digests and their outbox, as `digests.records.Store` describes them."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, TypeVar
from uuid import uuid4

from sqlalchemy import Executable, Select, delete, func, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.store.database import Database
from bot.store.tables import chat_moves, digests, outbox
from digests.records import Delivery, Digest, State

Record = TypeVar("Record", Digest, Delivery)

_PENDING = outbox.c.state == State.PENDING.value
_NO_NOTICE = outbox.c.about == ""


class DigestStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def digests(self) -> list[Digest]:
        return await self._load(Digest, select(digests))

    async def digest(self, name: str) -> Digest | None:
        return next(iter(await self._load(Digest, select(digests).where(digests.c.name == name))), None)

    async def save_digest(self, digest: Digest, deliveries: Sequence[Delivery] = ()) -> bool:
        row = {"name": digest.name, "due_at": digest.next_run, **_contents(digest)}
        unchanged = update(digests).where(digests.c.name == digest.name, digests.c.version == digest.version)
        write = unchanged.values(row) if digest.version else self._database.insert_new(digests).values(row)
        async with self._database.transaction() as connection:
            saved = await connection.scalar(write.returning(digests.c.name)) is not None
            if saved:
                await self._enqueue(connection, deliveries)
        return saved

    async def remove_digest(self, name: str) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(delete(digests).where(digests.c.name == name))
            await connection.execute(delete(outbox).where(outbox.c.digest == name))

    async def claim_digests(self, now: datetime, until: datetime, limit: int) -> list[Digest]:
        """The version stays, so a run that outlasts its claim still counts if it ends first."""
        due = select(digests.c.name).where(digests.c.due_at <= now).order_by(digests.c.due_at).limit(limit)
        claim = update(digests).where(digests.c.name.in_(_locked(due)))
        return await self._load(Digest, claim.values(due_at=until).returning(digests))

    async def enqueue(self, deliveries: Sequence[Delivery]) -> None:
        async with self._database.transaction() as connection:
            await self._enqueue(connection, deliveries)

    async def claim_deliveries(
        self, now: datetime, until: datetime, limit: int, destinations: Collection[str] | None = None
    ) -> list[Delivery]:
        heads = select(func.min(outbox.c.id)).where(_PENDING).group_by(outbox.c.destination)
        due = select(outbox.c.id).where(outbox.c.id.in_(heads), _PENDING, outbox.c.due_at <= now)
        if destinations is not None:
            due = due.where(outbox.c.destination.in_(destinations))
        due = due.order_by(outbox.c.due_at).limit(limit)
        claim = update(outbox).where(outbox.c.id.in_(_locked(due))).values(due_at=until, version=uuid4().hex)
        return await self._load(Delivery, claim.returning(outbox))

    async def save_delivery(self, delivery: Delivery, notices: Sequence[Delivery] = ()) -> Delivery | None:
        still_ours = update(outbox).filter_by(**_key(delivery), version=delivery.version)
        async with self._database.transaction() as connection:
            version = await connection.scalar(
                still_ours.values(_outbox_row(delivery)).returning(outbox.c.version)
            )
            if version:
                await self._enqueue(connection, notices)
        return delivery.model_copy(update={"version": version}) if version else None

    async def deliveries(self, digest: str, scheduled_at: datetime) -> list[Delivery]:
        run = select(outbox).filter_by(digest=digest, scheduled_at=scheduled_at).where(_NO_NOTICE)
        return await self._load(Delivery, run.order_by(outbox.c.id))

    async def latest_deliveries(self) -> list[Delivery]:
        groups = (outbox.c.digest, outbox.c.destination, outbox.c.state)
        latest = select(func.max(outbox.c.id)).where(_NO_NOTICE).group_by(*groups)
        return await self._load(Delivery, select(outbox).where(outbox.c.id.in_(latest)).order_by(outbox.c.id))

    async def prune_deliveries(self, before: datetime) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(delete(outbox).where(~_PENDING, outbox.c.due_at < before))

    async def chat_move(self, chat: str) -> tuple[str, str] | None:
        query = select(chat_moves).where(or_(chat_moves.c.old == chat, chat_moves.c.new == chat))
        async with self._database.transaction() as connection:
            move = (await connection.execute(query)).first()
        return (move.old, move.new) if move else None

    async def save_chat_move(self, old: str, new: str) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(self._database.insert_new(chat_moves).values(old=old, new=new))

    async def _enqueue(self, connection: AsyncConnection, deliveries: Sequence[Delivery]) -> None:
        if deliveries:
            await connection.execute(self._database.insert_new(outbox), list(map(_outbox_row, deliveries)))

    async def _load(self, kind: type[Record], query: Executable) -> list[Record]:
        async with self._database.transaction() as connection:
            rows = (await connection.execute(query)).all()
        return [
            kind.model_validate_json(row.record).model_copy(update={"version": row.version}) for row in rows
        ]


def _locked(due: Select[Any]) -> Select[Any]:
    """In a CTE, since PostgreSQL may run a plain subquery several times, and so overrun its limit."""
    return select(due.with_for_update(skip_locked=True).cte())


def _contents(record: Digest | Delivery) -> dict[str, Any]:
    return {"version": uuid4().hex, "record": record.model_dump_json(exclude={"version"})}


def _key(delivery: Delivery) -> dict[str, Any]:
    return delivery.model_dump(include={"digest", "scheduled_at", "destination", "about"})


def _outbox_row(delivery: Delivery) -> dict[str, Any]:
    return {
        **_key(delivery),
        "state": delivery.state.value,
        "due_at": delivery.next_attempt,
        **_contents(delivery),
    }
