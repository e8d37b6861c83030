"""One result: its doubts, chart, table, downloads and SQL."""

from functools import partial
from typing import Any, get_args

import streamlit as st

from prosa.core.messages import Language, definitions, page
from prosa.core.resources import ExportFormat
from prosa.events import ChatResult
from prosa.presentation.definitions import definitions_line, definitions_text
from prosa.presentation.formats import format_cell, format_figure, format_value
from prosa.ui import markup
from prosa.ui.chart import chart_of, offer_charts, show_chart
from prosa.ui.components import sortable_table
from prosa.ui.downloads import offer_downloads, show_download
from prosa.ui.table import table_data
from prosa.ui.visit import Visit


@st.fragment
def show_result(visit: Visit, result: ChatResult, *, stored: bool = True, titled: bool = False) -> None:
    """A fragment: its controls redraw this result alone. Only a `stored` one can be downloaded."""
    count = format_value(len(result.rows), "integer", visit.language)
    with st.container(key=f"result_{result.id}", border=True):
        if titled and result.title:
            markup.show("heading", result.title)
        for warning in result.warnings:
            markup.show("warning", warning.message)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            rows = {0: page.NO_ROWS, 1: page.ONE_ROW}.get(len(result.rows), page.ROWS)
            origin = f" · {result.database}" if len(visit.databases) > 1 else ""
            markup.show("quiet", visit.say(rows, count=count) + origin)
            offer_charts(visit, result, stored=stored)
            if stored and result.rows:
                sign = partial(visit.client.export_link, result.id, **_order_of(result))
                offer_downloads(visit, result.id, get_args(ExportFormat), sign, slow=result.truncated)
        show_download(visit, result.id)
        if result.truncated:
            markup.show("warning", visit.say(page.ROWS_CUT, count=count))
        show_chart(visit, result)
        if result.rows and not _is_said_whole(result, visit.language):
            _show_table(visit, result, stored)
        if result.definitions:
            markup.show("quiet", definitions_line(result, visit.language))
            with st.expander(visit.say(definitions.SHOW), type="compact"):
                st.code(definitions_text(result, visit.language), language="sql", wrap_lines=True)
        with st.expander(visit.say(page.SHOW_SQL), type="compact"):
            st.code(result.sql, language="sql", wrap_lines=True)
            if result.expanded_sql:
                markup.show("quiet", visit.say(definitions.AS_RUN))
                st.code(result.expanded_sql, language="sql", wrap_lines=True)


def _is_said_whole(result: ChatResult, language: Language) -> bool:
    """Numbers on their own need no table to say them again, unless they were rounded."""
    cells = list(zip(result.rows[0], result.columns, strict=True))
    is_all = chart_of(result).kind == "number" and len(cells) == len(chart_of(result).y)
    return is_all and all(format_cell(*cell, language) == format_figure(*cell, language) for cell in cells)


def _order_of(result: ChatResult) -> dict[str, Any]:
    """As the table reports it, and as the client takes it."""
    order = st.session_state.get(f"table_{result.id}", {}).get("order")
    return {"sort": int(order["sort"]), "descending": bool(order["descending"])} if order else {}


def _show_table(visit: Visit, result: ChatResult, stored: bool) -> None:
    # Sorting only the rows at hand would show a wrong top.
    order = _order_of(result) if result.truncated else {}

    def columns() -> list[dict[str, Any]]:
        return table_data(visit.client.result(result.id, **order) if order else result, visit.language)

    with visit.failing_alone():
        data = {
            "identity": f"{result.id} {order}",
            "columns": visit.prepared(columns, f"table {order}", result.id),
            "short": chart_of(result).kind != "none",
            "sorting": "browser" if not result.truncated else "server" if stored else "none",
            "order": order or None,
        }
        sortable_table()(key=f"table_{result.id}", data=data, on_order_change=lambda: None)
