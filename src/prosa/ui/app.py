"""One run of the page, from top to bottom."""

from http import HTTPStatus

import streamlit as st

from prosa.client import ApiError
from prosa.core.messages import Language, page
from prosa.core.support_log import record_failure
from prosa.ui import browser, markup
from prosa.ui.boards import show_board, show_boards
from prosa.ui.components import asset
from prosa.ui.conversation import await_quick_answer, show_conversation
from prosa.ui.desk import Desk
from prosa.ui.panels import show_panel
from prosa.ui.reviews import show_reviews
from prosa.ui.sidebar import show_sidebar
from prosa.ui.signing_in import Backend, current_visit, show_form
from prosa.ui.visit import Visit


def show_page(backend: Backend) -> None:
    # With an item of ours in it, the menu appears, and brings the choice of light or dark.
    st.set_page_config("Prosa", asset("logo.svg"), menu_items={"About": page.ABOUT.say(backend.language)})
    st.html(f"<style>{asset('page.css')}</style>")
    if not (report := browser.listen(_language(backend))):
        return
    try:
        if visit := current_visit(backend, report):
            _show_visit(visit, report)
        else:
            show_form(backend, report)
    except ApiError as error:
        if error.status == HTTPStatus.UNAUTHORIZED:
            st.session_state.visit.ended = True
            st.rerun()
        _show_problem(error, _language(backend))
        browser.tell(report, _language(backend), report.address)


def _show_visit(visit: Visit, report: browser.Report) -> None:
    _attend(visit.desk, id(visit.desk))
    visit.arrive(report)
    if visit.place.is_conversation and (
        question := st.bottom.chat_input(visit.say(page.ASK), key="question")
    ):
        visit.ask(question)
    outline = visit.thread.outline
    show_sidebar(visit)
    # A board may take long, and the address and any panel should not wait for it.
    middle = st.container()
    show_panel(visit)
    browser.tell(report, visit.language, visit.address, scene=f"{visit.thread.key} {visit.place.panel}")
    with middle, visit.failing_alone():
        if visit.place.board:
            show_board(visit, visit.place.board)
        elif visit.place.view:
            (show_reviews if visit.place.view == "reviews" else show_boards)(visit)
        else:
            show_conversation(visit, outline)
    visit.show_news()
    if visit.place.is_conversation:
        await_quick_answer(visit.thread, outline)


def show_error(backend: Backend, error: Exception) -> bool:
    """In place of Streamlit's traceback."""
    language = _language(backend)
    if not isinstance(error, ApiError):
        error = ApiError(page.PAGE_FAILED.say(language), reference=record_failure("the page failed", error))
    st.html(f"<style>{asset('page.css')}</style>")
    _show_problem(error, language)
    return True


def _show_problem(error: ApiError, language: Language) -> None:
    st.html(markup.problem(error.message, error.reference, language))
    st.button(page.TRY_AGAIN.say(language), key="reload", icon=":material/refresh:")


def _language(backend: Backend) -> Language:
    visit: Visit | None = st.session_state.get("visit")
    return visit.language if visit else backend.language


@st.cache_resource(scope="session", on_release=Desk.tab_left, show_spinner=False)
def _attend(_desk: Desk, identity: int) -> Desk:
    """Streamlit releases this when the tab's connection closes."""
    _desk.tab_came()
    return _desk
