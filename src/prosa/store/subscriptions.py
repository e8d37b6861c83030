"""Who gets which board by e-mail, and when the next one is due."""

from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import delete, insert, select, update

from prosa.core.team import Frequency
from prosa.store.backend import Backend
from prosa.store.boards import open_board
from prosa.store.tables import subscriptions


@dataclass(frozen=True, slots=True)
class SavedSubscription:
    board_id: str
    user_name: str
    frequency: Frequency
    due_at: datetime
    sent_at: datetime | None
    failure: str | None


class Subscriptions:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def subscribe(
        self, user: str, board_id: str, frequency: Frequency, due_at: datetime
    ) -> SavedSubscription:
        """Raises `NoSuchBoardError`. Asking again for the same frequency changes nothing."""
        key = {"board_id": board_id, "user_name": user}
        with self._backend.writing() as connection:
            open_board(connection, user, board_id, locked=True)
            if not connection.execute(select(subscriptions).filter_by(**key)).first():
                connection.execute(insert(subscriptions), key | {"frequency": frequency, "due_at": due_at})
            other = update(subscriptions).filter_by(**key).where(subscriptions.c.frequency != frequency)
            connection.execute(other.values(frequency=frequency, due_at=due_at))
            return SavedSubscription(*connection.execute(select(subscriptions).filter_by(**key)).one())

    def unsubscribe(self, user: str, board_id: str) -> None:
        """Raises `NoSuchBoardError`."""
        with self._backend.writing() as connection:
            open_board(connection, user, board_id)
            connection.execute(delete(subscriptions).filter_by(board_id=board_id, user_name=user))

    def of(self, user: str) -> dict[str, SavedSubscription]:
        """By board."""
        with self._backend.reading() as connection:
            rows = connection.execute(select(subscriptions).filter_by(user_name=user))
            return {row.board_id: SavedSubscription(*row) for row in rows}

    def due(self, moment: datetime) -> list[SavedSubscription]:
        waiting = (
            select(subscriptions).where(subscriptions.c.due_at <= moment).order_by(subscriptions.c.due_at)
        )
        with self._backend.reading() as connection:
            return [SavedSubscription(*row) for row in connection.execute(waiting)]

    def advance(
        self, seen: SavedSubscription, due_at: datetime, failure: str | None, sent_at: datetime | None = None
    ) -> SavedSubscription | None:
        """Only if it is still as it was `seen`: of several replicas that try, one gets it."""
        changed = replace(seen, due_at=due_at, failure=failure, sent_at=sent_at or seen.sent_at)
        untouched = update(subscriptions).filter_by(
            board_id=seen.board_id, user_name=seen.user_name, due_at=seen.due_at
        )
        with self._backend.writing() as connection:
            moved = connection.execute(
                untouched.values(due_at=due_at, failure=failure, sent_at=changed.sent_at)
            )
            return changed if moved.rowcount else None
