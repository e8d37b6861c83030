"""The first tables."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, DateTime, ForeignKey, Integer, Text

revision = "0001"
down_revision = None

INSTANT = DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "users",
        Column("name", Text, primary_key=True),
        Column("role", Text),
        Column("created_at", INSTANT, nullable=False),
    )
    op.create_table(
        "credentials",
        Column("digest", Text, primary_key=True),
        Column("user_name", Text, nullable=False, index=True),
        Column("kind", Text, nullable=False),
        Column("expires_at", INSTANT),
    )
    op.create_table(
        "signing_keys", Column("purpose", Text, primary_key=True), Column("secret", Text, nullable=False)
    )
    op.create_table(
        "memory",
        Column("user_name", Text, primary_key=True),
        Column("field", Text, primary_key=True),
        Column("value", Text, nullable=False),
    )
    op.create_table(
        "conversations",
        Column("id", Text, primary_key=True),
        Column("user_name", Text, nullable=False),
        Column("title", Text, nullable=False),
        Column("updated_at", INSTANT, nullable=False),
    )
    op.create_index("ix_conversations_recent", "conversations", ["user_name", "updated_at"])
    op.create_table(
        "turns",
        Column("id", Text, primary_key=True),
        Column("conversation_id", Text, ForeignKey("conversations.id", ondelete="CASCADE"), nullable=False),
        Column("asked_at", INSTANT, nullable=False),
        Column("follow_up", Boolean, nullable=False),
        Column("question", Text, nullable=False),
        Column("text", Text, nullable=False),
        Column("source", Text, nullable=False),
        Column("queries_json", Text, nullable=False),
        Column("suggestions_json", Text, nullable=False),
        Column("reference", Text),
    )
    op.create_index("ix_turns_in_order", "turns", ["conversation_id", "asked_at"])
    op.create_table(
        "results",
        Column("id", Text, primary_key=True),
        Column("turn_id", Text, ForeignKey("turns.id", ondelete="CASCADE"), nullable=False, index=True),
        Column("position", BigInteger, nullable=False),
        Column("result_json", Text, nullable=False),
    )
    op.create_table(
        "marks",
        Column("id", Text, primary_key=True),
        Column("user_name", Text, nullable=False, index=True),
        Column("marked_at", INSTANT, nullable=False),
        Column("question", Text, nullable=False),
        Column("queries_json", Text, nullable=False),
        Column("follow_up", Boolean, nullable=False),
        Column("set_aside", Boolean, nullable=False),
    )
    op.create_table(
        "audit",
        Column("id", BigInteger().with_variant(Integer(), "sqlite"), primary_key=True),
        Column("at", INSTANT, nullable=False),
        Column("user_name", Text, nullable=False),
        Column("role", Text),
        Column("channel", Text, nullable=False),
        Column("question", Text),
        Column("database", Text),
        Column("sql", Text),
        Column("row_count", BigInteger),
        Column("outcome", Text, nullable=False),
    )
