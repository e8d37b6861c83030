"""Putting other people's text on the page, as text.

Streamlit reads nearly every string as Markdown, with images, links and LaTeX. Whatever comes from a
row, a name, a question or a model must go through this module or a component's `textContent`.
"""

import re
from html import escape

import streamlit as st

from prosa.core.messages import Language, page
from prosa.core.text import one_line

_BOLD = re.compile(r"\*\*(?=\S)([^*\n]+)(?<=\S)\*\*")
_HEADING = re.compile(r"^#{2,6} (.+)", re.MULTILINE)
_BULLET = re.compile(r"^( *)\* ", re.MULTILINE)


def tag(name: str, style: str, text: str) -> str:
    return f'<{name} class="prosa-{style}">{escape(text)}</{name}>'


def show(style: str, text: str) -> None:
    """A paragraph, in one of the styles of page.css."""
    st.html(tag("p", style, text))


def answer(text: str, *, by_model: bool) -> str:
    """Models write bold, headings and bullets unasked. It is the only markup that they get."""
    html = escape(text)
    if by_model:
        for pattern in (_HEADING, _BOLD):
            html = pattern.sub(r"<strong>\1</strong>", html)
        html = _BULLET.sub(r"\1• ", html)
    html = html.replace("\n\n", '\n<span class="prosa-gap"></span>')
    return f'<p class="prosa-answer">{html}</p>'


def label(text: str) -> str:
    """For a button: a code span, inside which Markdown reads nothing. page.css gives it the usual font."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {one_line(text)} {fence}"


def show_brand() -> None:
    st.html('<div class="prosa-brand"><img src="logo.svg" alt="">Prosa</div>')


def problem(message: str, reference: str | None, language: Language) -> str:
    note = tag("span", "reference", page.REFERENCE.say(language, reference=reference)) if reference else ""
    return f'<div class="prosa-failure" role="alert"><span>{escape(message)}</span>{note}</div>'
