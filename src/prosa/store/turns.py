"""Writing down one turn: its place in the conversation, and its lines in the audit trail."""

import json
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, insert, select, update

from prosa.core.caller import Caller
from prosa.core.resources import MAX_TITLE_CHARS
from prosa.core.team import Reason
from prosa.core.text import one_line
from prosa.events import Answer, ChatResult, Failure
from prosa.store.audit import new_line
from prosa.store.conversations import OpenConversation, new_id
from prosa.store.tables import conversations, results, turns, users

Ending = Answer | Failure | None
"""None is a turn that was cancelled."""

_TOUCH = (
    update(conversations)
    .where(conversations.c.id == bindparam("conversation"), conversations.c.user_name == bindparam("user"))
    .values(updated_at=bindparam("at"), database=bindparam("chosen"))
)
_ADDED_SINCE = select(users.c.name).where(
    users.c.name == bindparam("user"), users.c.created_at > bindparam("at")
)
_INSERT_CONVERSATION, _INSERT_TURN, _INSERT_RESULT = insert(conversations), insert(turns), insert(results)


def keep_conversation(
    connection: Connection, user: str, conversation: OpenConversation, question: str
) -> bool:
    """False when, during the turn, the conversation was deleted or the user's name went to someone else."""
    at = conversation.asked_at
    if conversation.recent:
        touch = {"conversation": conversation.id, "user": user, "at": at, "chosen": conversation.database}
        return bool(connection.execute(_TOUCH, touch).rowcount)
    if connection.scalar(_ADDED_SINCE, {"user": user, "at": at}):
        return False
    title = one_line(question)
    if len(title) > MAX_TITLE_CHARS:
        title = title[: MAX_TITLE_CHARS - 1] + "…"
    row = {"id": conversation.id, "user_name": user, "title": title, "updated_at": at}
    connection.execute(_INSERT_CONVERSATION, row | {"database": conversation.database})
    return True


def insert_turn(
    connection: Connection,
    conversation: OpenConversation,
    question: str,
    ending: Ending,
    shown: Sequence[ChatResult],
) -> str:
    turn: dict[str, Any] = {
        "id": new_id(),
        "conversation_id": conversation.id,
        "asked_at": conversation.asked_at,
        "follow_up": bool(conversation.recent),
        "question": question,
        "text": "",
        "source": "none",
        "queries_json": _to_json([{"database": result.database, "sql": result.sql} for result in shown]),
        "suggestions_json": "[]",
        "reference": None,
    }
    if isinstance(ending, Answer):
        turn.update(text=ending.text, source=ending.source, suggestions_json=_to_json(ending.suggestions))
        turn.update(id=ending.id, partial=ending.partial, mark_id=ending.mark_id)
    elif ending:
        turn.update(text=ending.message, reference=ending.reference, cause=ending.cause)
    connection.execute(_INSERT_TURN, turn)
    for position, result in enumerate(shown):
        saved = _to_json(result.model_dump(exclude={"rows"}) | {"rows": result.rows})
        connection.execute(
            _INSERT_RESULT,
            {"id": result.id, "turn_id": turn["id"], "position": position, "result_json": saved},
        )
    return str(turn["id"])


# They say how a comparison was made, and doubt nothing.
_REMARKS = {"comparison", "unfinished_period", "no_cause"}


def reason_to_review(ending: Ending) -> Reason | None:
    if not isinstance(ending, Answer):
        return "failed" if ending else None
    if not ending.results:
        return "declined"
    kinds = {warning.kind for result in ending.results for warning in result.warnings}
    return "warned" if ending.partial or kinds - _REMARKS else None


def audit_lines(
    caller: Caller, channel: str, question: str, ending: Ending, shown: Sequence[ChatResult]
) -> list[dict[str, Any]]:
    if isinstance(ending, Answer):
        outcome = "ok" if shown else "no_answer"
    else:
        outcome = "failed" if ending else "cancelled"
    lines = [new_line(caller, channel, outcome, question, r.database, r.sql, len(r.rows)) for r in shown]
    return lines or [new_line(caller, channel, outcome, question)]


def _to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), check_circular=False)
