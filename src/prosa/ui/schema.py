"""The panel of tables, columns and metrics."""

import streamlit as st

from prosa.core.messages import page
from prosa.core.resources import Schema, SchemaColumn, SchemaMetric, SchemaTable
from prosa.presentation.formats import format_value
from prosa.ui import markup
from prosa.ui.visit import Visit

_MAX_TABLES = 60
_MIN_TABLES_EACH = 10
_MAX_OPEN_TABLES = 3


def show_schema(visit: Visit) -> None:
    databases = [visit.thread.database] if visit.thread.database else visit.databases
    search = st.text_input(
        visit.say(page.SEARCH_TABLES),
        key="schema_search",
        type="search",
        placeholder="",
        live=True,
        max_chars=100,
    )
    limit = max(_MAX_TABLES // len(databases), _MIN_TABLES_EACH)
    empty = 0
    for database in databases:
        with visit.failing_alone():
            schema = visit.client.schema(database, search=search, limit=limit)
            if not (schema.tables or schema.metrics):
                empty += 1
                continue
            if len(databases) > 1:
                markup.show("heading", database)
            _show_database(visit, schema)
    if empty == len(databases):
        markup.show("quiet", visit.say(page.NO_TABLES))


def _show_database(visit: Visit, schema: Schema) -> None:
    if schema.description:
        markup.show("hint", schema.description)
    unfolded = len(schema.tables) <= _MAX_OPEN_TABLES
    metrics = [_metric(metric, visit.say(page.METRIC)) for metric in schema.metrics]
    st.html("".join([*metrics, *(_table(table, unfolded) for table in schema.tables)]))
    if rest := schema.total - len(schema.tables):
        markup.show("quiet", visit.say(page.MORE_TABLES, count=format_value(rest, "integer", visit.language)))


def _table(table: SchemaTable, unfolded: bool) -> str:
    summary = markup.tag("span", "name", table.name) + markup.tag(
        "span", "quiet", _about(table.comment, table.synonyms)
    )
    columns = "".join(map(_column, table.columns))
    return f'<details class="prosa-table"{" open" * unfolded}><summary>{summary}</summary>{columns}</details>'


def _column(column: SchemaColumn) -> str:
    kind = f"→ {column.references}" if column.references else column.type
    return _line("column", column.name, kind, _about(column.comment, column.synonyms))


def _metric(metric: SchemaMetric, kind: str) -> str:
    return _line("metric", metric.name, kind, _about(metric.description, metric.synonyms))


def _line(style: str, name: str, kind: str, about: str) -> str:
    parts = (("name", name), ("type", kind), ("quiet", about))
    return f'<div class="prosa-{style}">{"".join(markup.tag("span", *part) for part in parts)}</div>'


def _about(comment: str, synonyms: list[str]) -> str:
    return " · ".join(filter(None, [comment, ", ".join(synonyms)]))
