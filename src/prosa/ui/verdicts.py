"""Saying that an answer is right or wrong, and taking that back."""

from http import HTTPStatus

import streamlit as st

from prosa.client import ApiError
from prosa.core.messages import team_page as words
from prosa.core.resources import Feedback
from prosa.language.folding import fold
from prosa.ui import markup
from prosa.ui.thread import Exchange
from prosa.ui.visit import Visit

_MAX_MARKS = 50


def offer_verdicts(visit: Visit, exchange: Exchange) -> None:
    is_wrong = exchange.feedback and not exchange.feedback.right
    if exchange.source == "verified" and not is_wrong:
        markup.show("done", visit.say(words.FROM_VERIFIED))
    elif exchange.mark_id:
        markup.show(
            "done", visit.say(words.MARKED_RIGHT if _replays(visit, exchange.mark_id) else words.NOT_REPLAYED)
        )
    if exchange.mark_id:
        visit.offer(words.UNMARK, f"unmark_{exchange.id}", "undo", _unmark, visit, exchange.mark_id)
    elif exchange.results and exchange.source != "verified":
        visit.offer(words.RIGHT, f"right_{exchange.id}", "thumb_up", visit.open_panel, "right", exchange.id)
    wrong = words.MARKED_WRONG if is_wrong else words.WRONG
    visit.offer(wrong, f"wrong_{exchange.id}", "thumb_down", visit.open_panel, "wrong", exchange.id)


def _replays(visit: Visit, mark_id: str) -> bool:
    in_thread = [exchange.mark_id for exchange in visit.thread.exchanges if exchange.mark_id]
    return all(
        mark.replays for mark in visit.prepared(visit.client.marks, "marks", *in_thread) if mark.id == mark_id
    )


def show_marking(visit: Visit) -> None:
    answer_id = visit.subject
    proposal = visit.client.preview_mark(answer_id)
    if proposal.earlier:
        markup.show("quiet", visit.say(words.ASKED_BEFORE, questions=" → ".join(proposal.earlier)))
    key = f"saved_question_{answer_id}"
    question = st.text_area(
        visit.say(words.QUESTION_TO_SAVE), proposal.question, key=key, height="content"
    ).strip()

    def mark() -> None:
        if not (confirmed := st.session_state[key].strip()):
            return
        saved = visit.client.mark(answer_id, confirmed)
        for exchange in visit.thread.with_id(answer_id):
            exchange.mark_id, exchange.feedback = saved.id, None
        visit.refresh()
        visit.tell_outcome(saved.message, good=saved.replays)
        visit.open_panel()

    with st.container(), visit.failing_alone():
        if question:
            outlook = (
                proposal if question == proposal.question else visit.client.preview_mark(answer_id, question)
            )
            markup.show("outlook" if outlook.replays else "warning", outlook.message)
        else:
            markup.show("warning", visit.say(words.NEEDS_QUESTION))
    st.button(visit.say(words.MARK_TITLE), "confirm_mark", type="primary", on_click=visit.action(mark))
    tell_what_curators_read(visit)


def show_complaint(visit: Visit) -> None:
    answer_id, key = visit.subject, f"comment_{visit.subject}"
    given = next(
        (e.feedback for e in visit.thread.with_id(answer_id) if e.feedback and not e.feedback.right), None
    )

    def record(feedback: Feedback | None) -> None:
        for exchange in visit.thread.with_id(answer_id):
            if feedback and exchange.mark_id:
                _forget(visit, exchange.mark_id)
            exchange.feedback = feedback
        visit.open_panel()

    def send() -> None:
        comment = st.session_state[key].strip() or None
        record(visit.client.give_feedback(answer_id, right=False, comment=comment))
        visit.tell(words.SENT)

    def take_back() -> None:
        visit.client.take_feedback_back(answer_id)
        record(None)

    with st.form("complaint", border=False):
        comment = given.comment if given else None
        st.text_area(visit.say(words.WHAT_IS_WRONG), comment or "", key=key)
        with st.container(horizontal=True):
            st.form_submit_button(visit.say(words.SEND), type="primary", on_click=visit.action(send))
            if given:
                st.form_submit_button(visit.say(words.TAKE_BACK), on_click=visit.action(take_back))
    tell_what_curators_read(visit)


def tell_what_curators_read(visit: Visit) -> None:
    markup.show("quiet", visit.say(words.CURATORS_READ))


def show_marks(visit: Visit) -> None:
    if marks := visit.client.marks():
        markup.show("heading", visit.say(words.MARKS))
    if len(marks) > _MAX_MARKS:
        search = fold(st.text_input(visit.say(words.SEARCH_MARKS), type="search", placeholder="", live=True))
        marks = [mark for mark in marks if search in fold(mark.question)]
    for mark in marks[:_MAX_MARKS]:
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            why_not = "" if mark.replays else markup.tag("p", "quiet", mark.message)
            st.html(markup.tag("p", "mark", mark.question) + why_not)
            if not mark.confirmed:
                confirm = visit.action(visit.open_panel, "right", mark.id)
                st.button(visit.say(words.CONFIRM), f"confirm_{mark.id}", size="medium", on_click=confirm)
            remove = visit.action(_unmark, visit, mark.id)
            st.button(visit.say(words.UNMARK), f"unmark_listed_{mark.id}", size="medium", on_click=remove)


def _unmark(visit: Visit, mark_id: str) -> None:
    try:
        visit.client.unmark(mark_id)
    except ApiError as error:
        # Another tab was first.
        if error.status != HTTPStatus.NOT_FOUND:
            raise
    _forget(visit, mark_id)
    visit.tell(words.UNMARKED)


def _forget(visit: Visit, mark_id: str) -> None:
    for exchange in visit.thread.exchanges:
        if exchange.mark_id == mark_id:
            exchange.mark_id = None
