"""What opens over the page. Each has a name in the address, so a restart leaves it open."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import streamlit as st

from prosa.core.messages import Sentence, page, team_page
from prosa.ui import board_panels, reviews, verdicts
from prosa.ui.components import asset
from prosa.ui.memory import show_memory
from prosa.ui.schema import show_schema
from prosa.ui.visit import Visit


@dataclass(frozen=True, slots=True)
class Panel:
    title: Sentence
    show: Callable[[Visit], None]
    position: Literal["right", "center"] = "center"
    width: Literal["small", "medium"] = "small"


def _show_help(visit: Visit) -> None:
    _title, _, body = asset("ajuda.md" if visit.language == "pt-BR" else "help.md").partition("\n")
    with st.container(key="help"):
        st.markdown(body, anchors=False)


PANELS = {
    "tables": Panel(page.TABLES, show_schema, "right"),
    "memory": Panel(page.MEMORY, show_memory, "right"),
    "help": Panel(page.HELP, _show_help, "right", "medium"),
    "right": Panel(team_page.MARK_TITLE, verdicts.show_marking),
    "wrong": Panel(team_page.WRONG, verdicts.show_complaint),
    "editor": Panel(team_page.EDITOR_TITLE, reviews.show_editor, "right", "medium"),
    "pin": Panel(team_page.PIN_TITLE, board_panels.show_pinning),
    "share": Panel(team_page.SHARE, board_panels.show_sharing),
    "arrange": Panel(team_page.ARRANGE, board_panels.show_arranging, "right"),
    "subscribe": Panel(team_page.SUBSCRIBE, board_panels.show_subscribing),
}


def show_panel(visit: Visit) -> None:
    place = visit.place
    if not (panel := PANELS.get(place.panel or "")):
        return

    @st.dialog(
        visit.say(panel.title), position=panel.position, width=panel.width, on_dismiss=visit.open_panel
    )
    def show() -> None:
        # One of its buttons has closed it, and a dialog alone is redrawn for those.
        if visit.place != place:
            st.rerun()
        with st.container(key="panel"), visit.failing_alone():
            panel.show(visit)
        visit.show_news()

    show()
