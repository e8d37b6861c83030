"""What curators review: askers' verdicts, and the turns that went badly. A flag outlives its conversation."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, tuple_, update

from prosa.core.resources import Feedback, Query
from prosa.core.team import Reason
from prosa.store.backend import Backend
from prosa.store.columns import now
from prosa.store.conversations import VERDICTS, read_queries
from prosa.store.tables import conversations, flags, marks, results, turns

_EARLIER_QUESTIONS = 3
_LATEST_FLAGS = 10_000
_CLOSED_AT_ONCE = 200


@dataclass(frozen=True, slots=True)
class Flag:
    turn_id: str
    reason: Reason
    at: datetime
    question: str
    earlier: list[str]
    database: str | None
    queries: list[Query]
    comment: str | None


@dataclass(frozen=True, slots=True)
class AskedTurn:
    id: str
    question: str
    earlier: list[str]
    """The questions just before it, oldest first."""
    asked_at: datetime
    database: str | None
    queries: list[Query]
    partial: bool
    finished: bool
    """False when it failed or was stopped."""
    replayed: bool
    mark_id: str | None


class Flags:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def turn(self, user: str, turn_or_result_id: str) -> AskedTurn | None:
        with self._backend.reading() as connection:
            return find_turn(connection, user, turn_or_result_id)

    def result_ids(self, user: str, turn_or_result_id: str) -> list[str]:
        """Of the whole answer, in order."""
        with self._backend.reading() as connection:
            if not (turn := find_turn(connection, user, turn_or_result_id)):
                return []
            return list(
                connection.scalars(
                    select(results.c.id).filter_by(turn_id=turn.id).order_by(results.c.position)
                )
            )

    def judge(self, user: str, answer_id: str, feedback: Feedback) -> bool:
        """An answer that is wrong is no longer replayed for its user."""
        with self._backend.writing() as connection:
            if not (turn := find_turn(connection, user, answer_id, locked=True)):
                return False
            set_verdict(connection, user, turn, feedback)
            if not feedback.right:
                its_marks = marks.c.id.in_([turn.id, turn.mark_id])
                connection.execute(delete(marks).where(marks.c.user_name == user, its_marks))
            return True

    def take_back(self, user: str, answer_id: str) -> bool:
        """Whether there was such an answer, or a verdict left from one."""
        with self._backend.writing() as connection:
            turn = find_turn(connection, user, answer_id)
            verdict = delete(flags).filter_by(user_name=user, turn_id=turn.id if turn else answer_id)
            return bool(connection.execute(verdict.where(flags.c.reason.in_(VERDICTS))).rowcount or turn)

    def still_open(self) -> list[Flag]:
        """The latest first."""
        latest = select(flags).filter_by(closed=False).order_by(flags.c.at.desc()).limit(_LATEST_FLAGS)
        with self._backend.reading() as connection:
            return [_read_flag(row) for row in connection.execute(latest)]

    def close(self, dealt_with: Collection[Flag]) -> None:
        keys = [(flag.turn_id, flag.reason) for flag in dealt_with]
        with self._backend.writing() as connection:
            for start in range(0, len(keys), _CLOSED_AT_ONCE):
                some = tuple_(flags.c.turn_id, flags.c.reason).in_(keys[start : start + _CLOSED_AT_ONCE])
                connection.execute(update(flags).where(some).values(closed=True))


def find_turn(
    connection: Connection, user: str, turn_or_result_id: str, *, locked: bool = False
) -> AskedTurn | None:
    turn_id = connection.scalar(select(results.c.turn_id).filter_by(id=turn_or_result_id))
    theirs = (
        select(turns, conversations.c.database)
        .join(conversations)
        .where(turns.c.id == (turn_id or turn_or_result_id), conversations.c.user_name == user)
    )
    if not (row := connection.execute(theirs.with_for_update(of=turns) if locked else theirs).first()):
        return None
    earlier = connection.scalars(
        select(turns.c.question)
        .where(turns.c.conversation_id == row.conversation_id, turns.c.asked_at < row.asked_at)
        .order_by(turns.c.asked_at.desc())
        .limit(_EARLIER_QUESTIONS)
    ).all()
    return AskedTurn(
        id=row.id,
        question=row.question,
        earlier=list(reversed(earlier)),
        asked_at=row.asked_at,
        database=row.database,
        queries=read_queries(row.queries_json),
        partial=row.partial,
        finished=row.source != "none",
        replayed=row.source == "verified",
        mark_id=row.mark_id,
    )


def set_verdict(connection: Connection, user: str, turn: AskedTurn, feedback: Feedback) -> None:
    connection.execute(delete(flags).where(flags.c.turn_id == turn.id, flags.c.reason.in_(VERDICTS)))
    raise_flag(connection, user, turn, "right" if feedback.right else "wrong", feedback.comment or None)


def raise_flag(
    connection: Connection, user: str, turn: AskedTurn, reason: Reason, comment: str | None = None
) -> None:
    flag = {
        "turn_id": turn.id,
        "reason": reason,
        "user_name": user,
        "at": now(),
        "question": turn.question,
        "earlier_json": json.dumps(turn.earlier),
        "database": turn.queries[-1].database if turn.queries else turn.database,
        "queries_json": json.dumps([query.model_dump() for query in turn.queries]),
        "comment": comment,
        "closed": False,
    }
    connection.execute(insert(flags), flag)


def _read_flag(row: Row[*tuple[Any, ...]]) -> Flag:
    earlier, queries = json.loads(row.earlier_json), read_queries(row.queries_json)
    return Flag(row.turn_id, row.reason, row.at, row.question, earlier, row.database, queries, row.comment)
