"""The answers that each user has marked as right, and those that curators published for everyone."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, insert, select, update

from prosa.core.resources import Feedback, Mark
from prosa.core.team import TeamQuestion
from prosa.language.sameness import question_key
from prosa.store.backend import Backend
from prosa.store.columns import now
from prosa.store.conversations import new_id, read_queries
from prosa.store.flags import AskedTurn, find_turn, set_verdict
from prosa.store.tables import flags, marks, team_questions, turns

_OF_USER = select(marks).where(marks.c.user_name == bindparam("user")).order_by(marks.c.marked_at.desc())
_OF_TEAM = select(team_questions).order_by(team_questions.c.published_at.desc())


class Verified:
    """A mark outlives its conversation. A user has one for each question and database."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def marks(self, user: str, *, with_set_aside: bool = False) -> list[Mark]:
        """The latest first."""
        with self._backend.reading() as connection:
            return [mark for mark in _marks(connection, user) if with_set_aside or not mark.set_aside]

    def mark(self, user: str, answer_id: str, question: str | None = None) -> Mark | None:
        """`answer_id` is that of the user's turn, of a result of it, or of a mark that outlived it."""
        with self._backend.writing() as connection:
            turn = find_turn(connection, user, answer_id, locked=True)
            if turn and turn.queries:
                mark = mark_of(turn, question)
                # The question as its user confirmed it needs no conversation around it.
                judged = replace(turn, question=mark.question, earlier=[]) if mark.confirmed else turn
                set_verdict(connection, user, judged, Feedback(right=True))
            elif question and (kept := [mark for mark in _marks(connection, user) if mark.id == answer_id]):
                mark = kept[0].model_copy(
                    update={"question": question, "confirmed": True, "set_aside": False}
                )
            else:
                return None
            replaced = [mark.id, *_alike(mark, _marks(connection, user))]
            connection.execute(delete(marks).where(marks.c.id.in_(replaced)))
            row = mark.model_dump(include=set(marks.c.keys()))
            queries_json = f"[{','.join(query.model_dump_json() for query in mark.queries)}]"
            connection.execute(
                insert(marks).values(row).values(user_name=user, marked_at=now(), queries_json=queries_json)
            )
            # Answers that an earlier mark gave can still take back the one that replaced it.
            if replaced[1:]:
                connection.execute(update(turns).where(turns.c.mark_id.in_(replaced)).values(mark_id=mark.id))
            return mark

    def unmark(self, user: str, mark_or_answer_id: str) -> bool:
        """An answer names its own mark, or the one that it replayed. Any other for that question goes too."""
        with self._backend.writing() as connection:
            turn = find_turn(connection, user, mark_or_answer_id)
            named = (turn.id, turn.mark_id) if turn else (mark_or_answer_id,)
            theirs = _marks(connection, user)
            gone = [id for mark in theirs if mark.id in named for id in _alike(mark, theirs)]
            connection.execute(delete(marks).where(marks.c.id.in_(gone)))
            connection.execute(delete(flags).where(flags.c.turn_id.in_(gone), flags.c.reason == "right"))
            return bool(gone)

    def set_aside(self, user: str, mark_id: str) -> None:
        with self._backend.writing() as connection:
            connection.execute(update(marks).filter_by(id=mark_id, user_name=user).values(set_aside=True))

    def of_team(self) -> list[TeamQuestion]:
        """The latest first."""
        with self._backend.reading() as connection:
            return [TeamQuestion(**row) for row in connection.execute(_OF_TEAM).mappings()]

    def publish(self, curator: str, question: str, database: str, sql: str) -> TeamQuestion:
        """Replaces what the team had for this question and database."""
        published = TeamQuestion(
            id=new_id(),
            question=question,
            database=database,
            sql=sql,
            published_by=curator,
            published_at=now(),
        )
        with self._backend.writing() as connection:
            others = connection.execute(_OF_TEAM.filter_by(database=database)).all()
            replaced = [row.id for row in others if question_key(row.question) == question_key(question)]
            connection.execute(delete(team_questions).where(team_questions.c.id.in_(replaced)))
            connection.execute(
                insert(team_questions), published.model_dump(include=set(team_questions.c.keys()))
            )
        return published

    def withdraw(self, team_question_id: str) -> bool:
        with self._backend.writing() as connection:
            return bool(connection.execute(delete(team_questions).filter_by(id=team_question_id)).rowcount)


def mark_of(turn: AskedTurn, question: str | None) -> Mark:
    """Whether a question stands alone is never guessed: unless it opened a conversation, its user says so."""
    if turn.partial:
        confirmed = question is not None and question_key(question) != question_key(turn.question)
    else:
        confirmed = question is not None or turn.replayed or (turn.finished and not turn.earlier)
    return Mark(
        id=turn.id,
        question=question or turn.question,
        queries=turn.queries,
        follow_up=bool(turn.earlier),
        set_aside=False,
        confirmed=confirmed,
        asked_at=turn.asked_at,
    )


def _marks(connection: Connection, user: str) -> list[Mark]:
    return [_read_mark(row) for row in connection.execute(_OF_USER, {"user": user})]


def _alike(mark: Mark, others: list[Mark]) -> list[str]:
    def subject(one: Mark) -> tuple[str, set[str]]:
        return question_key(one.question), {query.database for query in one.queries}

    return [other.id for other in others if subject(other) == subject(mark)]


def _read_mark(row: Row[*tuple[Any, ...]]) -> Mark:
    return Mark(**row._asdict(), queries=read_queries(row.queries_json))
