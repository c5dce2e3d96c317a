"""Opens the store and brings its tables up to date."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Insert, Table, event, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from agent.errors import RowcallError, UnavailableError
from bot.store.address import FILE_NAME, WRONG_URL, postgres_url

MIGRATION_LOCK = 0x726F7763616C6C  # any number that no other program uses


class Database:
    def __init__(self, engine: AsyncEngine, place: str) -> None:
        self._engine = engine
        self.place = place

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[AsyncConnection]:
        try:
            async with self._engine.begin() as connection:
                yield connection
        except SQLAlchemyError as error:
            # The driver's first line only: the rest quotes the statement and its values.
            cause = str(error.orig if isinstance(error, DBAPIError) else error).partition("\n")[0]
            raise UnavailableError(f"Can't use the store ({cause}): check {self.place}.") from None

    def insert_new(self, table: Table) -> Insert:
        """Passes over a row whose key is taken."""
        if self._engine.dialect.name == "sqlite":
            return sqlite.insert(table).on_conflict_do_nothing()
        return postgresql.insert(table).on_conflict_do_nothing()


@asynccontextmanager
async def open_database(url: str | None, data_dir: Path) -> AsyncIterator[Database]:
    """PostgreSQL by its URL, or else a SQLite file in the folder."""
    engine = _postgres(url) if url else _sqlite(data_dir / FILE_NAME)
    database = Database(engine, "`store_url`" if url else str(data_dir / FILE_NAME))
    try:
        async with database.transaction() as connection:
            await connection.run_sync(_migrate)
        yield database
    finally:
        await engine.dispose()


def _postgres(url: str) -> AsyncEngine:
    try:
        address = make_url(postgres_url(url)).set(drivername="postgresql+psycopg")
    except (ArgumentError, ValueError):
        raise RowcallError(WRONG_URL) from None
    patience = {"connect_timeout": 5, "tcp_user_timeout": 20_000, "keepalives_idle": 20}
    return create_async_engine(
        address, connect_args=patience, pool_size=5, max_overflow=0, pool_pre_ping=True
    )


def _sqlite(file: Path) -> AsyncEngine:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(mode=0o600)  # the outbox holds figures until they are sent
    except OSError as error:
        raise RowcallError(f"Can't write {file}: {error.strerror}. Set data_dir to another folder.") from None
    address = URL.create("sqlite+aiosqlite", database=str(file))
    engine = create_async_engine(
        address, connect_args={"timeout": 20, "isolation_level": None}, pool_size=1, max_overflow=0
    )

    @event.listens_for(engine.sync_engine, "connect")
    def use_a_log(connection: Any, _: Any) -> None:
        connection.cursor().execute("PRAGMA journal_mode = WAL")

    @event.listens_for(engine.sync_engine, "begin")
    def wait_for_other_writers(connection: Connection) -> None:
        """A transaction that reads first would instead fail when it comes to write."""
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    return engine


def _migrate(connection: Connection) -> None:
    if connection.dialect.name == "postgresql":  # replicas start together
        connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "bot.store:migrations")
    try:
        command.upgrade(config, "head")
    except CommandError:
        raise RowcallError("The store was last used by a newer rowcall: upgrade this one.") from None
