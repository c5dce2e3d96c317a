"""Keeps a store to the one bot that it belongs to."""

from typing import Literal

from sqlalchemy import select, update

from agent.errors import RowcallError
from bot.store.database import Database
from bot.store.identity import Identity
from bot.store.tables import owner

Use = Literal["look", "write", "serve", "take over"]


async def claim(database: Database, identity: Identity, use: Use) -> None:
    """Only a server brings the record up to date: a command is often run without the tokens."""
    record = identity.model_dump_json()
    async with database.transaction() as connection:
        if use != "look":
            await connection.execute(database.insert_new(owner).values(id=1, record=record))
        earlier = Identity.model_validate_json(await connection.scalar(select(owner.c.record)) or record)
        if use != "take over" and not identity.continues(earlier):
            raise RowcallError(
                f"The store ({database.place}) belongs to another bot, whose settings were {earlier.file}:"
                " give this one its own data_dir or store_url. If it is the same bot, run"
                " `rowcall serve --take-over` once."
            )
        if use in ("serve", "take over"):
            await connection.execute(update(owner).values(record=record))
