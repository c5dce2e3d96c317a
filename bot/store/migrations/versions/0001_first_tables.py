"""The first tables."""

from alembic import op
from sqlalchemy import BigInteger, Column, DateTime, Integer, Text, UniqueConstraint

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "rowcall_digests",
        Column("name", Text, primary_key=True),
        Column("due_at", DateTime(timezone=True), index=True),
        Column("version", Text, nullable=False),
        Column("record", Text, nullable=False),
    )
    op.create_table(
        "rowcall_outbox",
        Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        Column("digest", Text, nullable=False),
        Column("scheduled_at", DateTime(timezone=True), nullable=False),
        Column("destination", Text, nullable=False),
        Column("about", Text, nullable=False),
        Column("state", Text, nullable=False),
        Column("due_at", DateTime(timezone=True), nullable=False),
        Column("version", Text, nullable=False),
        Column("record", Text, nullable=False),
        UniqueConstraint("digest", "scheduled_at", "destination", "about", name="rowcall_outbox_key"),
    )
    op.create_index("rowcall_outbox_queues", "rowcall_outbox", ["state", "destination", "id"])
    op.create_table(
        "rowcall_chat_moves", Column("old", Text, primary_key=True), Column("new", Text, nullable=False)
    )
    op.create_table(
        "rowcall_lessons", Column("id", Text, primary_key=True), Column("record", Text, nullable=False)
    )
    op.create_table(
        "rowcall_audit",
        Column("id", Text, primary_key=True),
        Column("at", DateTime(timezone=True), nullable=False, index=True),
        Column("chat", Text, nullable=False),
        Column("user_id", Text, nullable=False),
        Column("record", Text, nullable=False),
    )
    op.create_table(
        "rowcall_owner",
        Column("id", Integer, primary_key=True, autoincrement=False),
        Column("record", Text, nullable=False),
    )
    op.create_table(
        "rowcall_waiting",
        Column("key", Text, primary_key=True),
        Column("due_at", DateTime(timezone=True), nullable=False),
        Column("record", Text, nullable=False),
    )
