"""Keeps a store to the one bot that it belongs to."""

from sqlalchemy import select, update

from agent.errors import RowcallError
from bot.store.database import Database
from bot.store.identity import Identity
from bot.store.tables import owner


async def claim(database: Database, identity: Identity, *, serving: bool, take_over: bool) -> None:
    """Only a server brings the record up to date: a command is often run without the tokens."""
    record = identity.model_dump_json()
    async with database.transaction() as connection:
        await connection.execute(database.insert_new(owner).values(id=1, record=record))
        earlier = Identity.model_validate_json(await connection.scalar(select(owner.c.record)) or record)
        if not (take_over or identity.continues(earlier)):
            raise RowcallError(
                f"The store ({database.place}) belongs to another bot, whose settings were {earlier.file}:"
                " give this one its own data_dir or store_url. If it is the same bot, run"
                " `rowcall serve --take-over` once."
            )
        if serving:
            await connection.execute(update(owner).values(record=record))
