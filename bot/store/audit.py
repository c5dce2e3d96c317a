"""The audit log's entries."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import delete, select

from bot.audit import Entry
from bot.store.database import Database
from bot.store.tables import audit


class AuditStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, entries: Sequence[Entry]) -> None:
        """Those already there are passed over, so a write whose outcome is unknown can be repeated."""
        rows = [
            {"id": e.id, "at": e.at, "chat": e.chat, "user_id": e.user, "record": e.model_dump_json()}
            for e in entries
        ]
        async with self._database.transaction() as connection:
            await connection.execute(self._database.insert_new(audit), rows)

    async def latest(self, count: int, user: str | None = None, chat: str | None = None) -> list[Entry]:
        """The oldest first."""
        wanted = {name: value for name, value in (("user_id", user), ("chat", chat)) if value}
        query = select(audit.c.record).filter_by(**wanted).order_by(audit.c.at.desc()).limit(count)
        async with self._database.transaction() as connection:
            records = await connection.scalars(query)
        return [Entry.model_validate_json(record) for record in records][::-1]

    async def prune(self, before: datetime) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(delete(audit).where(audit.c.at < before))
