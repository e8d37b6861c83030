"""From a link, a typed token or the browser's storage to a signed-in visit."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus

import streamlit as st

from prosa.client import ApiError, Client
from prosa.core.messages import Language, page
from prosa.ui import browser, markup
from prosa.ui.browser import Report
from prosa.ui.desk import desk_of
from prosa.ui.visit import Visit


@dataclass(frozen=True, slots=True)
class Backend:
    url: str
    language: Language
    """Until the API has said its own."""
    redeem: Callable[[str], str] = str
    """From the secret in a signed-in link to something that the API trades for a session."""

    def client(self, token: str) -> Client:
        return Client(self.url, token, language=self.language)


def trade(backend: Backend, token: str, stored: str) -> str:
    """The session for a browser to keep in place of `stored`. It holds one, so signing out ends every tab."""
    with backend.client(token) as bearer:
        session = bearer.open_session().token
    with backend.client(session) as new, backend.client(stored) as old, suppress(ApiError):
        if stored and old.me().user == new.me().user:
            new.close_session()
            return stored
        old.close_session()
    return session


def current_visit(backend: Backend, report: Report) -> Visit | None:
    """That of the session which the browser holds now."""
    state = st.session_state
    session = "" if report.dead_link else report.session
    visit: Visit | None = state.get("visit")
    if visit and (visit.ended or state.session != session):
        del state.visit
        visit = None
    if not visit and session:
        try:
            visit = Visit(backend.client(session), desk_of(session))
        except ApiError as error:
            if error.status != HTTPStatus.UNAUTHORIZED:
                raise
            return None
        state.session, state.visit = session, visit
    return visit


def sign_out(visit: Visit) -> None:
    visit.desk.stop()
    visit.client.close_session()
    visit.ended = True
    st.session_state.signed_out = st.session_state.session


def show_form(backend: Backend, report: Report) -> None:
    language = backend.language
    left = bool(report.session) and report.session == st.session_state.get("signed_out")
    refused = report.dead_link or (bool(report.session) and not left)
    keep = "" if left else None
    with st.container(key="sign_in"):
        markup.show_brand()
        st.html(markup.tag("h1", "title", page.SIGN_IN_TITLE.say(language)))
        markup.show("hint", page.SIGN_IN_HINT.say(language))
        with st.form("token_form", border=False, clear_on_submit=True):
            token = st.text_input(page.TOKEN.say(language), type="password", key="typed_token")
            submitted = st.form_submit_button(page.SIGN_IN.say(language), type="primary", width="stretch")
        if submitted:
            try:
                keep, refused = trade(backend, token, report.session), False
            except ApiError as error:
                if error.status != HTTPStatus.UNAUTHORIZED:
                    raise
                refused = True
        if refused:
            st.html(markup.problem(page.TOKEN_REFUSED.say(language), None, language))
    browser.tell(report, language, "" if left else report.address, keep=keep)
