"""Buttons that make the browser fetch a file."""

import secrets
from collections.abc import Callable, Sequence
from typing import TypeVar

import streamlit as st

from prosa.core.messages import page
from prosa.core.resources import ExportLink
from prosa.ui.components import downloader
from prosa.ui.visit import Visit

Format = TypeVar("Format", bound=str)


def offer_downloads(
    visit: Visit, key: str, formats: Sequence[Format], sign: Callable[[Format], ExportLink], *, slow: bool
) -> None:
    """The link is signed at the click: one made with the page would have expired by then."""

    def start(kind: Format) -> None:
        visit.downloads[key] = {"url": f".{sign(kind).url}", "identity": secrets.token_hex(8)}
        if slow:
            visit.tell(page.PREPARING_FILE)

    with st.container(horizontal=True, wrap=False, width="content", gap="xsmall"):
        for kind in formats:
            st.button(
                kind.upper(),
                f"{kind}_{key}",
                icon=":material/download:",
                size="medium",
                on_click=visit.action(start, kind),
            )


def show_download(visit: Visit, key: str) -> None:
    """Where a refusal appears. It stays on the page, so that a rerun cannot overtake the browser."""
    visit.show_news()
    if data := visit.downloads.get(key):
        downloader()(key=f"download_{key}", data=data)
