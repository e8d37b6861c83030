"""Who asked what, the SQL that ran, how many rows it gave and how it ended."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import insert, select, true

from prosa.core.caller import Caller
from prosa.store.backend import Backend
from prosa.store.columns import now
from prosa.store.tables import audit

INSERT_LINE = insert(audit)
_PAGE_LINES = 1000
# Above any SQL that the guard lets run: only text that was refused for its size is ever cut.
_MAX_TEXT_CHARS = 200_000


@dataclass(frozen=True, slots=True)
class AuditLine:
    id: int
    at: datetime
    user: str
    role: str | None
    channel: str
    question: str | None
    database: str | None
    sql: str | None
    row_count: int | None
    outcome: str


class Audit:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def record(
        self,
        caller: Caller,
        *,
        channel: str,
        question: str | None = None,
        database: str | None = None,
        sql: str | None = None,
        row_count: int | None = None,
        outcome: str,
    ) -> None:
        line = new_line(caller, channel, outcome, question, database, sql, row_count)
        self._backend.write_once(INSERT_LINE, line)

    def lines(
        self,
        *,
        user: str | None = None,
        since: datetime | None = None,
        outcome: str | None = None,
        last: int | None = None,
    ) -> Iterator[AuditLine]:
        """Oldest first, read a page at a time."""
        wanted = (audit.c.user_name == user if user else true()) & (audit.c.at >= since if since else true())
        wanted &= audit.c.outcome == outcome if outcome else true()
        after = 0
        if last is not None:
            newest_left_out = (
                select(audit.c.id).where(wanted).order_by(audit.c.id.desc()).offset(last).limit(1)
            )
            with self._backend.reading() as connection:
                after = connection.scalar(newest_left_out) or 0
        while True:
            page = select(audit).where(wanted, audit.c.id > after).order_by(audit.c.id).limit(_PAGE_LINES)
            with self._backend.reading() as connection:
                lines = [AuditLine(*row) for row in connection.execute(page)]
            yield from lines
            if len(lines) < _PAGE_LINES:
                return
            after = lines[-1].id


def new_line(
    caller: Caller,
    channel: str,
    outcome: str,
    question: str | None = None,
    database: str | None = None,
    sql: str | None = None,
    row_count: int | None = None,
) -> dict[str, Any]:
    return {
        "at": now(),
        "user_name": caller.user,
        "role": caller.role,
        "channel": channel,
        "question": question and question[:_MAX_TEXT_CHARS],
        "database": database and database[:_MAX_TEXT_CHARS],
        "sql": sql and sql[:_MAX_TEXT_CHARS],
        "row_count": row_count,
        "outcome": outcome,
    }
