"""Curators, reviews, the team's verified questions, boards, subscriptions and confirmed readings."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, DateTime, ForeignKey, Text, false

revision = "0002"
down_revision = "0001"

INSTANT = DateTime(timezone=True)


def upgrade() -> None:
    _add_columns()
    _create_corrections()
    _create_boards()
    op.create_table(
        "readings",
        Column("user_name", Text, primary_key=True),
        Column("question_digest", Text, primary_key=True),
        Column("reading", Text, nullable=False),
    )


def _add_columns() -> None:
    op.add_column("users", Column("curator", Boolean, nullable=False, server_default=false()))
    op.add_column("users", Column("email", Text))
    op.add_column("conversations", Column("database", Text))
    op.add_column("turns", Column("partial", Boolean, nullable=False, server_default=false()))
    op.add_column("turns", Column("mark_id", Text))
    op.add_column("turns", Column("cause", Text))
    op.add_column("marks", Column("asked_at", INSTANT))
    op.execute(
        "UPDATE marks SET asked_at = "
        "coalesce((SELECT asked_at FROM turns WHERE turns.id = marks.id), marked_at)"
    )
    op.add_column("marks", Column("confirmed", Boolean, nullable=False, server_default=false()))
    # Until now, only its last sentence told that an answer was half of one.
    op.execute(
        "UPDATE turns SET partial = true WHERE text LIKE '%Não consegui responder a uma parte da pergunta.%' "
        "OR text LIKE '%I could not answer one part of the question.%'"
    )
    op.execute(
        "UPDATE marks SET confirmed = true WHERE NOT follow_up "
        "AND id NOT IN (SELECT id FROM turns WHERE partial)"
    )
    op.create_index("ix_audit_at", "audit", ["at"])


def _create_corrections() -> None:
    op.create_table(
        "flags",
        Column("turn_id", Text, primary_key=True),
        Column("reason", Text, primary_key=True),
        Column("user_name", Text, nullable=False, index=True),
        Column("at", INSTANT, nullable=False, index=True),
        Column("question", Text, nullable=False),
        Column("earlier_json", Text, nullable=False),
        Column("database", Text),
        Column("queries_json", Text, nullable=False),
        Column("comment", Text),
        Column("closed", Boolean, nullable=False),
    )
    op.create_table(
        "team_questions",
        Column("id", Text, primary_key=True),
        Column("question", Text, nullable=False),
        Column("database", Text, nullable=False),
        Column("sql", Text, nullable=False),
        Column("published_by", Text, nullable=False),
        Column("published_at", INSTANT, nullable=False),
    )


def _create_boards() -> None:
    op.create_table(
        "boards",
        Column("id", Text, primary_key=True),
        Column("user_name", Text, nullable=False, index=True),
        Column("title", Text, nullable=False),
        Column("shared_by_link", Boolean, nullable=False),
        Column("created_at", INSTANT, nullable=False),
    )
    op.create_table(
        "shares",
        Column("board_id", Text, ForeignKey("boards.id", ondelete="CASCADE"), primary_key=True),
        Column("user_name", Text, primary_key=True, index=True),
    )
    op.create_table(
        "cards",
        Column("id", Text, primary_key=True),
        Column("board_id", Text, ForeignKey("boards.id", ondelete="CASCADE"), nullable=False, index=True),
        Column("position", BigInteger, nullable=False),
        Column("question", Text, nullable=False),
        Column("asked", Text, nullable=False),
        Column("asked_at", INSTANT, nullable=False),
        Column("database", Text, nullable=False),
        Column("sql", Text, nullable=False),
        Column("chart_json", Text, nullable=False),
    )
    op.create_table(
        "subscriptions",
        Column("board_id", Text, ForeignKey("boards.id", ondelete="CASCADE"), primary_key=True),
        Column("user_name", Text, primary_key=True),
        Column("frequency", Text, nullable=False),
        Column("due_at", INSTANT, nullable=False, index=True),
        Column("sent_at", INSTANT),
        Column("failure", Text),
    )
