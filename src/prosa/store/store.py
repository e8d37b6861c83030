"""The store as one object, and opening it."""

from collections.abc import Sequence
from dataclasses import replace

from prosa.core.caller import Caller
from prosa.core.resources import MAX_MEMORY_CHARS, TOPIC_FIELD, Query
from prosa.core.settings import Settings
from prosa.events import Answer, ChatResult
from prosa.postgres.targets import parse_state_url
from prosa.store.audit import INSERT_LINE, Audit
from prosa.store.backend import Backend
from prosa.store.boards import Boards
from prosa.store.conversations import Conversations, OpenConversation
from prosa.store.credentials import Credentials
from prosa.store.flags import Flags, find_turn, raise_flag
from prosa.store.memory import Memory, save_field
from prosa.store.migrations import migrate
from prosa.store.postgresql import PostgresBackend
from prosa.store.readings import Readings
from prosa.store.sqlite import SqliteBackend
from prosa.store.subscriptions import Subscriptions
from prosa.store.turns import Ending, audit_lines, insert_turn, keep_conversation, reason_to_review
from prosa.store.upkeep import Upkeep
from prosa.store.users import Users
from prosa.store.verified import Verified


class Store:
    """Safe to share between threads. Any call may raise `StoreError`."""

    def __init__(self, backend: Backend, retention_days: int | None = None) -> None:
        self._backend = backend
        self._upkeep = Upkeep(backend, retention_days)
        self.users = Users(backend)
        self.credentials = Credentials(backend)
        self.memory = Memory(backend)
        self.conversations = Conversations(backend)
        self.verified = Verified(backend)
        self.readings = Readings(backend)
        self.flags = Flags(backend)
        self.boards = Boards(backend)
        self.subscriptions = Subscriptions(backend)
        self.audit = Audit(backend)

    def save_turn(
        self,
        caller: Caller,
        conversation: OpenConversation,
        question: str,
        ending: Ending,
        *,
        shown: Sequence[ChatResult] = (),
        topic: str | None = None,
        channel: str = "chat",
        tried: Sequence[Query] = (),
        reviewed: bool = True,
    ) -> None:
        """Save the turn, its results, its audit lines and `topic` as `ultimo_tema`, all or nothing.

        One that failed or was cancelled is kept too, with the rows `shown`: the next question may lean on it.
        If `reviewed`, one that went badly is flagged for curators, with its SQL or else what was `tried`.
        """
        if isinstance(ending, Answer):
            shown = ending.results
        with self._backend.writing() as connection:
            if keep_conversation(connection, caller.user, conversation, question):
                turn_id = insert_turn(connection, conversation, question, ending, shown)
                reason = reason_to_review(ending) if reviewed else None
                if reason and (turn := find_turn(connection, caller.user, turn_id)):
                    raise_flag(
                        connection, caller.user, replace(turn, queries=turn.queries or [*tried]), reason
                    )
                if topic:
                    save_field(connection, caller.user, TOPIC_FIELD, topic[:MAX_MEMORY_CHARS])
            for line in audit_lines(caller, channel, question, ending, shown):
                connection.execute(INSERT_LINE, line)

    def close(self) -> None:
        self._upkeep.stop()
        self._backend.close()


def open_store(settings: Settings) -> Store:
    """Create or upgrade the store if need be. Raises `SetupError`."""
    backend: Backend
    if parameters := parse_state_url(settings):
        backend = PostgresBackend(parameters)
    else:
        backend = SqliteBackend(settings.private_home() / "store.db")
    try:
        migrate(backend)
    except BaseException:
        backend.close()
        raise
    return Store(backend, settings.prosa_retention_days)
