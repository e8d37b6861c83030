"""What the page knows about one signed-in browser tab."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from http import HTTPStatus
from typing import Any, ParamSpec, TypeVar

import streamlit as st

from prosa.client import ApiError, Client
from prosa.core.messages import Sentence, page
from prosa.ui import markup
from prosa.ui.browser import Report
from prosa.ui.desk import Desk
from prosa.ui.place import Place
from prosa.ui.thread import TURNS_PER_PAGE, Thread

P = ParamSpec("P")
T = TypeVar("T")

CONVERSATIONS_PER_PAGE = 20
_MAX_PREPARED = 400


class Visit:
    def __init__(self, client: Client, desk: Desk) -> None:
        self.client, self.desk = client, desk
        self.me = client.me()
        self.language = client.language = self.me.language
        self.databases = client.databases()
        self.ended = False
        """Whether the session was closed or refused."""
        self.place = Place()
        self.thread = Thread(client)
        self.listed = CONVERSATIONS_PER_PAGE
        self.downloads: dict[str, dict[str, str]] = {}
        self._arrival = ""
        self._news: list[tuple[str, bool]] = []
        self._prepared: dict[tuple[object, ...], Any] = {}

    def say(self, sentence: Sentence, **values: object) -> str:
        return sentence.say(self.language, **values)

    @property
    def address(self) -> str:
        if not self.place.is_conversation:
            return self.place.address
        database = None if self.thread.id else self.thread.database
        return replace(self.place, conversation=self.thread.id, database=database).address

    def arrive(self, report: Report) -> None:
        """Only a new report moves the tab: the address in an old one has been left since."""
        if report.arrival != self._arrival and report.address != self.address:
            self.go(Place.at(report.address))
        self._arrival = report.arrival

    def go(self, place: Place) -> None:
        if place.is_conversation:
            database = place.database if place.database in self.databases else None
            self.thread = self._resume(place.conversation) or Thread(self.client, database=database)
        self.place = place
        self.downloads.clear()
        self.refresh()

    def start_conversation(self) -> None:
        self.go(Place(database=self.thread.database))

    def _resume(self, conversation_id: str | None) -> Thread | None:
        if not conversation_id:
            return None
        if answering := next((thread for thread in self.desk.busy if thread.id == conversation_id), None):
            return answering
        try:
            past = self.client.conversation(conversation_id, limit=TURNS_PER_PAGE)
        except ApiError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
            self.warn(self.say(page.CONVERSATION_GONE))
            return None
        return Thread(self.client, past, past.database)

    def open_panel(self, name: str | None = None, subject: str | None = None) -> None:
        self.place = replace(self.place, panel=name, subject=subject)

    @property
    def subject(self) -> str:
        return self.place.subject or ""

    def ask(self, question: str, database: str | None = None) -> None:
        self.thread.database = self.thread.database or database
        self.thread.ask(question)
        self.desk.hold(self.thread)

    def action(self, work: Callable[P, object], *args: P.args, **kwargs: P.kwargs) -> Callable[[], None]:
        """A widget's callback. When the API refuses it, the user is told and the page stays."""

        def act() -> None:
            try:
                work(*args, **kwargs)
            except ApiError as error:
                self.ended |= error.status == HTTPStatus.UNAUTHORIZED
                if error.status == HTTPStatus.NOT_FOUND:
                    self.refresh()
                self.warn(self._explain(error))

        return act

    def offer(
        self,
        label: Sentence,
        key: str,
        icon: str,
        work: Callable[P, object],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> None:
        """A quiet button for an `action`."""
        act = self.action(work, *args, **kwargs)
        st.button(
            self.say(label),
            f"offer_{key}",
            icon=f":material/{icon}:",
            type="tertiary",
            size="small",
            on_click=act,
        )

    def _explain(self, error: ApiError) -> str:
        return self.say(page.GONE) if error.status == HTTPStatus.NOT_FOUND else error.message

    def tell(self, sentence: Sentence, **values: object) -> None:
        self._news.append((self.say(sentence, **values), False))

    def warn(self, message: str) -> None:
        self._news.append((message, True))

    def tell_outcome(self, message: str, *, good: bool) -> None:
        self._news.append((message, not good))

    def show_news(self) -> None:
        """How actions went. A fragment that has actions calls this too, since the rest is not run for it."""
        if self.ended:
            st.rerun()
        while self._news:
            text, failed = self._news.pop(0)
            icon = ":material/error:" if failed else ":material/check_circle:"
            st.toast(markup.label(text), icon=icon, duration="long" if failed else "short")

    @contextmanager
    def failing_alone(self) -> Iterator[None]:
        """A part of the page that the API cannot serve says so, and the rest stays."""
        try:
            yield
        except ApiError as error:
            if error.status == HTTPStatus.UNAUTHORIZED:
                self.ended = True
                st.rerun()
            st.html(markup.problem(self._explain(error), error.reference, self.language))

    def prepared(self, prepare: Callable[[], T], *key: object) -> T:
        """Work that need not be repeated on each rerun."""
        value: T = self._prepared.pop(key) if key in self._prepared else prepare()
        self._prepared[key] = value
        if len(self._prepared) > _MAX_PREPARED:
            del self._prepared[next(iter(self._prepared))]
        return value

    def refresh(self) -> None:
        self._prepared.clear()
