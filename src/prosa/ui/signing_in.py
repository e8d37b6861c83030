"""From a link, a typed token or the browser's storage to a signed-in visit."""

from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus

import streamlit as st

from prosa.client import ApiError, Client
from prosa.core.messages import Language, page
from prosa.ui import markup
from prosa.ui.components import browser_storage
from prosa.ui.visit import Visit


@dataclass(frozen=True, slots=True)
class Backend:
    url: str
    language: Language
    """Until the API has said its own."""
    redeem: Callable[[str], str] = str
    """From the secret in a signed-in link to something that the API trades for a session."""


def current_visit(backend: Backend) -> Visit | None:
    """None while nobody is signed in; the form is then on the page."""
    state = st.session_state
    found = state.get("browser", {}).get("found")
    if found and "browser_read" not in state:
        _resume(backend, found["linked"], found["session"])
        state.browser_read = True
    visit: Visit | None = state.get("visit")
    data = {
        "known": "browser_read" in state,
        "session": state.get("new_session"),
        "language": visit.language if visit else backend.language,
    }
    browser_storage()(key="browser", data=data, on_found_change=lambda: None)
    if not visit and "browser_read" in state:
        _show_form(backend)
    return visit


def sign_out(visit: Visit) -> None:
    visit.client.close_session()
    forget_visit(refused=False)
    st.session_state.new_session = ""
    st.query_params.clear()


def forget_visit(*, refused: bool) -> None:
    st.session_state.refused = refused
    if visit := st.session_state.pop("visit", None):
        visit.thread.stop()


def _resume(backend: Backend, linked: str, session: str) -> None:
    signed_in = bool(linked) and _sign_in(backend, backend.redeem(linked))
    if session and not signed_in:
        signed_in = _enter(backend, session)
    st.session_state.refused = bool(linked) and not signed_in


def _sign_in(backend: Backend, token: str) -> bool:
    """The browser keeps a session, which expires, and never the token."""
    try:
        with Client(backend.url, token, language=backend.language) as client:
            st.session_state.new_session = client.open_session().token
    except ApiError as error:
        return _refused(error)
    return _enter(backend, st.session_state.new_session)


def _enter(backend: Backend, session: str) -> bool:
    try:
        st.session_state.visit = Visit(Client(backend.url, session, language=backend.language))
    except ApiError as error:
        return _refused(error)
    return True


def _refused(error: ApiError) -> bool:
    if error.status != HTTPStatus.UNAUTHORIZED:
        raise error
    return False


def _show_form(backend: Backend) -> None:
    def submit() -> None:
        st.session_state.refused = not _sign_in(backend, st.session_state.typed_token)

    language = backend.language
    with st.container(key="sign_in"):
        markup.show_brand()
        st.html(markup.tag("h1", "title", page.SIGN_IN_TITLE.say(language)))
        markup.show("hint", page.SIGN_IN_HINT.say(language))
        with st.form("token_form", border=False, clear_on_submit=True):
            st.text_input(page.TOKEN.say(language), type="password", key="typed_token")
            st.form_submit_button(
                page.SIGN_IN.say(language), type="primary", width="stretch", on_click=submit
            )
        if st.session_state.get("refused"):
            markup.show("failure", page.TOKEN_REFUSED.say(language))
