"""One result: its doubts, chart, table, downloads and SQL."""

from functools import partial
from typing import get_args

import streamlit as st

from prosa.core.messages import page
from prosa.core.resources import ExportFormat
from prosa.events import ChatResult
from prosa.presentation.formats import format_cell, format_value, split_long_decimals
from prosa.ui import markup
from prosa.ui.chart import chart_spec
from prosa.ui.components import sortable_table
from prosa.ui.downloads import offer_downloads, show_download
from prosa.ui.table import table_data
from prosa.ui.visit import Visit


@st.fragment
def show_result(visit: Visit, result: ChatResult, *, stored: bool = True) -> None:
    """A fragment: its controls redraw this result alone. Only a `stored` one can be downloaded."""
    for warning in result.warnings:
        markup.show("warning", warning.message)
    count = format_value(len(result.rows), "integer", visit.language)
    with st.container(key=f"result_{result.id}", border=True):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            rows = {0: page.NO_ROWS, 1: page.ONE_ROW}.get(len(result.rows), page.ROWS)
            origin = f" · {result.database}" if len(visit.databases) > 1 else ""
            markup.show("quiet", visit.say(rows, count=count) + origin)
            kind = _choose_kind(visit, result)
            if stored and result.rows:
                sign = partial(visit.client.export_link, result.id)
                offer_downloads(visit, result.id, get_args(ExportFormat), sign, slow=result.truncated)
        show_download(visit, result.id)
        if result.truncated:
            markup.show("warning", visit.say(page.ROWS_CUT, count=count))
        if kind == "number":
            _show_numbers(visit, result)
        elif kind != "none":
            _show_chart(visit, result, kind)
        # A lone number needs no table to say it again.
        if result.rows and not (kind == "number" and len(result.columns) == len(result.chart.y)):
            columns = visit.prepared(lambda: table_data(result, visit.language), "table", result.id)
            data = {"identity": result.id, "columns": columns, "short": kind != "none"}
            sortable_table()(key=f"table_{result.id}", data=data)
        with st.expander(visit.say(page.SHOW_SQL), type="compact"):
            st.code(result.sql, language="sql", wrap_lines=True)


def _choose_kind(visit: Visit, result: ChatResult) -> str:
    if not result.chart.y:
        return "none"
    return st.segmented_control(
        visit.say(page.CHART),
        ["number", "none"] if len(result.rows) == 1 else ["bar", "line", "none"],
        default=result.chart.kind,
        required=True,
        format_func=lambda kind: visit.say(page.CHART_KINDS[kind]),
        key=f"kind_{result.id}",
        label_visibility="collapsed",
    )


def _show_chart(visit: Visit, result: ChatResult, kind: str) -> None:
    def names(*places: int | None) -> str:
        return ", ".join(result.columns[place].name for place in places if place is not None)

    chart = result.chart.model_copy(update={"kind": kind})
    # With only two columns, there is no doubt about which are drawn.
    if len(result.columns) > 2:
        caption = visit.say(page.CHART_CAPTION, measures=names(*chart.y), labels=names(chart.x, chart.series))
        markup.show("notice", caption)
    spec = visit.prepared(lambda: chart_spec(result, chart, visit.language), kind, result.id)
    st.vega_lite_chart(spec=spec, width="stretch")


def _show_numbers(visit: Visit, result: ChatResult) -> None:
    figures = []
    for index in result.chart.y:
        column = result.columns[index]
        text = format_cell(result.rows[0][index], column, visit.language)
        glance, tail = split_long_decimals(text, visit.language)
        large, small = markup.tag("span", "number", glance), markup.tag("span", "decimals", tail)
        figures.append(f"<div>{markup.tag('p', 'quiet', column.name)}{large}{small}</div>")
    st.html(f'<div class="prosa-numbers">{"".join(figures)}</div>')
