"""The tables as they are now. A change here needs a migration, and `REVISION` to name it.

`user_name` has no foreign key, because the local owner has data and is no user.
"""

from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Index, MetaData, Table

from prosa.store.columns import AnyText, Instant, Serial

REVISION = "0001"

metadata = MetaData()

users = Table(
    "users",
    metadata,
    Column("name", AnyText, primary_key=True),
    Column("role", AnyText),
    Column("created_at", Instant, nullable=False),
)

credentials = Table(
    "credentials",
    metadata,
    Column("digest", AnyText, primary_key=True),
    Column("user_name", AnyText, nullable=False, index=True),
    Column("kind", AnyText, nullable=False),
    Column("expires_at", Instant),
)

signing_keys = Table(
    "signing_keys",
    metadata,
    Column("purpose", AnyText, primary_key=True),
    Column("secret", AnyText, nullable=False),
)

memory = Table(
    "memory",
    metadata,
    Column("user_name", AnyText, primary_key=True),
    Column("field", AnyText, primary_key=True),
    Column("value", AnyText, nullable=False),
)

conversations = Table(
    "conversations",
    metadata,
    Column("id", AnyText, primary_key=True),
    Column("user_name", AnyText, nullable=False),
    Column("title", AnyText, nullable=False),
    Column("updated_at", Instant, nullable=False),
    Index("ix_conversations_recent", "user_name", "updated_at"),
)

turns = Table(
    "turns",
    metadata,
    Column("id", AnyText, primary_key=True),
    Column("conversation_id", AnyText, ForeignKey("conversations.id", ondelete="CASCADE"), nullable=False),
    Column("asked_at", Instant, nullable=False),
    Column("follow_up", Boolean, nullable=False),
    Column("question", AnyText, nullable=False),
    Column("text", AnyText, nullable=False),
    Column("source", AnyText, nullable=False),
    Column("queries_json", AnyText, nullable=False),
    Column("suggestions_json", AnyText, nullable=False),
    Column("reference", AnyText),
    Index("ix_turns_in_order", "conversation_id", "asked_at"),
)

results = Table(
    "results",
    metadata,
    Column("id", AnyText, primary_key=True),
    Column("turn_id", AnyText, ForeignKey("turns.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("position", BigInteger, nullable=False),
    Column("result_json", AnyText, nullable=False),
)

marks = Table(
    "marks",
    metadata,
    Column("id", AnyText, primary_key=True),
    Column("user_name", AnyText, nullable=False, index=True),
    Column("marked_at", Instant, nullable=False),
    Column("question", AnyText, nullable=False),
    Column("queries_json", AnyText, nullable=False),
    Column("follow_up", Boolean, nullable=False),
    Column("set_aside", Boolean, nullable=False),
)

audit = Table(
    "audit",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("at", Instant, nullable=False),
    Column("user_name", AnyText, nullable=False),
    Column("role", AnyText),
    Column("channel", AnyText, nullable=False),
    Column("question", AnyText),
    Column("database", AnyText),
    Column("sql", AnyText),
    Column("row_count", BigInteger),
    Column("outcome", AnyText, nullable=False),
    implicit_returning=False,
)
