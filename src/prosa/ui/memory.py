"""The panel of what is remembered about the user."""

from collections.abc import Mapping
from zlib import crc32

import streamlit as st

from prosa.core.messages import page
from prosa.core.resources import MAX_MEMORY_CHARS, MEMORY_FIELDS
from prosa.ui import markup
from prosa.ui.verdicts import show_marks, tell_what_curators_read
from prosa.ui.visit import Visit


def show_memory(visit: Visit) -> None:
    markup.show("hint", visit.say(page.MEMORY_HINT))
    stored = dict.fromkeys(MEMORY_FIELDS, "") | visit.client.memory()
    with st.form("memory", border=False):
        for name, value in stored.items():
            st.text_area(visit.say(page.MEMORY_FIELDS[name]), value, key=_key(name, value), height="content")
        st.form_submit_button(
            visit.say(page.SAVE), type="primary", on_click=visit.action(_save, visit, stored)
        )
    # A new key closes it once there is nothing left to erase.
    filled = any(stored.values())
    with st.popover(visit.say(page.ERASE_MEMORY), key=f"erase_{filled}", disabled=not filled):
        st.button(visit.say(page.CONFIRM_ERASURE), type="primary", on_click=visit.action(_erase, visit))
    tell_what_curators_read(visit)
    show_marks(visit)


def _key(name: str, stored: str) -> str:
    """A field starts afresh when what is stored changes, and otherwise keeps what was typed."""
    return f"memory_{name}_{crc32(stored.encode())}"


def _save(visit: Visit, shown: Mapping[str, str]) -> None:
    """Only what was edited here: another tab may have changed the rest."""
    typed = {name: st.session_state[_key(name, value)] for name, value in shown.items()}
    edited = {name: value for name, value in typed.items() if value != shown[name]}
    if too_long := next((name for name, value in edited.items() if len(value) > MAX_MEMORY_CHARS), None):
        field = visit.say(page.MEMORY_FIELDS[too_long])
        visit.warn(visit.say(page.MEMORY_TOO_LONG, field=field, limit=MAX_MEMORY_CHARS))
        return
    visit.client.update_memory(edited)
    visit.tell(page.SAVED)


def _erase(visit: Visit) -> None:
    visit.client.erase_memory()
    visit.tell(page.ERASED)
