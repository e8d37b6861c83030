"""The tables as they are now. A change here needs a migration, and `REVISION` to name it.

`user_name` has no foreign key, because the local owner has data and is no user.
"""

from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Index, MetaData, Table, false

from prosa.store.columns import AnyText, Instant, Serial

REVISION = "0002"

metadata = MetaData()

users = Table(
    "users",
    metadata,
    Column("name", AnyText, primary_key=True),
    Column("role", AnyText),
    Column("created_at", Instant, nullable=False),
    Column("curator", Boolean, nullable=False, server_default=false()),
    Column("email", AnyText),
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
    Column("database", AnyText),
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
    Column("partial", Boolean, nullable=False, server_default=false()),
    Column("mark_id", AnyText),
    Column("cause", AnyText),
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
    Column("asked_at", Instant),
    Column("confirmed", Boolean, nullable=False, server_default=false()),
)

audit = Table(
    "audit",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("at", Instant, nullable=False, index=True),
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

readings = Table(
    "readings",
    metadata,
    Column("user_name", AnyText, primary_key=True),
    Column("question_digest", AnyText, primary_key=True),
    Column("reading", AnyText, nullable=False),
)

flags = Table(
    "flags",
    metadata,
    Column("turn_id", AnyText, primary_key=True),
    Column("reason", AnyText, primary_key=True),
    Column("user_name", AnyText, nullable=False, index=True),
    Column("at", Instant, nullable=False, index=True),
    Column("question", AnyText, nullable=False),
    Column("earlier_json", AnyText, nullable=False),
    Column("database", AnyText),
    Column("queries_json", AnyText, nullable=False),
    Column("comment", AnyText),
    Column("closed", Boolean, nullable=False),
)

team_questions = Table(
    "team_questions",
    metadata,
    Column("id", AnyText, primary_key=True),
    Column("question", AnyText, nullable=False),
    Column("database", AnyText, nullable=False),
    Column("sql", AnyText, nullable=False),
    Column("published_by", AnyText, nullable=False),
    Column("published_at", Instant, nullable=False),
)

boards = Table(
    "boards",
    metadata,
    Column("id", AnyText, primary_key=True),
    Column("user_name", AnyText, nullable=False, index=True),
    Column("title", AnyText, nullable=False),
    Column("shared_by_link", Boolean, nullable=False),
    Column("created_at", Instant, nullable=False),
)

shares = Table(
    "shares",
    metadata,
    Column("board_id", AnyText, ForeignKey("boards.id", ondelete="CASCADE"), primary_key=True),
    Column("user_name", AnyText, primary_key=True, index=True),
)

cards = Table(
    "cards",
    metadata,
    Column("id", AnyText, primary_key=True),
    Column("board_id", AnyText, ForeignKey("boards.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("position", BigInteger, nullable=False),
    Column("question", AnyText, nullable=False),
    Column("asked", AnyText, nullable=False),
    Column("asked_at", Instant, nullable=False),
    Column("database", AnyText, nullable=False),
    Column("sql", AnyText, nullable=False),
    Column("chart_json", AnyText, nullable=False),
)

subscriptions = Table(
    "subscriptions",
    metadata,
    Column("board_id", AnyText, ForeignKey("boards.id", ondelete="CASCADE"), primary_key=True),
    Column("user_name", AnyText, primary_key=True),
    Column("frequency", AnyText, nullable=False),
    Column("due_at", Instant, nullable=False, index=True),
    Column("sent_at", Instant),
    Column("failure", AnyText),
)
