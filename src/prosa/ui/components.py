"""The few parts that run in the browser. Their code is fixed; values reach them only as data."""

from functools import cache
from pathlib import Path

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

ASSETS = Path(__file__).parent / "assets"


@cache
def asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


@cache
def browser_reports() -> ComponentRenderer:
    return st.components.v2.component("prosa_browser", js=asset("browser.js"))


@cache
def browser_orders() -> ComponentRenderer:
    return st.components.v2.component("prosa_page", js=asset("page.js"))


@cache
def scroller() -> ComponentRenderer:
    return st.components.v2.component("prosa_scroll", js=asset("scroll.js"))


@cache
def sortable_table() -> ComponentRenderer:
    frame = '<div class="frame" tabindex="0"></div>'
    return st.components.v2.component("prosa_table", html=frame, css=asset("table.css"), js=asset("table.js"))


@cache
def downloader() -> ComponentRenderer:
    notice = '<p class="prosa-failure" role="alert" hidden></p>'
    return st.components.v2.component(
        "prosa_download", html=notice, js=asset("download.js"), isolate_styles=False
    )
