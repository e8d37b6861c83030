"""The middle of the page: the welcome, or the questions and their answers."""

import time
from collections.abc import Callable
from functools import partial

import streamlit as st

from prosa.core.messages import page
from prosa.ui import markup
from prosa.ui.answer import offer_questions, show_answer, show_words
from prosa.ui.components import scroller
from prosa.ui.result import show_result
from prosa.ui.thread import Exchange
from prosa.ui.visit import Visit

_REDRAW_SECONDS = 0.04
_POLL_SECONDS = 0.2
_MAX_STARTERS = 6
_MAX_STARTER_DATABASES = 3


def show_conversation(visit: Visit) -> None:
    thread = visit.thread
    if question := st.bottom.chat_input(visit.say(page.ASK), key="question"):
        visit.ask(question)
    if not thread.exchanges:
        _show_welcome(visit)
        return
    with st.container(key="thread"):
        if thread.hidden:
            more = visit.say(page.EARLIER_TURNS, count=thread.hidden)
            st.button(more, key="earlier", type="tertiary", width="stretch", on_click=thread.show_earlier)
        arriving = []
        for exchange in thread.exchanges[-thread.shown :]:
            with st.container(key=f"exchange_{exchange.key}"):
                markup.show("question", exchange.question)
                if exchange.running:
                    arriving.append((exchange, _start_drawing(visit, exchange)))
                else:
                    show_answer(visit, exchange)
    scroller()(key="scroll", data={"key": f"exchange_{thread.exchanges[-1].key}", "opened": thread.key})
    if arriving:
        _follow(visit, *arriving[0])


def _show_welcome(visit: Visit) -> None:
    with st.container(key="welcome"):
        st.html(markup.tag("h1", "title", visit.say(page.WELCOME)))
        markup.show("hint", visit.say(page.WELCOME_HINT))
        # A starter goes with its database: another one may hold the same words.
        databases = [visit.database] if visit.database else visit.databases[:_MAX_STARTER_DATABASES]
        for place, database in enumerate(databases):
            with visit.failing_alone():
                starters = visit.prepared(partial(visit.client.starters, database), "starters", database)
                if starters and len(databases) > 1:
                    markup.show("heading", database)
                offer_questions(
                    visit, starters[: _MAX_STARTERS // len(databases)], f"starters_{place}", database
                )


def _start_drawing(visit: Visit, exchange: Exchange) -> Callable[[], None]:
    """Lays out an answer as `show_answer` will, and returns what draws its news."""
    words, results = st.empty(), st.container()
    stop = visit.say(page.STOP)
    st.button(
        stop, f"stop_{exchange.key}", icon=":material/stop_circle:", size="medium", on_click=visit.thread.stop
    )
    drawn = 0

    def draw() -> None:
        nonlocal drawn
        with words:
            show_words(visit, exchange)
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
            if exchange.running:
                time.sleep(_REDRAW_SECONDS)
        # Touching the state lets Streamlit end this run when a button, such as Stop, asks for another.
        st.session_state.get("question")
    st.rerun()
