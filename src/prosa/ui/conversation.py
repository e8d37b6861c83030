"""The middle of the page: the welcome, or the questions and their answers."""

import time
from functools import partial

import streamlit as st

from prosa.core.caller import OWNER
from prosa.core.messages import page
from prosa.ui import markup
from prosa.ui.answer import offer_questions, show_answer, show_results, show_words
from prosa.ui.components import scroller
from prosa.ui.thread import Exchange, Thread
from prosa.ui.verdicts import tell_what_curators_read
from prosa.ui.visit import Visit

_REDRAW_SECONDS = 0.2
_POLL_SECONDS = 0.02
_MAX_STARTERS = 6
_MAX_STARTER_DATABASES = 3


def show_conversation(visit: Visit, outline: object) -> None:
    """`outline` is the thread's, from before anything was drawn."""
    thread = visit.thread
    if not thread.exchanges:
        _show_welcome(visit)
        return
    running = thread.running
    with st.container(key="thread"):
        if thread.hidden:
            more = visit.say(page.EARLIER_TURNS, count=thread.hidden)
            st.button(
                more, "earlier", type="tertiary", width="stretch", on_click=visit.action(thread.show_earlier)
            )
        for exchange in thread.exchanges[-max(thread.shown, len(running)) :]:
            with st.container(key=f"exchange_{exchange.key}"):
                markup.show("question", exchange.question)
                if running and exchange is running[0]:
                    with st.container():
                        _follow(visit, exchange, outline)
                    show_results(visit, exchange)
                elif exchange.running:
                    show_words(visit, exchange)
                else:
                    show_answer(visit, exchange)
    scroller()(key="scroll", data={"key": f"exchange_{thread.exchanges[-1].key}", "opened": thread.key})
    if running:
        # Its key is the answer's, so that a late click cannot stop the next one.
        st.bottom.button(
            visit.say(page.STOP),
            f"stop_{running[0].key}",
            icon=":material/stop_circle:",
            size="medium",
            on_click=running[0].stop,
        )


def await_quick_answer(thread: Thread, outline: object) -> None:
    """Most answers that need no model end before the browser would first ask for news."""
    deadline = time.monotonic() + _REDRAW_SECONDS
    while thread.outline == outline:
        if not thread.running or time.monotonic() > deadline:
            return
        time.sleep(_POLL_SECONDS)
    st.rerun()


@st.fragment(run_every=_REDRAW_SECONDS)
def _follow(visit: Visit, exchange: Exchange, outline: object) -> None:
    """The browser asks for news. A loop here would hold up every other control until the words ended."""
    if visit.thread.outline != outline:
        st.rerun()
    show_words(visit, exchange)


def _show_welcome(visit: Visit) -> None:
    with st.container(key="welcome"):
        markup.show_title(visit.say(page.WELCOME))
        markup.show("hint", visit.say(page.WELCOME_HINT))
        chosen = visit.thread.database
        # A starter goes with its database: another one may hold the same words.
        databases = [chosen] if chosen else visit.databases[:_MAX_STARTER_DATABASES]
        for place, database in enumerate(databases):
            with visit.failing_alone():
                starters = visit.prepared(partial(visit.client.starters, database), "starters", database)
                if starters and len(databases) > 1:
                    markup.show("heading", database)
                offer_questions(
                    visit, starters[: _MAX_STARTERS // len(databases)], f"starters_{place}", database
                )
        if visit.me.user != OWNER.user:
            tell_what_curators_read(visit)
