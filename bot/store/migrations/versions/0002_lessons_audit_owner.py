"""What was taught, the audit log, and the bot that the store belongs to."""

from alembic import op
from sqlalchemy import Column, DateTime, Integer, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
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
