"""Changing a board: pinning, arranging, sharing and subscribing."""

from typing import get_args

import streamlit as st

from prosa.core.messages import page
from prosa.core.messages import team_page as words
from prosa.core.messages.team import NO_ADDRESS, NO_MAIL_SERVER
from prosa.core.resources import MAX_TITLE_CHARS
from prosa.core.team import BoardSummary, Card, Frequency
from prosa.ui import markup
from prosa.ui.place import Place
from prosa.ui.thread import Exchange
from prosa.ui.visit import Visit


def offer_boards(visit: Visit, exchange: Exchange) -> None:
    def share() -> None:
        assert exchange.id
        if exchange.board_id not in {board.id for board in visit.client.boards()}:
            exchange.board_id = visit.client.share_answer(exchange.id).id
        visit.open_panel("share", exchange.board_id)

    visit.offer(words.PIN, f"pin_{exchange.id}", "keep", visit.open_panel, "pin", exchange.id)
    visit.offer(words.SHARE, f"share_{exchange.id}", "share", share)


def show_pinning(visit: Visit) -> None:
    answer_id, key = visit.subject, f"card_title_{visit.subject}"
    proposed = visit.client.preview_mark(answer_id).question

    def pin(board: BoardSummary | None) -> None:
        # The first half of a double click has closed the panel.
        if not visit.place.panel:
            return
        name = st.session_state.new_board.strip()
        if not (board or name):
            visit.warn(visit.say(words.NEEDS_TITLE))
            return
        board = board or visit.client.create_board(name)
        for exchange in visit.thread.with_id(answer_id):
            for result in exchange.results:
                part = result.title if len(exchange.results) > 1 else ""
                title = " · ".join(filter(None, [st.session_state[key].strip() or proposed, part]))
                visit.client.pin(board.id, result.id, title)
        visit.tell(words.PINNED, title=board.title)
        visit.open_panel()

    st.text_input(visit.say(words.CARD_TITLE), proposed, key=key)
    for board in visit.client.boards():
        if board.owned:
            label, choose = markup.label(board.title), visit.action(pin, board)
            st.button(label, f"pin_to_{board.id}", icon=":material/keep:", width="stretch", on_click=choose)
    with st.form("new_board_form", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(visit.say(words.NEW_BOARD), key="new_board", max_chars=MAX_TITLE_CHARS)
        st.form_submit_button(
            visit.say(words.CREATE_AND_PIN), type="primary", on_click=visit.action(pin, None)
        )


def show_sharing(visit: Visit) -> None:
    board, state = visit.client.board(visit.subject, run=False), st.session_state

    def set_link() -> None:
        visit.client.change_board(board.id, shared_by_link=state.by_link)

    def set_people() -> None:
        """Only this click's change, since another tab may have made its own."""
        now = set(visit.client.board(board.id, run=False).shared_with)
        added, removed = (
            set(state.people) - set(board.shared_with),
            set(board.shared_with) - set(state.people),
        )
        visit.client.change_board(board.id, shared_with=sorted((now | added) - removed))

    link = f"{(st.context.url or '').rstrip('/')}/?{Place(board=board.id).address}"
    markup.show("hint", visit.say(words.SHARE_HINT))
    st.code(link, language=None, wrap_lines=True)
    state.by_link, state.people = board.shared_by_link, board.shared_with
    st.toggle(visit.say(words.BY_LINK), key="by_link", on_change=visit.action(set_link))
    st.multiselect(
        visit.say(words.PEOPLE),
        sorted({*visit.client.colleagues(), *board.shared_with}),
        key="people",
        placeholder=visit.say(words.CHOOSE_PEOPLE),
        on_change=visit.action(set_people),
    )


def show_arranging(visit: Visit) -> None:
    board = visit.client.board(visit.subject, run=False)

    def rename() -> None:
        if title := st.session_state.board_title.strip():
            visit.client.change_board(board.id, title=title)

    def delete() -> None:
        visit.go(Place(view="boards"))
        visit.client.delete_board(board.id)

    st.text_input(
        visit.say(words.BOARD_TITLE),
        board.title,
        MAX_TITLE_CHARS,
        "board_title",
        on_change=visit.action(rename),
    )
    for card in board.cards:
        _arrange_card(visit, board.id, card, [card.id for card in board.cards])
    with st.popover(visit.say(words.DELETE_BOARD), icon=":material/delete:"):
        st.button(visit.say(words.CONFIRM_BOARD_DELETION), type="primary", on_click=visit.action(delete))


def _arrange_card(visit: Visit, board_id: str, card: Card, order: list[str]) -> None:
    key, place = f"card_title_{card.id}", order.index(card.id)

    def rename() -> None:
        if question := st.session_state[key].strip():
            visit.client.change_card(board_id, card.id, question=question)

    def move(to: int) -> None:
        moved = [other for other in order if other != card.id]
        moved.insert(to, card.id)
        visit.client.change_board(board_id, card_order=moved)

    with st.container(key=f"entry_{card.id}", border=True):
        title = visit.say(words.CARD_TITLE)
        st.text_input(
            title, card.question, key=key, label_visibility="collapsed", on_change=visit.action(rename)
        )
        with st.container(horizontal=True):
            if place > 0:
                visit.offer(words.MOVE_UP, f"up_{card.id}", "arrow_upward", move, place - 1)
            if place < len(order) - 1:
                visit.offer(words.MOVE_DOWN, f"down_{card.id}", "arrow_downward", move, place + 1)
            unpin = visit.action(visit.client.unpin, board_id, card.id)
            with st.popover(
                visit.say(words.REMOVE_CARD), type="tertiary", size="small", key=f"offer_unpin_{card.id}"
            ):
                st.button(
                    visit.say(words.CONFIRM_REMOVAL), f"unpin_{card.id}", type="primary", on_click=unpin
                )


def show_subscribing(visit: Visit) -> None:
    board, me = visit.client.board(visit.subject, run=False), visit.client.me()

    def save() -> None:
        if frequency := choices[st.session_state.frequency]:
            visit.client.subscribe(board.id, frequency)
        else:
            visit.client.unsubscribe(board.id)
        visit.open_panel()

    if me.sends_mail and me.email:
        markup.show("hint", visit.say(words.SUBSCRIBE_HINT, email=me.email))
    else:
        markup.show("warning", visit.say(NO_ADDRESS if me.sends_mail else NO_MAIL_SERVER))
        if not board.subscription:
            return
    choices: list[Frequency | None] = [None, *get_args(Frequency)]
    with st.form("subscription", border=False):
        st.radio(
            visit.say(words.FREQUENCY),
            range(len(choices)),
            choices.index(board.subscription.frequency if board.subscription else None),
            lambda place: visit.say(words.FREQUENCIES[choices[place]]),
            key="frequency",
        )
        st.form_submit_button(visit.say(page.SAVE), type="primary", on_click=visit.action(save))
