"""The answers that each user has marked as right. A mark outlives its conversation."""

from typing import Any

from sqlalchemy import Row, bindparam, delete, insert, select, update

from prosa.core.resources import Mark
from prosa.store.backend import Backend
from prosa.store.columns import now
from prosa.store.conversations import read_queries
from prosa.store.tables import conversations, marks, results, turns

_OF_USER = select(marks).where(marks.c.user_name == bindparam("user")).order_by(marks.c.marked_at.desc())


class Verified:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def marks(self, user: str, *, with_set_aside: bool = False) -> list[Mark]:
        """The latest first."""
        with self._backend.reading() as connection:
            rows = connection.execute(_OF_USER, {"user": user}).all()
        return [_read_mark(row) for row in rows if with_set_aside or not row.set_aside]

    def mark(self, user: str, result_id: str) -> Mark | None:
        """Mark the whole answer that this result is part of, if it is the user's."""
        with self._backend.writing() as connection:
            turn = connection.execute(
                select(turns.c.id, turns.c.question, turns.c.queries_json, turns.c.follow_up)
                .join(results)
                .join(conversations)
                .where(results.c.id == result_id, conversations.c.user_name == user)
                .with_for_update(of=turns)
            ).first()
            if not turn:
                return None
            connection.execute(delete(marks).filter_by(id=turn.id))
            mark = insert(marks).values(**turn._asdict(), user_name=user, marked_at=now(), set_aside=False)
            return _read_mark(connection.execute(mark.returning(marks)).one())

    def unmark(self, user: str, mark_or_result_id: str) -> bool:
        turn_of_result = select(results.c.turn_id).filter_by(id=mark_or_result_id)
        named = (marks.c.id == mark_or_result_id) | marks.c.id.in_(turn_of_result)
        with self._backend.writing() as connection:
            return bool(connection.execute(delete(marks).where(marks.c.user_name == user, named)).rowcount)

    def set_aside(self, user: str, mark_id: str) -> None:
        with self._backend.writing() as connection:
            connection.execute(update(marks).filter_by(id=mark_id, user_name=user).values(set_aside=True))


def _read_mark(row: Row[*tuple[Any, ...]]) -> Mark:
    return Mark(**row._asdict(), queries=read_queries(row.queries_json))
