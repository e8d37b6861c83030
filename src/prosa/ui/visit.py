"""What the page knows about one signed-in browser tab."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any, TypeVar

import streamlit as st

from prosa.client import ApiError, Client
from prosa.core.messages import Sentence
from prosa.core.resources import ConversationSummary
from prosa.ui import markup
from prosa.ui.thread import TURNS_PER_PAGE, Thread

T = TypeVar("T")

_CONVERSATIONS_PER_PAGE = 20
_CONVERSATION_PARAMETER = "c"
_MAX_PREPARED = 200


class Visit:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.me = client.me()
        self.language = client.language = self.me.language
        self.databases = client.databases()
        self.database: str | None = None
        """None lets Prosa choose."""
        self.panel: Sentence | None = None
        """The title of the open one."""
        self.listed = _CONVERSATIONS_PER_PAGE
        self._prepared: dict[tuple[object, ...], Any] = {}
        self.thread = Thread(client)
        self.open(st.query_params.get(_CONVERSATION_PARAMETER))

    def say(self, sentence: Sentence, **values: object) -> str:
        return sentence.say(self.language, **values)

    def conversations(self) -> list[ConversationSummary]:
        """The latest: one more than `listed` when there are more."""
        limit = self.listed + 1
        return self.prepared(lambda: self.client.conversations(limit=limit), "list", limit, self.thread.ended)

    def list_more(self) -> None:
        self.listed += _CONVERSATIONS_PER_PAGE

    def open(self, conversation_id: str | None) -> None:
        """A past conversation. With None, or one that is gone, a new one."""
        try:
            past = (
                self.client.conversation(conversation_id, limit=TURNS_PER_PAGE) if conversation_id else None
            )
        except ApiError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
            past = None
        self.thread.stop()
        self.thread = Thread(self.client, past)
        self._prepared.clear()

    def open_panel(self, title: Sentence | None = None) -> None:
        self.panel = title

    def ask(self, question: str, database: str | None = None) -> None:
        self.thread.ask(question, self.database or database)

    def unmark(self, mark_id: str) -> None:
        self.client.unmark(mark_id)
        for exchange in self.thread.exchanges:
            if exchange.mark_id == mark_id:
                exchange.mark_id = None

    def update_address(self) -> None:
        """So that a reload comes back to this conversation."""
        if st.query_params.get(_CONVERSATION_PARAMETER) != self.thread.id:
            st.query_params.from_dict({_CONVERSATION_PARAMETER: self.thread.id} if self.thread.id else {})

    @contextmanager
    def failing_alone(self) -> Iterator[None]:
        """A part of the page that the API cannot serve says so, and the rest stays."""
        try:
            yield
        except ApiError as error:
            if error.status == HTTPStatus.UNAUTHORIZED:
                raise
            st.html(markup.problem(error.message, error.reference, self.language))

    def prepared(self, prepare: Callable[[], T], *key: object) -> T:
        """Work that need not be repeated on each rerun."""
        value: T = self._prepared.pop(key) if key in self._prepared else prepare()
        self._prepared[key] = value
        if len(self._prepared) > _MAX_PREPARED:
            del self._prepared[next(iter(self._prepared))]
        return value
