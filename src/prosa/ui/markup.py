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
_CODE = re.compile(r"`([^`\n]+)`")
_FENCED = re.compile(r"^```\w*\n(.*?)\n```$", re.MULTILINE | re.DOTALL)
_TABLE = re.compile(
    r"^(?P<head>(?=.*\|).+)\n(?=.*\|)(?=.*-)[-|: ]+$\n?(?P<body>(?:(?=.*\|).+\n?)*)", re.MULTILINE
)
_CELL_EDGE = re.compile(r"(?<!\\)\|")


def tag(name: str, style: str, text: str) -> str:
    return f'<{name} class="prosa-{style}">{escape(text)}</{name}>'


def show(style: str, text: str) -> None:
    """A paragraph, in one of the styles of page.css."""
    st.html(tag("p", style, text))


def show_title(text: str) -> None:
    st.html(tag("h1", "title", text))


def answer(text: str, *, by_model: bool) -> str:
    """Models write bold, code, headings, bullets and tables unasked. It is the only markup that they get."""
    html = escape(text)
    if by_model:
        html = _FENCED.sub(r"<code>\1</code>", html)
        html = _TABLE.sub(_table, html)
        html = _CODE.sub(r"<code>\1</code>", html)
        for pattern in (_HEADING, _BOLD):
            html = pattern.sub(r"<strong>\1</strong>", html)
        html = _BULLET.sub(r"\1• ", html)
    html = html.replace("\n\n", '\n<span class="prosa-gap"></span>')
    return f'<div class="prosa-answer">{html}</div>'


def _table(found: re.Match[str]) -> str:
    def row(line: str, kind: str) -> str:
        cells = _CELL_EDGE.split(line.strip().removeprefix("|").removesuffix("|"))
        return "<tr>" + "".join(f"<{kind}>{cell.strip()}</{kind}>" for cell in cells) + "</tr>"

    rows = [row(found["head"], "th"), *(row(line, "td") for line in found["body"].split("\n") if line)]
    return "<table>" + "".join(rows).replace("\\|", "|") + "</table>"


def label(text: str) -> str:
    """For a button: a code span, inside which Markdown reads nothing. page.css gives it the usual font."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {one_line(text)} {fence}"


def show_brand() -> None:
    st.html('<div class="prosa-brand"><img src="logo.svg" alt="">Prosa</div>')


def problem(message: str, reference: str | None, language: Language, cause: str | None = None) -> str:
    why = tag("strong", "cause", cause) if cause else ""
    note = tag("span", "reference", page.REFERENCE.say(language, reference=reference)) if reference else ""
    return f'<div class="prosa-failure" role="alert"><span>{escape(message)}</span>{why}{note}</div>'
