"""Who is waiting for a reply."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import bindparam, delete, select, update

from adapters.waiter import Waiter
from bot.store.database import Database
from bot.store.tables import waiting


class WaitingStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def replace(self, keys: Collection[str], waiters: Sequence[Waiter], until: datetime) -> None:
        rows = [{"key": w.key, "due_at": until, "record": w.model_dump_json()} for w in waiters]
        async with self._database.transaction() as connection:
            gone = delete(waiting).where(waiting.c.key == bindparam("gone"))
            await connection.execute(gone, [{"gone": key} for key in sorted(keys)])
            if rows:
                await connection.execute(self._database.insert_new(waiting), rows)

    async def claim(self, now: datetime, until: datetime) -> Waiter | None:
        """One whose lease has run out. Of replicas that try together, one gets it."""
        lapsed = waiting.c.due_at < now
        oldest = select(waiting.c.key).where(lapsed).order_by(waiting.c.due_at).limit(1).scalar_subquery()
        claiming = update(waiting).where(waiting.c.key == oldest, lapsed).values(due_at=until)
        async with self._database.transaction() as connection:
            record = await connection.scalar(claiming.returning(waiting.c.record))
        return Waiter.model_validate_json(record) if record else None
