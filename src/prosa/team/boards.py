"""A board as one viewer sees it now. Each card runs through that viewer's role, and fails alone."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from prosa.catalog.references import reads_secured_rows
from prosa.core.caller import Caller
from prosa.core.cancellation import Cancellation, CancelledError
from prosa.core.errors import ErrorKind, ToolError
from prosa.core.messages import Language
from prosa.core.messages.failures import TOOL_ERRORS
from prosa.core.messages.team import CARD_FAILED, DELIVERY_FAILURES
from prosa.core.settings import Settings
from prosa.core.support_log import record_failure
from prosa.core.team import Board, BoardSummary, Card, Subscription
from prosa.presentation.shown import as_shown
from prosa.query.sources import Sources
from prosa.semantic.change.table import names_causes
from prosa.store import Store
from prosa.store.boards import SavedBoard, SavedCard
from prosa.store.subscriptions import SavedSubscription
from prosa.team.saved import SavedQuery, now_at

_CONNECTIONS_LEFT_FOR_QUESTIONS = 2
# Any other would speak of the query's own faults, which a viewer did not write.
_TOLD = (ErrorKind.PERMISSION, ErrorKind.TIMEOUT, ErrorKind.TOO_LARGE, ErrorKind.UNAVAILABLE)


class Viewing:
    def __init__(self, settings: Settings, sources: Sources, store: Store) -> None:
        self._sources, self._store, self._language = sources, store, settings.prosa_lang
        self._threads = max(settings.pg_pool_size - _CONNECTIONS_LEFT_FOR_QUESTIONS, 2)

    def summaries(self, user: str) -> list[BoardSummary]:
        subscribed = self._store.subscriptions.of(user)
        return [self._summary(board, user, subscribed) for board in self._store.boards.listed_for(user)]

    def summary(self, board: SavedBoard, user: str) -> BoardSummary:
        return self._summary(board, user, self._store.subscriptions.of(user))

    def open(
        self,
        board_id: str,
        caller: Caller,
        cancellation: Cancellation,
        *,
        run: bool = True,
        channel: str = "board",
    ) -> Board:
        """Raises `NoSuchBoardError`."""
        board, saved = self._store.boards.get(caller.user, board_id)
        if run:
            with ThreadPoolExecutor(self._threads, "prosa-card") as threads:
                work = partial(self._run, board.owner, caller, cancellation, channel)
                cards = list(threads.map(work, saved))
        else:
            cards = [Card(id=card.id, question=card.question) for card in saved]
        return Board(**dict(self.summary(board, caller.user)), cards=cards)

    def _summary(
        self, board: SavedBoard, user: str, subscribed: dict[str, SavedSubscription]
    ) -> BoardSummary:
        return BoardSummary(
            id=board.id,
            title=board.title,
            owner=board.owner,
            owned=board.owner == user,
            shared_with=board.shared_with if board.owner == user else [],
            shared_by_link=board.shared_by_link,
            subscription=described(subscribed[board.id], self._language) if board.id in subscribed else None,
        )

    def _run(
        self, owner: str, caller: Caller, cancellation: Cancellation, channel: str, saved: SavedCard
    ) -> Card:
        card, language = Card(id=saved.id, question=saved.question), self._language
        query, sql, outcome = (
            SavedQuery(saved.asked, saved.database, saved.sql, saved.asked_at),
            saved.sql,
            "ok",
        )
        try:
            source = self._sources.get(saved.database)
            is_anothers = caller.user != owner and names_causes(sql)
            if is_anothers and reads_secured_rows(sql, source.knowledge(caller).catalog):
                raise ToolError(ErrorKind.PERMISSION)
            filled = query.as_of(now := now_at(source), language)
            result = source.run(sql := filled.sql, caller, cancellation, repair=False)
            same_columns = [column.name for column in result.columns] == saved.columns
            query.dress(result, filled, now, language)
            card.result = as_shown(
                result, saved.id, source.name, language, saved.chart if same_columns else None
            )
        except CancelledError:
            raise
        except Exception as error:
            record_failure("a card failed", error, user=caller.user, question=saved.question)
            outcome = kind = error.kind if isinstance(error, ToolError) else ErrorKind.UNKNOWN
            card.error = (TOOL_ERRORS[kind] if kind in _TOLD else CARD_FAILED).say(language)
        self._store.audit.record(
            caller,
            channel=channel,
            question=saved.question,
            database=saved.database,
            sql=sql,
            row_count=len(card.result.rows) if card.result else None,
            outcome=outcome,
        )
        return card


def described(saved: SavedSubscription, language: Language) -> Subscription:
    error = DELIVERY_FAILURES[saved.failure].say(language) if saved.failure else None
    return Subscription(frequency=saved.frequency, next_at=saved.due_at, sent_at=saved.sent_at, error=error)
