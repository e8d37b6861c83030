"""The middle of the page: the welcome, or the questions and their answers."""

import time
from collections.abc import Callable, Sequence

import streamlit as st

from prosa.events import MemorySaved
from prosa.messages import page
from prosa.ui import markup
from prosa.ui.components import scroller
from prosa.ui.result import show_result
from prosa.ui.thread import TURNS_PER_PAGE, Exchange
from prosa.ui.visit import Visit

_REDRAW_SECONDS = 0.04
_POLL_SECONDS = 0.2


def show_conversation(visit: Visit) -> None:
    thread = visit.thread
    if question := st.bottom.chat_input(visit.say(page.ASK), key="question"):
        visit.ask(question)
    if not thread.exchanges:
        _show_welcome(visit)
        return
    with st.container(key="thread"):
        if (hidden := len(thread.exchanges) - thread.shown) > 0:
            more = visit.say(page.EARLIER_TURNS, count=hidden)
            st.button(
                more, key="earlier", type="tertiary", width="stretch", on_click=_show_earlier, args=(visit,)
            )
        arriving = []
        for exchange in thread.exchanges[-thread.shown :]:
            with st.container(key=f"exchange_{exchange.key}"):
                markup.show("question", exchange.question)
                if exchange.running:
                    arriving.append((exchange, _start_drawing(visit, exchange)))
                else:
                    _show_answer(visit, exchange)
    scroller()(key="scroll", data={"key": f"exchange_{thread.exchanges[-1].key}", "opened": thread.key})
    if arriving:
        _follow(visit, *arriving[0])


def _show_earlier(visit: Visit) -> None:
    visit.thread.shown += TURNS_PER_PAGE


def _show_welcome(visit: Visit) -> None:
    with st.container(key="welcome"), visit.failing_alone():
        st.html(markup.tag("h1", "title", visit.say(page.WELCOME)))
        markup.show("hint", visit.say(page.WELCOME_HINT))
        starters = visit.prepared(lambda: visit.client.starters(visit.database), "starters", visit.database)
        _offer_questions(visit, starters, "starters")


def _offer_questions(visit: Visit, questions: Sequence[str], key: str) -> None:
    with st.container(key=key, horizontal=True, gap="xsmall"):
        for place, question in enumerate(questions):
            st.button(
                markup.label(question), f"ask_{key}_{place}", wrap=True, on_click=visit.ask, args=(question,)
            )


def _show_words(visit: Visit, exchange: Exchange) -> None:
    notices = (
        visit.say(page.REMEMBERED, field=visit.say(page.MEMORY_FIELDS[notice.field]), value=notice.value)
        if isinstance(notice, MemorySaved)
        else notice.message
        for notice in exchange.notices
    )
    parts = [markup.tag("p", "notice", notice) for notice in dict.fromkeys(notices)]
    if exchange.text:
        by_model = exchange.source not in ("direct", "verified")
        parts.append(
            markup.model_text(exchange.text) if by_model else markup.tag("p", "answer", exchange.text)
        )
    elif exchange.running:
        parts.append(markup.tag("p", "progress", exchange.status or visit.say(page.WORKING)))
    if exchange.problem:
        parts.append(markup.problem(exchange.problem.message, exchange.problem.reference, visit.language))
    elif not exchange.running and not exchange.source:
        parts.append(markup.tag("p", "notice", visit.say(page.STOPPED)))
    st.html(f'<div class="prosa-words">{"".join(parts)}</div>')


def _show_answer(visit: Visit, exchange: Exchange) -> None:
    _show_words(visit, exchange)
    with st.container():
        for result in exchange.results:
            show_result(visit, result)
    if exchange.source and exchange.results:
        _show_mark(visit, exchange)
    elif exchange.suggestions:
        _offer_questions(visit, exchange.suggestions, f"suggestions_{exchange.key}")
    elif not exchange.source and exchange is visit.thread.exchanges[-1]:
        again = visit.say(page.TRY_AGAIN)
        st.button(
            again, icon=":material/refresh:", size="medium", on_click=visit.ask, args=(exchange.question,)
        )


def _show_mark(visit: Visit, exchange: Exchange) -> None:
    def toggle() -> None:
        if exchange.mark_id:
            visit.unmark(exchange.mark_id)
        else:
            exchange.mark_id = visit.client.mark(exchange.results[0].id).id

    if exchange.source == "verified":
        markup.show("done", visit.say(page.FROM_VERIFIED))
        return
    st.button(
        visit.say(page.MARKED_RIGHT if exchange.mark_id else page.MARK_RIGHT),
        key=f"mark_{exchange.key}",
        icon=":material/check_circle:" if exchange.mark_id else ":material/thumb_up:",
        type="tertiary",
        size="small",
        on_click=toggle,
    )


def _start_drawing(visit: Visit, exchange: Exchange) -> Callable[[], None]:
    """Lays out an answer as `_show_answer` will, and returns what draws its news."""
    words, results = st.empty(), st.container()
    stop = visit.say(page.STOP)
    st.button(
        stop, f"stop_{exchange.key}", icon=":material/stop_circle:", size="medium", on_click=visit.thread.stop
    )
    drawn = 0

    def draw() -> None:
        nonlocal drawn
        with words:
            _show_words(visit, exchange)
        for result in exchange.results[drawn:]:
            drawn += 1
            with results:
                show_result(visit, result)

    draw()
    return draw


def _follow(visit: Visit, exchange: Exchange, draw: Callable[[], None]) -> None:
    changed = visit.thread.changed
    while exchange.running:
        if changed.wait(_POLL_SECONDS):
            changed.clear()
            draw()
            time.sleep(_REDRAW_SECONDS * exchange.running)
        # Touching the state lets Streamlit end this run when a button, such as Stop, asks for another.
        st.session_state.get("question")
    st.rerun()
