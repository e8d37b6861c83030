"""One run of the page, from top to bottom."""

from http import HTTPStatus

import streamlit as st

from prosa.client import ApiError
from prosa.core.messages import page
from prosa.core.support_log import record_failure
from prosa.ui import markup
from prosa.ui.components import asset
from prosa.ui.conversation import show_conversation
from prosa.ui.sidebar import show_panel, show_sidebar
from prosa.ui.signing_in import Backend, current_visit, forget_visit
from prosa.ui.visit import Visit


def show_page(backend: Backend) -> None:
    # With an item of ours in it, the menu appears, and brings the choice of light or dark.
    st.set_page_config("Prosa", asset("logo.svg"), menu_items={"About": page.ABOUT.say(backend.language)})
    st.html(f"<style>{asset('page.css')}</style>")
    if not (visit := current_visit(backend)):
        return
    _stop_on_leaving(visit, id(visit))
    ended = visit.thread.ended
    visit.update_address()
    try:
        show_sidebar(visit)
        show_panel(visit)
        show_conversation(visit)
    except ApiError as error:
        if error.status != HTTPStatus.UNAUTHORIZED:
            raise
        forget_visit(refused=True)
        st.rerun()
    # An answer ended during this run, and the sidebar and the address were drawn before it.
    if visit.thread.ended != ended:
        st.rerun()


def show_error(backend: Backend, error: Exception) -> bool:
    """In place of Streamlit's traceback."""
    visit = st.session_state.get("visit")
    language = visit.language if visit else backend.language
    if not isinstance(error, ApiError):
        error = ApiError(page.PAGE_FAILED.say(language), reference=record_failure("the page failed", error))
    if visit and error.status == HTTPStatus.UNAUTHORIZED:
        forget_visit(refused=True)
    st.html(f"<style>{asset('page.css')}</style>")
    st.html(markup.problem(error.message, error.reference, language))
    st.button(page.TRY_AGAIN.say(language), key="reload", icon=":material/refresh:")
    return True


@st.cache_resource(scope="session", on_release=lambda visit: visit.thread.stop(), show_spinner=False)
def _stop_on_leaving(_visit: Visit, identity: int) -> Visit:
    """Streamlit releases this when the tab closes, and the model call and the query end with it."""
    return _visit
