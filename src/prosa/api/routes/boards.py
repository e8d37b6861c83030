"""Boards: pinning, arranging, sharing and subscribing."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Query, Request

from prosa.api.gate import SignedIn, cancellation_of
from prosa.api.problems import RefusalError, documented
from prosa.application import Application
from prosa.chat.follow_ups import whole_question
from prosa.core.messages.api import NOT_FOUND
from prosa.core.messages.team import NO_ADDRESS, NO_MAIL_SERVER
from prosa.core.resources import MAX_TITLE_CHARS
from prosa.core.team import (
    Board,
    BoardChange,
    BoardSummary,
    Card,
    CardChange,
    Colleagues,
    NewBoard,
    Pin,
    Subscribing,
    Subscription,
)
from prosa.core.text import one_line, shorten
from prosa.store import new_id
from prosa.store.boards import SavedCard
from prosa.team.boards import Viewing, described
from prosa.team.deliveries import next_due, zone_of


def board_routes(application: Application, viewing: Viewing) -> APIRouter:
    router = APIRouter(tags=["boards"], responses=documented(403, 404))
    store, settings = application.store, application.settings

    def card_of(user: str, result_id: str, heading: str | None = None) -> SavedCard:
        result, turn = store.conversations.result(user, result_id), store.flags.turn(user, result_id)
        if not (result and turn):
            raise RefusalError(404, NOT_FOUND)
        asked = turn.question if turn.replayed else whole_question(turn.question, turn.earlier)
        columns = [column.name for column in result.columns]
        return SavedCard(
            new_id(),
            heading or asked,
            asked,
            turn.asked_at,
            result.database,
            result.sql,
            result.chart,
            columns,
        )

    @router.get("/v1/users")
    def list_colleagues(caller: SignedIn) -> Colleagues:
        """Those whom a board can be shared with."""
        return Colleagues(users=[user.name for user in store.users.all() if user.name != caller.user])

    @router.post("/v1/boards", status_code=201)
    def create_board(board: NewBoard, caller: SignedIn) -> BoardSummary:
        return viewing.summary(store.boards.create(caller.user, board.title), caller.user)

    @router.get("/v1/boards")
    def list_boards(caller: SignedIn) -> list[BoardSummary]:
        """Those that the caller owns or was given, the latest first."""
        return viewing.summaries(caller.user)

    @router.post("/v1/answers/{id}/share", status_code=201)
    def share_answer(id: str, caller: SignedIn) -> BoardSummary:
        """A new board with this answer's results, which any user who has its id may open."""
        cards = [card_of(caller.user, result) for result in store.flags.result_ids(caller.user, id)]
        if not cards:
            raise RefusalError(404, NOT_FOUND)
        title = shorten(one_line(cards[0].question), MAX_TITLE_CHARS - 1)
        return viewing.summary(
            store.boards.create(caller.user, title, cards, shared_by_link=True), caller.user
        )

    @router.get("/v1/boards/{id}")
    def open_board(
        id: str,
        caller: SignedIn,
        request: Request,
        run: Annotated[bool, Query(description="False lists the cards without running them.")] = True,
    ) -> Board:
        """Each card runs now, through the caller's role."""
        return viewing.open(id, caller, cancellation_of(request), run=run)

    @router.patch("/v1/boards/{id}")
    def change_board(id: str, change: BoardChange, caller: SignedIn) -> BoardSummary:
        return viewing.summary(store.boards.change(caller.user, id, change), caller.user)

    @router.delete("/v1/boards/{id}", status_code=204)
    def delete_board(id: str, caller: SignedIn) -> None:
        store.boards.delete(caller.user, id)

    @router.post("/v1/boards/{id}/cards", status_code=201)
    def pin(id: str, pinned: Pin, caller: SignedIn) -> Card:
        """Keeps the result's question, query and chart, not its rows."""
        store.boards.pin(caller.user, id, card := card_of(caller.user, pinned.result_id, pinned.question))
        return Card(id=card.id, question=card.question)

    @router.patch("/v1/boards/{id}/cards/{card_id}")
    def change_card(id: str, card_id: str, change: CardChange, caller: SignedIn) -> Card:
        """A viewer whose rows the chart does not fit gets one that does."""
        return Card(id=card_id, question=store.boards.change_card(caller.user, id, card_id, change))

    @router.delete("/v1/boards/{id}/cards/{card_id}", status_code=204)
    def unpin(id: str, card_id: str, caller: SignedIn) -> None:
        store.boards.unpin(caller.user, id, card_id)

    @router.put("/v1/boards/{id}/subscription")
    def subscribe(id: str, wish: Subscribing, caller: SignedIn) -> Subscription:
        """By e-mail, computed as the caller, at 07:00: each day, each Monday or each first of the month."""
        store.boards.get(caller.user, id)
        if not settings.prosa_smtp_url:
            raise RefusalError(422, NO_MAIL_SERVER)
        if not ((user := store.users.get(caller.user)) and user.email):
            raise RefusalError(422, NO_ADDRESS)
        due_at = next_due(wish.frequency, datetime.now(UTC), zone_of(settings))
        return described(
            store.subscriptions.subscribe(caller.user, id, wish.frequency, due_at), settings.prosa_lang
        )

    @router.delete("/v1/boards/{id}/subscription", status_code=204)
    def unsubscribe(id: str, caller: SignedIn) -> None:
        store.subscriptions.unsubscribe(caller.user, id)

    return router
