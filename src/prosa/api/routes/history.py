"""The caller's conversations."""

from typing import Annotated

from fastapi import APIRouter, Query

from prosa.api.gate import SignedIn
from prosa.api.problems import RefusalError, documented
from prosa.application import Application
from prosa.core.messages.api import NOT_FOUND
from prosa.core.resources import Conversation, ConversationChange, ConversationSummary


def history_routes(application: Application) -> APIRouter:
    router = APIRouter(tags=["history"], responses=documented(404))
    store = application.store

    @router.get("/v1/conversations")
    def list_conversations(
        caller: SignedIn,
        limit: Annotated[int, Query(ge=1, le=10_000)] = 200,
        offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
        search: Annotated[
            str, Query(max_length=200, description="Words in the title or the questions.")
        ] = "",
    ) -> list[ConversationSummary]:
        """The latest first."""
        return store.conversations.summaries(caller.user, limit, offset, search)

    @router.get("/v1/conversations/{id}")
    def read_conversation(
        id: str,
        caller: SignedIn,
        limit: Annotated[int, Query(ge=1, le=1000)] = 200,
        before: Annotated[int | None, Query(ge=0, lt=2**31)] = None,
    ) -> Conversation:
        """With its last `limit` turns, or the last of its first `before`."""
        if not (conversation := store.conversations.get(caller.user, id, limit, before)):
            raise RefusalError(404, NOT_FOUND)
        return conversation

    @router.patch("/v1/conversations/{id}")
    def change_conversation(id: str, change: ConversationChange, caller: SignedIn) -> ConversationSummary:
        """Rename it, or choose the database of its next questions: null is all of them."""
        if change.database is not None:
            change.database = application.sources.get(change.database).name
        if not (
            summary := store.conversations.change(caller.user, id, **change.model_dump(exclude_unset=True))
        ):
            raise RefusalError(404, NOT_FOUND)
        return summary

    @router.delete("/v1/conversations/{id}", status_code=204)
    def delete_conversation(id: str, caller: SignedIn) -> None:
        """Its results go with it. Its marks and its lines in the audit trail stay."""
        if not store.conversations.delete(caller.user, id):
            raise RefusalError(404, NOT_FOUND)

    return router
