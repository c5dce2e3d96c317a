"""The store's tables. A change here needs a new file in migrations/versions."""

from datetime import UTC, datetime

from sqlalchemy import (
    BigInteger,
    Column,
    DateTime,
    Dialect,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)

VERSION_TABLE = "rowcall_version"


class Moment(TypeDecorator[datetime]):
    """Written in UTC, since SQLite drops the zone and compares the text."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


metadata = MetaData()

# A `record` is the whole model as JSON; the columns beside it are what queries need.
digests = Table(
    "rowcall_digests",
    metadata,
    Column("name", Text, primary_key=True),
    Column("due_at", Moment, index=True),  # the next run, or the end of a claim
    Column("version", Text, nullable=False),
    Column("record", Text, nullable=False),
)

outbox = Table(
    "rowcall_outbox",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("digest", Text, nullable=False),
    Column("scheduled_at", Moment, nullable=False),
    Column("destination", Text, nullable=False),
    Column("about", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("due_at", Moment, nullable=False),  # the next attempt, or the end of a claim
    Column("version", Text, nullable=False),
    Column("record", Text, nullable=False),
    UniqueConstraint("digest", "scheduled_at", "destination", "about", name="rowcall_outbox_key"),
    Index("rowcall_outbox_queues", "state", "destination", "id"),
)

chat_moves = Table(
    "rowcall_chat_moves",
    metadata,
    Column("old", Text, primary_key=True),
    Column("new", Text, nullable=False),
)

lessons = Table(
    "rowcall_lessons",
    metadata,
    Column("id", Text, primary_key=True),
    Column("record", Text, nullable=False),
)

audit = Table(
    "rowcall_audit",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", Moment, nullable=False, index=True),
    Column("chat", Text, nullable=False),
    Column("user_id", Text, nullable=False),
    Column("record", Text, nullable=False),
)

owner = Table(
    "rowcall_owner",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),  # always 1
    Column("record", Text, nullable=False),
)

waiting = Table(
    "rowcall_waiting",
    metadata,
    Column("key", Text, primary_key=True),
    Column("due_at", Moment, nullable=False),  # the end of the lease
    Column("record", Text, nullable=False),
)
