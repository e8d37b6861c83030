"""The answers that a user has marked as right."""

from http import HTTPStatus

import streamlit as st

from prosa.client import ApiError
from prosa.core.messages import page
from prosa.language.folding import fold
from prosa.ui import markup
from prosa.ui.visit import Visit

_MAX_MARKS = 50


def unmark(visit: Visit, mark_id: str) -> None:
    try:
        visit.client.unmark(mark_id)
    except ApiError as error:
        # Another tab was first.
        if error.status != HTTPStatus.NOT_FOUND:
            raise
    for exchange in visit.thread.exchanges:
        if exchange.mark_id == mark_id:
            exchange.mark_id = None


def show_marks(visit: Visit) -> None:
    if marks := visit.client.marks():
        markup.show("heading", visit.say(page.MARKS))
    if len(marks) > _MAX_MARKS:
        search = fold(st.text_input(visit.say(page.SEARCH_MARKS), type="search", placeholder="", live=True))
        marks = [mark for mark in marks if search in fold(mark.question)]
    for mark in marks[:_MAX_MARKS]:
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            markup.show(
                "mark", visit.say(page.SET_ASIDE, question=mark.question) if mark.set_aside else mark.question
            )
            remove = visit.action(unmark, visit, mark.id)
            st.button(visit.say(page.UNMARK), f"unmark_{mark.id}", size="medium", on_click=remove)
