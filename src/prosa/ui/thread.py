"""A conversation as the page holds it. Answers arrive in the background, so a rerun never cuts one."""

import secrets
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Self

from prosa.client import ApiError, Client
from prosa.core.cancellation import Cancellation, CancelledError
from prosa.core.messages.failures import TURN_FAILED
from prosa.core.messages.page import CONVERSATION_GONE
from prosa.core.resources import Conversation, Feedback, Problem, Turn
from prosa.core.support_log import record_failure
from prosa.events import (
    Answer,
    AnswerSource,
    ChatResult,
    Event,
    Failure,
    MemorySaved,
    Status,
    Token,
    ToolFailed,
)

TURNS_PER_PAGE = 10


@dataclass
class Exchange:
    """One question and as much of its answer as has arrived."""

    question: str
    database: str | None = None
    key: str = field(default_factory=lambda: secrets.token_hex(8))
    id: str | None = None
    """The answer's, once there is one."""
    status: str = ""
    notices: list[str] = field(default_factory=list)
    remembered: list[MemorySaved] = field(default_factory=list)
    results: list[ChatResult] = field(default_factory=list)
    text: str = ""
    source: AnswerSource | None = None
    suggestions: list[str] = field(default_factory=list)
    problem: Problem | None = None
    cause: str | None = None
    mark_id: str | None = None
    """The user's mark of it, or the one that it replayed."""
    feedback: Feedback | None = None
    board_id: str | None = None
    """The one made to share it."""
    running: bool = False
    sent_at: float | None = None
    """None while it waits for the answer before it."""
    cancellation: Cancellation = field(default_factory=Cancellation)

    @classmethod
    def of(cls, turn: Turn) -> Self:
        exchange = cls(turn.question, key=turn.id, id=turn.id, results=turn.results, cause=turn.cause)
        exchange.mark_id, exchange.feedback = turn.mark_id, turn.feedback
        if turn.reference:
            exchange.problem = Problem(message=turn.text, reference=turn.reference)
        elif turn.text:
            exchange.text, exchange.source, exchange.suggestions = turn.text, turn.source, turn.suggestions
        return exchange

    def take(self, event: Event) -> None:
        match event:
            case Status():
                self.status = event.message
            case ToolFailed():
                self.notices.append(event.message)
            case MemorySaved():
                self.remembered.append(event)
            case ChatResult():
                self.results.append(event)
            case Token():
                self.text += event.text
            case Answer():
                self.id, self.text, self.results = event.id, event.text, event.results
                self.source, self.suggestions, self.mark_id = event.source, event.suggestions, event.mark_id
                # An attempt that was mended says nothing about the answer.
                if event.results and not event.partial:
                    self.notices = []
            case Failure():
                self.fail(event.message, event.reference)

    def fail(self, message: str, reference: str | None) -> None:
        # Half an answer would pass for a whole one.
        self.text, self.notices, self.problem = "", [], Problem(message=message, reference=reference)

    def stop(self) -> None:
        self.running = False
        # The first status names the conversation, which the next question must know.
        if self.status:
            self.cancellation.cancel()


class Thread:
    def __init__(self, client: Client, past: Conversation | None = None, database: str | None = None) -> None:
        self.key = secrets.token_hex(8)
        self.id = past.id if past else None
        self.database = database
        """None lets Prosa choose."""
        self.exchanges = [Exchange.of(turn) for turn in past.turns] if past else []
        self.shown = TURNS_PER_PAGE
        """Only the latest are fetched and drawn, so that a long conversation is as quick as a short one."""
        self._unfetched = past.earlier if past else 0
        self._client = client
        self._latest_worker: threading.Thread | None = None

    @property
    def hidden(self) -> int:
        return max(self._unfetched + len(self.exchanges) - self.shown, 0)

    @property
    def running(self) -> list[Exchange]:
        """The one being answered, then those typed ahead."""
        return [exchange for exchange in self.exchanges if exchange.running]

    @property
    def outline(self) -> object:
        """When this changes, redrawing the words is not enough."""
        return self.id, [(exchange.key, len(exchange.results)) for exchange in self.running]

    def with_id(self, answer_id: str) -> list[Exchange]:
        return [exchange for exchange in self.exchanges if exchange.id == answer_id]

    def show_earlier(self) -> None:
        if self.id and self._unfetched:
            past = self._client.conversation(self.id, limit=TURNS_PER_PAGE, before=self._unfetched)
            self.exchanges[:0] = map(Exchange.of, past.turns)
            self._unfetched = past.earlier
        self.shown += TURNS_PER_PAGE

    def ask(self, question: str) -> None:
        exchange = Exchange(question, self.database, running=True)
        self.exchanges.append(exchange)
        self._latest_worker = threading.Thread(
            target=self._receive, args=(exchange, self._latest_worker), daemon=True
        )
        self._latest_worker.start()

    def stop_all(self) -> None:
        for exchange in reversed(self.running):
            exchange.stop()

    def _receive(self, exchange: Exchange, previous: threading.Thread | None) -> None:
        # A question typed ahead waits, since it may lean on the answer before it.
        if previous:
            previous.join()
        try:
            if exchange.running:
                self._stream(exchange)
        except CancelledError:
            pass
        except ApiError as error:
            exchange.fail(error.message, error.reference)
            if error.status == HTTPStatus.NOT_FOUND and self.id:
                # The next question starts another.
                self.id, self._unfetched = None, 0
                exchange.fail(CONVERSATION_GONE.say(self._client.language), None)
        except Exception as error:
            reference = record_failure("the page could not read an answer", error)
            exchange.fail(TURN_FAILED.say(self._client.language), reference)
        finally:
            exchange.running = False

    def _stream(self, exchange: Exchange) -> None:
        exchange.sent_at = time.monotonic()
        for event in self._client.stream(
            exchange.question,
            conversation_id=self.id,
            database=exchange.database,
            cancellation=exchange.cancellation,
        ):
            if isinstance(event, Status | Answer):
                self.id = event.conversation_id
            elif isinstance(event, Failure):
                exchange.cause = self._stored_cause(event)
            exchange.take(event)
            if not exchange.running:
                exchange.cancellation.cancel()

    def _stored_cause(self, failure: Failure) -> str | None:
        with suppress(ApiError):
            for turn in self._client.conversation(self.id, limit=1).turns if self.id else ():
                if turn.reference == failure.reference:
                    return turn.cause
        return None
