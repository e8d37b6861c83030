"""The list of boards, and one board with its cards."""

import secrets
from datetime import UTC, datetime
from functools import partial
from http import HTTPStatus
from typing import get_args

import streamlit as st

from prosa.client import ApiError
from prosa.core.messages import team_page as words
from prosa.core.team import Board, BoardSummary, Card, ReportFormat
from prosa.presentation.formats import format_value
from prosa.ui import markup
from prosa.ui.browser import local_time
from prosa.ui.downloads import offer_downloads, show_download
from prosa.ui.place import Place
from prosa.ui.result import show_result
from prosa.ui.visit import Visit


def show_boards(visit: Visit) -> None:
    markup.show_title(visit.say(words.BOARDS))
    markup.show("hint", visit.say(words.BOARDS_HINT))
    for board in visit.client.boards():
        with st.container(key=f"board_{board.id}", border=True, gap=None):
            open_it = visit.action(visit.go, Place(board=board.id))
            st.button(
                markup.label(board.title), f"open_{board.id}", type="tertiary", wrap=True, on_click=open_it
            )
            _show_facts(visit, board)


def show_board(visit: Visit, board_id: str) -> None:
    try:
        board = visit.client.board(board_id, run=False)
    except ApiError as error:
        if error.status != HTTPStatus.NOT_FOUND:
            raise
        markup.show("warning", visit.say(words.BOARD_GONE))
        return
    markup.show_title(board.title)
    facts = st.empty()
    _offer_actions(visit, board)
    if not board.cards:
        markup.show("hint", visit.say(words.EMPTY_BOARD))

    def compute() -> tuple[datetime, dict[str, Card]]:
        facts.html(markup.tag("p", "progress", visit.say(words.COMPUTING)))
        cards = visit.client.board(board_id).cards
        # What is drawn is kept by the result's id, and these rows are new.
        for result in filter(None, (card.result for card in cards)):
            result.id = secrets.token_hex(8)
        return datetime.now(UTC), {card.id: card for card in cards}

    # Arranging or renaming runs nothing again.
    moment, computed = visit.prepared(compute, "board", board_id, frozenset(card.id for card in board.cards))
    with facts.container():
        _show_facts(visit, board, visit.say(words.COMPUTED_AT, time=f"{local_time(moment):%H:%M}"))
    for card in board.cards:
        with st.container(key=f"card_{card.id}", gap="xsmall"):
            st.html(markup.tag("h2", "card", card.question))
            if (ran := computed.get(card.id)) and ran.result:
                show_result(visit, ran.result, stored=False)
            elif ran and ran.error:
                st.html(markup.problem(ran.error, None, visit.language))


def _show_facts(visit: Visit, board: BoardSummary, *more: str) -> None:
    audience = words.SHARED if board.shared_with or board.shared_by_link else words.PRIVATE
    facts = [visit.say(audience) if board.owned else visit.say(words.OWNED_BY, user=board.owner), *more]
    if subscription := board.subscription:
        due = local_time(subscription.next_at)
        day = format_value(due.date().isoformat(), "date", visit.language)
        facts.append(visit.say(words.NEXT_REPORT, day=day, time=f"{due:%H:%M}"))
    markup.show("quiet", " · ".join(facts))
    if subscription and subscription.error:
        st.html(markup.problem(subscription.error, None, visit.language))


def _offer_actions(visit: Visit, board: Board) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        visit.offer(words.REFRESH, "refresh", "refresh", visit.refresh)
        if board.owned:
            visit.offer(words.ARRANGE, "arrange", "swap_vert", visit.open_panel, "arrange", board.id)
            visit.offer(words.SHARE, "share", "share", visit.open_panel, "share", board.id)
        visit.offer(words.SUBSCRIBE, "subscribe", "mail", visit.open_panel, "subscribe", board.id)
        sign = partial(visit.client.board_link, board.id)
        offer_downloads(visit, board.id, get_args(ReportFormat), sign, slow=True)
    with st.container():
        show_download(visit, board.id)
