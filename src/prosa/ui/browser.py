"""What a tab reports, and what it is told. The browser, not this server, knows who is in it and where."""

from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

import streamlit as st

from prosa.core.messages import Language, page
from prosa.core.resources import MAX_MEMORY_CHARS
from prosa.ui.components import browser_orders, browser_reports
from prosa.ui.place import PAGE_PARAMETERS


@dataclass(frozen=True, slots=True)
class Report:
    arrival: str
    """New with each report."""
    session: str
    dead_link: bool
    address: str


def listen(language: Language) -> Report | None:
    """None until the browser's first report."""
    words = {"away": page.SERVER_AWAY.say(language), "lost": page.ACTION_LOST.say(language)}
    found = browser_reports()(key="browser", data=words, on_found_change=lambda: None).get("found")
    return Report(**found) if found else None


def tell(
    report: Report, language: Language, address: str, *, keep: str | None = None, scene: str = ""
) -> None:
    """`keep` is a session to store. A change of `scene` puts the focus on the field to type in."""
    orders = {
        "arrival": report.arrival,
        "address": address,
        "pages": PAGE_PARAMETERS,
        "keep": keep,
        "scene": scene,
        "language": language,
        "memory_limit": MAX_MEMORY_CHARS,
    }
    browser_orders()(key="orders", data=orders)


def local_time(moment: datetime) -> datetime:
    return moment.astimezone(timezone(-timedelta(minutes=st.context.timezone_offset or 0)))
