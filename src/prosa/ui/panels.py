"""The panels that slide in: the schema, what is remembered, and the help."""

import streamlit as st

from prosa.core.messages import page
from prosa.core.resources import MAX_MEMORY_CHARS, MEMORY_FIELDS, SchemaColumn, SchemaTable
from prosa.language.folding import fold
from prosa.presentation.formats import format_value
from prosa.ui import markup
from prosa.ui.components import asset
from prosa.ui.visit import Visit

_MAX_TABLES = 60
_MAX_OPEN_TABLES = 3
_MAX_MARKS = 50


def show_tables(visit: Visit) -> None:
    database = visit.database or st.selectbox(visit.say(page.DATABASE), visit.databases)
    search = st.text_input(
        visit.say(page.SEARCH_TABLES), type="search", placeholder="", live=True, max_chars=100
    )
    schema = visit.client.schema(database, search=search, limit=_MAX_TABLES)
    if schema.description:
        markup.show("hint", schema.description)
    if not schema.tables:
        markup.show("quiet", visit.say(page.NO_TABLES))
        return
    unfolded = len(schema.tables) <= _MAX_OPEN_TABLES
    st.html("".join(_table(table, unfolded) for table in schema.tables))
    if rest := schema.total - len(schema.tables):
        markup.show("quiet", visit.say(page.MORE_TABLES, count=format_value(rest, "integer", visit.language)))


def _table(table: SchemaTable, unfolded: bool) -> str:
    summary = markup.tag("span", "name", table.name) + markup.tag("span", "quiet", table.comment)
    columns = "".join(map(_column, table.columns))
    return f'<details class="prosa-table"{" open" * unfolded}><summary>{summary}</summary>{columns}</details>'


def _column(column: SchemaColumn) -> str:
    kind = f"→ {column.references}" if column.references else column.type
    parts = (("name", column.name), ("type", kind), ("quiet", column.comment))
    return f'<div class="prosa-column">{"".join(markup.tag("span", *part) for part in parts)}</div>'


def show_memory(visit: Visit) -> None:
    markup.show("hint", visit.say(page.MEMORY_HINT))
    memory = visit.client.memory()
    with st.form("memory", border=False):
        typed = {
            name: st.text_area(
                visit.say(page.MEMORY_FIELDS[name]),
                memory.get(name, ""),
                key=f"memory_{name}",
                height="content",
            )
            for name in MEMORY_FIELDS
        }
        with st.container(horizontal=True):
            saving = st.form_submit_button(visit.say(page.SAVE), type="primary")
            erased = st.form_submit_button(
                visit.say(page.ERASE_MEMORY), on_click=_erase_memory, args=(visit,)
            )
    if saving:
        _save_memory(visit, typed)
    elif erased:
        markup.show("done", visit.say(page.ERASED))
    _show_marks(visit)


def _save_memory(visit: Visit, fields: dict[str, str]) -> None:
    if too_long := next((name for name, value in fields.items() if len(value) > MAX_MEMORY_CHARS), None):
        field = visit.say(page.MEMORY_FIELDS[too_long])
        markup.show("failure", visit.say(page.MEMORY_TOO_LONG, field=field, limit=MAX_MEMORY_CHARS))
        return
    with visit.failing_alone():
        visit.client.update_memory(fields)
        markup.show("done", visit.say(page.SAVED))


def _erase_memory(visit: Visit) -> None:
    visit.client.erase_memory()
    st.session_state.update({f"memory_{name}": "" for name in MEMORY_FIELDS})


def _show_marks(visit: Visit) -> None:
    if marks := visit.client.marks():
        markup.show("heading", visit.say(page.MARKS))
    if len(marks) > _MAX_MARKS:
        search = fold(st.text_input(visit.say(page.SEARCH_MARKS), type="search", placeholder="", live=True))
        marks = [mark for mark in marks if search in fold(mark.question)]
    for mark in marks[:_MAX_MARKS]:
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            markup.show(
                "mark", visit.say(page.SET_ASIDE, question=mark.question) if mark.set_aside else mark.question
            )
            st.button(
                visit.say(page.UNMARK),
                f"unmark_{mark.id}",
                size="medium",
                on_click=visit.unmark,
                args=(mark.id,),
            )


def show_help(visit: Visit) -> None:
    _title, _, body = asset("ajuda.md" if visit.language == "pt-BR" else "help.md").partition("\n")
    with st.container(key="help"):
        st.markdown(body, anchors=False)
