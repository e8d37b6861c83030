"""The side of the page: conversations, the database, and the way to each panel."""

import streamlit as st

from prosa.messages import page
from prosa.ui import markup, panels
from prosa.ui.signing_in import sign_out
from prosa.ui.visit import Visit

_PANELS = (
    (page.TABLES, ":material/table:", panels.show_tables),
    (page.MEMORY, ":material/person:", panels.show_memory),
    (page.HELP, ":material/help:", panels.show_help),
)


def show_sidebar(visit: Visit) -> None:
    with st.sidebar:
        markup.show_brand()
        new = visit.say(page.NEW_CONVERSATION)
        st.button(
            new, icon=":material/add:", type="primary", width="stretch", on_click=visit.open, args=(None,)
        )
        _pick_database(visit)
        with st.container(key="conversations", gap=None):
            _list_conversations(visit)
        with st.container(key="panels", gap=None):
            pressed = [
                (visit.say(title), show)
                for title, icon, show in _PANELS
                if st.button(visit.say(title), icon=icon, type="tertiary", width="stretch")
            ]
            leave = visit.say(page.SIGN_OUT)
            st.button(
                leave,
                icon=":material/logout:",
                type="tertiary",
                width="stretch",
                on_click=sign_out,
                args=(visit,),
            )
            if not visit.me.has_model:
                markup.show("mode", visit.say(page.DIRECT_MODE))
    for title, show in pressed:
        st.dialog(title, position="right", on_dismiss="rerun")(show)(visit)


def _pick_database(visit: Visit) -> None:
    choices = [None, *visit.databases] if len(visit.databases) > 1 else visit.databases
    chosen = st.selectbox(
        visit.say(page.DATABASE),
        range(len(choices)),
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
            st.button(
                markup.label(summary.title),
                key=f"conversation_{summary.id}",
                type="tertiary",
                width="stretch",
                on_click=visit.open,
                args=(summary.id,),
            )
            if is_open:
                _offer_deletion(visit, summary.id)
    if len(conversations) > visit.listed:
        st.button(visit.say(page.MORE_CONVERSATIONS), type="tertiary", on_click=visit.list_more)


def _offer_deletion(visit: Visit, conversation_id: str) -> None:
    def delete() -> None:
        visit.thread.stop()
        visit.client.delete_conversation(conversation_id)
        visit.open(None)

    with st.popover(visit.say(page.DELETE_CONVERSATION), icon=":material/delete:", type="tertiary"):
        st.button(visit.say(page.CONFIRM_DELETION), type="primary", on_click=delete)
