"""The side of the page: conversations, the database, and the way to everything else."""

from collections.abc import Callable
from datetime import UTC, date, datetime
from itertools import groupby

import streamlit as st

from prosa.core.caller import OWNER
from prosa.core.messages import page, team_page
from prosa.core.resources import MAX_TITLE_CHARS, ConversationSummary
from prosa.presentation.formats import format_value
from prosa.ui import markup
from prosa.ui.browser import local_time
from prosa.ui.panels import PANELS
from prosa.ui.place import Place
from prosa.ui.signing_in import sign_out
from prosa.ui.visit import CONVERSATIONS_PER_PAGE, Visit

_PANEL_ICONS = {"tables": "table", "memory": "person", "help": "help"}


def show_sidebar(visit: Visit) -> None:
    with st.sidebar:
        markup.show_brand()
        new = visit.say(page.NEW_CONVERSATION)
        st.button(
            new,
            "new",
            icon=":material/add:",
            type="primary",
            width="stretch",
            on_click=visit.start_conversation,
        )
        _pick_database(visit)
        search = st.text_input(
            visit.say(page.SEARCH_CONVERSATIONS),
            key="search",
            type="search",
            placeholder=visit.say(page.SEARCH_CONVERSATIONS),
            label_visibility="collapsed",
            live=True,
            max_chars=100,
        )
        with st.container(key="conversations", gap=None), visit.failing_alone():
            _list_conversations(visit, search)
        with st.container(key="panels", gap=None):
            _entry(
                visit.say(team_page.BOARDS),
                "boards",
                visit.action(visit.go, Place(view="boards")),
                "dashboard",
            )
            if visit.me.curator:
                review = visit.action(visit.go, Place(view="reviews"))
                _entry(visit.say(team_page.REVIEWS), "reviews", review, "fact_check")
            for name, icon in _PANEL_ICONS.items():
                _entry(
                    visit.say(PANELS[name].title), f"open_{name}", visit.action(visit.open_panel, name), icon
                )
            user = "" if visit.me.user == OWNER.user else f" ({markup.label(visit.me.user)})"
            _entry(visit.say(page.SIGN_OUT) + user, "sign_out", visit.action(sign_out, visit), "logout")
            if not visit.me.has_model:
                markup.show("mode", visit.say(page.DIRECT_MODE))


def _entry(label: str, key: str, on_click: Callable[[], None], icon: str | None = None) -> None:
    st.button(
        label, key, on_click=on_click, icon=icon and f":material/{icon}:", type="tertiary", width="stretch"
    )


def _pick_database(visit: Visit) -> None:
    thread = visit.thread
    choices: list[str | None] = [None, *visit.databases] if len(visit.databases) > 1 else [*visit.databases]
    # One that is no longer served stays in sight: its questions fail, and none goes to another.
    if thread.database and thread.database not in choices:
        choices.append(thread.database)

    def choose() -> None:
        chosen = choices[st.session_state.database]
        if thread.id:
            visit.client.set_conversation_database(thread.id, chosen)
        thread.database = chosen

    st.session_state.database = choices.index(thread.database) if thread.database else 0
    st.selectbox(
        visit.say(page.DATABASE),
        range(len(choices)),
        format_func=lambda place: choices[place] or visit.say(page.ANY_DATABASE),
        key="database",
        disabled=bool(thread.running),
        on_change=visit.action(choose),
    )


def _list_conversations(visit: Visit, search: str) -> None:
    def list_more() -> None:
        visit.listed += CONVERSATIONS_PER_PAGE

    stored = visit.client.conversations(limit=visit.listed + 1, search=search)
    listed = stored[: visit.listed] if search else _with_unsaved(visit, stored[: visit.listed])
    if not listed:
        markup.show("quiet", visit.say(page.NO_CONVERSATION_FOUND if search else page.NO_CONVERSATIONS))
    for day, summaries in groupby(listed, lambda summary: local_time(summary.updated_at).date()):
        markup.show("heading", _name_of(visit, day))
        for summary in summaries:
            is_open = visit.place.is_conversation and summary.id == visit.thread.id
            with st.container(
                key="open_conversation" if is_open else None, horizontal=True, wrap=False, gap=None
            ):
                resume = visit.action(visit.go, Place(summary.id))
                _entry(markup.label(summary.title), f"conversation_{summary.id}", resume)
                if is_open:
                    _offer_changes(visit, summary)
    if len(stored) > visit.listed:
        _entry(visit.say(page.MORE_CONVERSATIONS), "more", list_more, "expand_more")


def _with_unsaved(visit: Visit, stored: list[ConversationSummary]) -> list[ConversationSummary]:
    """A conversation is stored when its first answer ends."""
    known = {summary.id for summary in stored}
    unsaved = {
        thread.id: ConversationSummary(
            id=thread.id, title=first.question[:MAX_TITLE_CHARS], updated_at=datetime.now(UTC)
        )
        for thread in (visit.thread, *visit.desk.busy)
        if thread.id and thread.id not in known and (first := thread.exchanges[0]).sent_at and not first.id
    }
    return [*unsaved.values(), *stored]


def _name_of(visit: Visit, day: date) -> str:
    name = {0: page.TODAY, 1: page.YESTERDAY}.get((local_time(datetime.now(UTC)).date() - day).days)
    return visit.say(name) if name else format_value(day.isoformat(), "date", visit.language)


def _offer_changes(visit: Visit, summary: ConversationSummary) -> None:
    # A new key closes the menu once the title has changed.
    key = f"{summary.id}_{summary.title}"

    def rename() -> None:
        if title := st.session_state[f"title_{key}"].strip():
            visit.client.rename_conversation(summary.id, title)

    def delete() -> None:
        visit.start_conversation()
        visit.client.delete_conversation(summary.id)

    menu = visit.say(page.CONVERSATION_MENU)
    busy = bool(visit.thread.running)
    with st.popover(menu, icon=":material/more_horiz:", type="tertiary", key=f"menu_{key}", disabled=busy):
        with st.form("rename", border=False):
            st.text_input(visit.say(page.TITLE), summary.title, MAX_TITLE_CHARS, f"title_{key}")
            st.form_submit_button(visit.say(page.RENAME), width="stretch", on_click=visit.action(rename))
        st.button(
            visit.say(page.CONFIRM_DELETION),
            "delete_conversation",
            icon=":material/delete:",
            type="tertiary",
            on_click=visit.action(delete),
        )
