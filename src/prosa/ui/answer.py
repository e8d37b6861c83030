"""One answer: its words, its results, and what can be done with it."""

import time
from collections.abc import Sequence

import streamlit as st

from prosa.core.messages import page
from prosa.core.resources import TOPIC_FIELD
from prosa.events import MemorySaved
from prosa.ui import markup
from prosa.ui.board_panels import offer_boards
from prosa.ui.result import show_result
from prosa.ui.thread import Exchange
from prosa.ui.verdicts import offer_verdicts
from prosa.ui.visit import Visit

_COUNT_AFTER_SECONDS = 3
_LONG_SECONDS = 20


def offer_questions(visit: Visit, questions: Sequence[str], key: str, database: str | None = None) -> None:
    with st.container(key=key, horizontal=True, gap="xsmall"):
        for place, question in enumerate(questions):
            st.button(
                markup.label(question),
                f"ask_{key}_{place}",
                wrap=True,
                on_click=visit.ask,
                args=(question, database),
            )


def _around_suggestions(exchange: Exchange) -> tuple[str, str]:
    """The text before and after its list of suggestions, whose place the buttons take."""
    if not exchange.suggestions:
        return exchange.text, ""
    before, _, after = exchange.text.partition(
        "".join(f"\n- {question}" for question in exchange.suggestions)
    )
    return before, after.strip()


def show_words(visit: Visit, exchange: Exchange) -> None:
    parts = [markup.tag("p", "notice", notice) for notice in dict.fromkeys(exchange.notices)]
    if text := _around_suggestions(exchange)[0]:
        parts.append(markup.answer(text, by_model=exchange.source not in ("direct", "verified")))
    elif exchange.running:
        parts.append(_progress(visit, exchange))
    if problem := exchange.problem:
        parts.append(markup.problem(problem.message, problem.reference, visit.language, exchange.cause))
    elif not exchange.running and not exchange.source:
        parts.append(markup.tag("p", "notice", visit.say(page.STOPPED)))
    st.html(f'<div class="prosa-words">{"".join(parts)}</div>')


def _progress(visit: Visit, exchange: Exchange) -> str:
    if exchange.sent_at is None and exchange is not next(iter(visit.thread.running), None):
        return markup.tag("p", "notice", visit.say(page.WAITING_ITS_TURN))
    status = exchange.status or visit.say(page.WORKING)
    seconds = int(time.monotonic() - exchange.sent_at) if exchange.sent_at else 0
    if seconds >= _COUNT_AFTER_SECONDS:
        status = visit.say(page.ELAPSED, status=status, seconds=seconds)
    advice = markup.tag("p", "notice", visit.say(page.TAKING_LONG)) if seconds >= _LONG_SECONDS else ""
    return markup.tag("p", "progress", status) + advice


def show_results(visit: Visit, exchange: Exchange) -> None:
    with st.container():
        for result in list(exchange.results):
            show_result(visit, result, titled=len(exchange.results) > 1)


def show_answer(visit: Visit, exchange: Exchange) -> None:
    with st.container():
        show_words(visit, exchange)
    show_results(visit, exchange)
    if exchange.suggestions:
        offer_questions(visit, exchange.suggestions, f"suggestions_{exchange.key}")
    if closing := _around_suggestions(exchange)[1]:
        markup.show("notice", closing)
    with st.container(horizontal=True, vertical_alignment="center"):
        if exchange.source:
            offer_verdicts(visit, exchange)
            if exchange.results:
                offer_boards(visit, exchange)
        elif exchange is visit.thread.exchanges[-1]:
            again = visit.say(page.TRY_AGAIN)
            st.button(
                again,
                f"again_{exchange.key}",
                icon=":material/refresh:",
                size="medium",
                on_click=visit.ask,
                args=(exchange.question, exchange.database),
            )
        if exchange.remembered:
            writes = (_describe(visit, saved) for saved in exchange.remembered)
            st.html("".join(markup.tag("p", "remembered", write) for write in writes))


def _describe(visit: Visit, saved: MemorySaved) -> str:
    # The topic is saved on every turn, and only repeats the question above it.
    if saved.field == TOPIC_FIELD:
        return visit.say(page.TOPIC_REMEMBERED)
    return visit.say(page.REMEMBERED, field=visit.say(page.MEMORY_FIELDS[saved.field]), value=saved.value)
