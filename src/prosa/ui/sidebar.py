"""The side of the page: conversations, the database, and the way to each panel."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import streamlit as st

from prosa.core.caller import OWNER
from prosa.core.messages import page
from prosa.ui import markup, panels
from prosa.ui.signing_in import sign_out
from prosa.ui.visit import Visit

_PANELS = {
    page.TABLES: ("table", panels.show_tables),
    page.MEMORY: ("person", panels.show_memory),
    page.HELP: ("help", panels.show_help),
}


def show_sidebar(visit: Visit) -> None:
    with st.sidebar:
        markup.show_brand()
        new = visit.say(page.NEW_CONVERSATION)
        st.button(
            new, icon=":material/add:", type="primary", width="stretch", on_click=lambda: visit.open(None)
        )
        _pick_database(visit)
        with st.container(key="conversations", gap=None), visit.failing_alone():
            _list_conversations(visit)
        with st.container(key="panels", gap=None):
            for title, (icon, _) in _PANELS.items():
                _entry(visit.say(title), partial(visit.open_panel, title), icon=f":material/{icon}:")
            name = "" if visit.me.user == OWNER.user else f" ({markup.label(visit.me.user)})"
            _entry(visit.say(page.SIGN_OUT) + name, partial(sign_out, visit), icon=":material/logout:")
            if not visit.me.has_model:
                markup.show("mode", visit.say(page.DIRECT_MODE))


def show_panel(visit: Visit) -> None:
    if visit.panel:
        _, show = _PANELS[visit.panel]
        width: Literal["small", "medium"] = "medium" if visit.panel == page.HELP else "small"
        dialog = st.dialog(visit.say(visit.panel), position="right", width=width, on_dismiss=visit.open_panel)
        dialog(show)(visit)


def _entry(
    label: str, on_click: Callable[[], None], *, key: str | None = None, icon: str | None = None
) -> None:
    st.button(label, key, on_click=on_click, icon=icon, type="tertiary", width="stretch")


def _pick_database(visit: Visit) -> None:
    choices = [None, *visit.databases] if len(visit.databases) > 1 else visit.databases
    chosen = st.selectbox(
        visit.say(page.DATABASE),
        range(len(choices)),
        choices.index(visit.database) if visit.database else 0,
        format_func=lambda place: choices[place] or visit.say(page.ANY_DATABASE),
        key="database",
    )
    visit.database = choices[chosen]


def _list_conversations(visit: Visit) -> None:
    markup.show("heading", visit.say(page.CONVERSATIONS))
    conversations = visit.conversations()
    if not conversations:
        markup.show("quiet", visit.say(page.NO_CONVERSATIONS))
    for summary in conversations[: visit.listed]:
        is_open = summary.id == visit.thread.id
        with st.container(
            key="open_conversation" if is_open else None, horizontal=True, wrap=False, gap=None
        ):
            _entry(
                markup.label(summary.title), partial(visit.open, summary.id), key=f"conversation_{summary.id}"
            )
            if is_open:
                _offer_deletion(visit, summary.id)
    if len(conversations) > visit.listed:
        _entry(visit.say(page.MORE_CONVERSATIONS), visit.list_more, icon=":material/expand_more:")


def _offer_deletion(visit: Visit, conversation_id: str) -> None:
    def delete() -> None:
        visit.thread.stop()
        visit.client.delete_conversation(conversation_id)
        visit.open(None)

    with st.popover(visit.say(page.DELETE_CONVERSATION), icon=":material/delete:", type="tertiary"):
        st.button(visit.say(page.CONFIRM_DELETION), type="primary", width="stretch", on_click=delete)
