"""Boards, their cards, and who may open them. A card keeps a query, never its rows."""

import json
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from prosa.core.caller import OWNER
from prosa.core.team import MAX_CARDS, BoardChange, CardChange
from prosa.events import Chart
from prosa.store.backend import Backend
from prosa.store.columns import now
from prosa.store.conversations import new_id
from prosa.store.tables import boards, cards, shares, subscriptions, users


class NoSuchBoardError(LookupError):
    """Or no such card on it, or the user may not open it."""


class NotTheOwnerError(Exception):
    """The user may open the board, but not change it."""


class BoardFullError(Exception):
    """It has `MAX_CARDS` already."""


class UnknownUsersError(ValueError):
    """Its arguments are the names."""


@dataclass(frozen=True, slots=True)
class SavedBoard:
    id: str
    title: str
    owner: str
    shared_by_link: bool
    shared_with: list[str]


@dataclass(frozen=True, slots=True)
class SavedCard:
    id: str
    question: str
    """Its heading, which the owner may reword."""
    asked: str
    """The question that its SQL was written for."""
    asked_at: datetime
    database: str
    sql: str
    chart: Chart
    columns: list[str]
    """Those that the chart's positions refer to."""


class Boards:
    """Each method raises one of the errors above, and then changes nothing."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def create(
        self, user: str, title: str, first_cards: Sequence[SavedCard] = (), *, shared_by_link: bool = False
    ) -> SavedBoard:
        board = SavedBoard(new_id(), title, user, shared_by_link, [])
        row = {"id": board.id, "user_name": user, "title": title, "shared_by_link": shared_by_link}
        with self._backend.writing() as connection:
            connection.execute(insert(boards), row | {"created_at": now()})
            for card in first_cards:
                _add_card(connection, board.id, card)
        return board

    def listed_for(self, user: str) -> list[SavedBoard]:
        """The latest first. One shared by link is listed for those who subscribe to it."""
        subscribed = boards.c.id.in_(select(subscriptions.c.board_id).filter_by(user_name=user))
        with self._backend.reading() as connection:
            return _read_boards(connection, _given_to(user) | (boards.c.shared_by_link & subscribed))

    def get(self, user: str, board_id: str) -> tuple[SavedBoard, list[SavedCard]]:
        with self._backend.reading() as connection:
            board = open_board(connection, user, board_id)
            rows = connection.execute(select(cards).filter_by(board_id=board_id).order_by(cards.c.position))
            return board, [
                SavedCard(
                    r.id, r.question, r.asked, r.asked_at, r.database, r.sql, *_read_chart(r.chart_json)
                )
                for r in rows
            ]

    def change(self, user: str, board_id: str, change: BoardChange) -> SavedBoard:
        with self._changing(user, board_id) as connection:
            if fields := change.model_dump(include={"title", "shared_by_link"}, exclude_none=True):
                connection.execute(update(boards).filter_by(id=board_id).values(fields))
            if change.shared_with is not None:
                _share(
                    connection,
                    board_id,
                    {unicodedata.normalize("NFC", n) for n in change.shared_with} - {user},
                )
            if change.card_order is not None:
                _arrange(connection, board_id, change.card_order)
            board = open_board(connection, user, board_id)
            if not board.shared_by_link:
                shut_out = subscriptions.c.user_name.not_in([user, *board.shared_with])
                connection.execute(delete(subscriptions).filter_by(board_id=board_id).where(shut_out))
            return board

    def delete(self, user: str, board_id: str) -> None:
        with self._changing(user, board_id) as connection:
            connection.execute(delete(boards).filter_by(id=board_id))

    def pin(self, user: str, board_id: str, card: SavedCard) -> None:
        with self._changing(user, board_id) as connection:
            _add_card(connection, board_id, card)

    def change_card(self, user: str, board_id: str, card_id: str, change: CardChange) -> str:
        """Returns the card's question."""
        this_card = {"id": card_id, "board_id": board_id}
        with self._changing(user, board_id) as connection:
            if not (card := connection.execute(select(cards).filter_by(**this_card)).first()):
                raise NoSuchBoardError
            chart, columns = _read_chart(card.chart_json)
            question: str = change.question or card.question
            fields = {"question": question, "chart_json": _chart_json(change.chart or chart, columns)}
            connection.execute(update(cards).filter_by(**this_card).values(fields))
            return question

    def unpin(self, user: str, board_id: str, card_id: str) -> None:
        with self._changing(user, board_id) as connection:
            if not connection.execute(delete(cards).filter_by(id=card_id, board_id=board_id)).rowcount:
                raise NoSuchBoardError

    @contextmanager
    def _changing(self, user: str, board_id: str) -> Iterator[Connection]:
        with self._backend.writing() as connection:
            if open_board(connection, user, board_id, locked=True).owner != user:
                raise NotTheOwnerError
            yield connection


def open_board(connection: Connection, user: str, board_id: str, *, locked: bool = False) -> SavedBoard:
    if locked:
        connection.execute(select(boards.c.id).filter_by(id=board_id).with_for_update()).all()
    found = _read_boards(connection, (boards.c.id == board_id) & (_given_to(user) | boards.c.shared_by_link))
    if not found:
        raise NoSuchBoardError
    return found[0]


def _given_to(user: str) -> ColumnElement[bool]:
    return (boards.c.user_name == user) | boards.c.id.in_(select(shares.c.board_id).filter_by(user_name=user))


def _read_boards(connection: Connection, wanted: ColumnElement[bool]) -> list[SavedBoard]:
    rows = connection.execute(select(boards).where(wanted).order_by(boards.c.created_at.desc()))
    found = {r.id: SavedBoard(r.id, r.title, r.user_name, r.shared_by_link, []) for r in rows}
    their_shares = select(shares).where(shares.c.board_id.in_(found)).order_by(shares.c.user_name)
    for share in connection.execute(their_shares):
        found[share.board_id].shared_with.append(share.user_name)
    return list(found.values())


def _share(connection: Connection, board_id: str, names: set[str]) -> None:
    if unknown := names - {OWNER.user, *connection.scalars(select(users.c.name))}:
        raise UnknownUsersError(*sorted(unknown))
    connection.execute(delete(shares).filter_by(board_id=board_id))
    for name in names:
        connection.execute(insert(shares), {"board_id": board_id, "user_name": name})


def _arrange(connection: Connection, board_id: str, first: list[str]) -> None:
    """Another tab may have added or removed a card, so the list need not be exact."""
    present = connection.scalars(
        select(cards.c.id).filter_by(board_id=board_id).order_by(cards.c.position)
    ).all()
    for position, card_id in enumerate(dict.fromkeys([*(id for id in first if id in present), *present])):
        connection.execute(update(cards).filter_by(id=card_id).values(position=position))


def _add_card(connection: Connection, board_id: str, card: SavedCard) -> None:
    tally = select(func.count(), func.max(cards.c.position)).where(cards.c.board_id == board_id)
    count, last = connection.execute(tally).one()
    if count >= MAX_CARDS:
        raise BoardFullError
    row = {name: getattr(card, name) for name in ("id", "question", "asked", "asked_at", "database", "sql")}
    row |= {
        "board_id": board_id,
        "position": (last or 0) + 1,
        "chart_json": _chart_json(card.chart, card.columns),
    }
    connection.execute(insert(cards), row)


def _chart_json(chart: Chart, columns: list[str]) -> str:
    return json.dumps({"chart": chart.model_dump(), "columns": columns})


def _read_chart(chart_json: str) -> tuple[Chart, list[str]]:
    saved = json.loads(chart_json)
    return Chart(**saved["chart"]), saved["columns"]
