"""Reading and deleting conversations. Each method answers only about the given user's own."""

import json
import uuid
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate
from typing import Self

from sqlalchemy import ColumnElement, Connection, Select, bindparam, delete, func, select, update

from prosa.core.resources import Conversation, ConversationSummary, Feedback, Query, Turn
from prosa.events import AnswerSource, Chart, ChatResult
from prosa.language.folding import fold
from prosa.store.backend import Backend
from prosa.store.columns import now
from prosa.store.tables import conversations, flags, marks, results, turns

MAX_PAGE_CHARACTERS = 4_000_000
VERDICTS = ("right", "wrong")
_RECENT_TURNS = 20
_RECENT = (
    select(turns.c.question, turns.c.text, turns.c.source, turns.c.queries_json, conversations.c.database)
    .join(conversations)
    .where(conversations.c.id == bindparam("id"), conversations.c.user_name == bindparam("user"))
    .order_by(turns.c.asked_at.desc())
    .limit(_RECENT_TURNS)
)
_SUMMARY = select(
    conversations.c.id, conversations.c.title, conversations.c.updated_at, conversations.c.database
)


def new_id() -> str:
    """For a conversation, a turn or a result."""
    return uuid.uuid4().hex


@dataclass(frozen=True, slots=True)
class PastTurn:
    question: str
    text: str
    source: AnswerSource
    queries: list[Query]


@dataclass(frozen=True, slots=True)
class OpenConversation:
    """A conversation at the moment a question was asked in it."""

    id: str
    asked_at: datetime
    recent: list[PastTurn]
    """Oldest first. Empty in a new conversation, which is stored with its first turn."""
    database: str | None = None
    """The one that its questions are about. None leaves the choice to each turn."""

    @classmethod
    def new(cls) -> Self:
        return cls(new_id(), now(), [])


class Conversations:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def open(self, user: str, conversation_id: str) -> OpenConversation | None:
        """Begin a turn in this conversation, if it is the user's."""
        with self._backend.reading() as connection:
            rows = connection.execute(_RECENT, {"id": conversation_id, "user": user}).all()
        recent = [
            PastTurn(row.question, row.text, row.source, read_queries(row.queries_json)) for row in rows
        ]
        return OpenConversation(conversation_id, now(), recent[::-1], rows[0].database) if recent else None

    def summaries(
        self, user: str, limit: int = 200, offset: int = 0, search: str = ""
    ) -> list[ConversationSummary]:
        """The latest first."""
        page = _SUMMARY.filter_by(user_name=user).order_by(conversations.c.updated_at.desc())
        with self._backend.reading() as connection:
            if not (terms := fold(search).split()):
                rows = connection.execute(page.limit(limit).offset(offset))
                return [ConversationSummary(**row) for row in rows.mappings()]
            # Matched here, since neither kind of store ignores accents.
            found: dict[str, ConversationSummary] = {}
            for row in connection.execute(page.add_columns(turns.c.question).join(turns)).mappings():
                text = fold(f"{row['title']} {row['question']}")
                if all(term in text for term in terms):
                    found[row["id"]] = ConversationSummary(**row)
        return list(found.values())[offset : offset + limit]

    def get(
        self, user: str, conversation_id: str, limit: int = 200, before: int | None = None
    ) -> Conversation | None:
        """With its last `limit` turns, or the last of its first `before`; fewer, if their rows are large."""
        in_it = turns.c.conversation_id == conversation_id
        with self._backend.reading() as connection:
            summary = connection.execute(_SUMMARY.filter_by(id=conversation_id, user_name=user)).first()
            if not summary:
                return None
            count = connection.execute(select(func.count()).where(in_it)).scalar_one()
            end = count if before is None else min(before, count)
            start = max(end - limit, 0)
            turn_rows = connection.execute(
                select(turns, flags.c.reason, flags.c.comment)
                .outerjoin(flags, (flags.c.turn_id == turns.c.id) & flags.c.reason.in_(VERDICTS))
                .where(in_it)
                .order_by(turns.c.asked_at)
                .slice(start, end)
            ).all()
            left_out = len(turn_rows) - _latest_that_fit(connection, [row.id for row in turn_rows])
            start, turn_rows = start + left_out, turn_rows[left_out:]
            in_use = set(connection.scalars(select(marks.c.id).filter_by(user_name=user, set_aside=False)))
            shown = defaultdict(list)
            of_these = results.c.turn_id.in_([row.id for row in turn_rows])
            for row in connection.execute(select(results).where(of_these).order_by(results.c.position)):
                shown[row.turn_id].append(_read_result(row.result_json))
        return Conversation(
            **summary._asdict(),
            earlier=start,
            turns=[
                Turn(
                    **row._asdict()
                    | {"mark_id": next((id for id in (row.id, row.mark_id) if id in in_use), None)},
                    feedback=row.reason and Feedback(right=row.reason == "right", comment=row.comment),
                    results=shown[row.id],
                    suggestions=json.loads(row.suggestions_json),
                    verified=row.id in in_use,
                )
                for row in turn_rows
            ],
        )

    def result(self, user: str, result_id: str) -> ChatResult | None:
        with self._backend.reading() as connection:
            saved = connection.scalar(_of_result(results.c.result_json, user, result_id))
        return _read_result(saved) if saved else None

    def question_of(self, user: str, result_id: str) -> str:
        """Empty while its turn is under way."""
        with self._backend.reading() as connection:
            return connection.scalar(_of_result(turns.c.question, user, result_id)) or ""

    def keep_chart(self, user: str, result_id: str, chart: Chart) -> None:
        with self._backend.writing() as connection:
            if saved := connection.scalar(_of_result(results.c.result_json, user, result_id)):
                changed = json.dumps(json.loads(saved) | {"chart": chart.model_dump()}, ensure_ascii=False)
                connection.execute(update(results).filter_by(id=result_id).values(result_json=changed))

    def change(self, user: str, conversation_id: str, **fields: str | None) -> ConversationSummary | None:
        """Its `title`, its `database`, or both."""
        theirs = {"id": conversation_id, "user_name": user}
        with self._backend.writing() as connection:
            if fields:
                connection.execute(update(conversations).filter_by(**theirs).values(fields))
            row = connection.execute(_SUMMARY.filter_by(**theirs)).mappings().first()
        return ConversationSummary(**row) if row else None

    def delete(self, user: str, conversation_id: str) -> bool:
        with self._backend.writing() as connection:
            deleted = connection.execute(delete(conversations).filter_by(id=conversation_id, user_name=user))
            return bool(deleted.rowcount)


def _latest_that_fit(connection: Connection, turn_ids: list[str]) -> int:
    """How many, and at least one."""
    measured = select(results.c.turn_id, func.sum(func.length(results.c.result_json)))
    rows = connection.execute(measured.where(results.c.turn_id.in_(turn_ids)).group_by(results.c.turn_id))
    sizes = {row[0]: row[1] for row in rows}
    totals = accumulate(sizes.get(turn_id, 0) for turn_id in reversed(turn_ids))
    return sum(place == 0 or total <= MAX_PAGE_CHARACTERS for place, total in enumerate(totals))


def read_queries(queries_json: str) -> list[Query]:
    return [Query(**query) for query in json.loads(queries_json)]


def _of_result(column: ColumnElement[str], user: str, result_id: str) -> Select[str]:
    theirs = select(column).select_from(results.join(turns).join(conversations))
    return theirs.where(results.c.id == result_id, conversations.c.user_name == user)


def _read_result(result_json: str) -> ChatResult:
    return ChatResult(**json.loads(result_json))
