"""Running each expression before it is written."""

from contextlib import closing

from prosa.catalog.model import Table
from prosa.core.caller import OWNER
from prosa.core.errors import ToolError
from prosa.draft.outline import Draft, Note, name_in_notes
from prosa.query.source import Source

_ROWS = 100_000


def drop_what_fails(draft: Draft, table: Table, source: Source) -> None:
    """On deleted rows too, as the planner may read them first."""
    name, own = name_in_notes(table), draft.table(table)
    # Each with where it stands, its key there, and the aggregate that runs it.
    trials: list[tuple[Note, str, str]] = [
        (note, "sql", f"count({note.fields['sql']})")
        for note in own.under("columns").fields.values()
        if "sql" in note.fields
    ]
    trials += [(own, "filter", f"count({own.fields['filter']})")] if "filter" in own.fields else []
    metrics = draft.root.under("metrics")
    trials += [(metrics, key, m.fields["sql"]) for key, m in draft.metrics() if m.fields.get("table") == name]
    shared = draft.root.fields.get("filter", "")
    if shared and draft.filtered_column in table.columns:
        trials.append((draft.root, "filter", f"count({shared})"))
    if trials and _failure(", ".join(sql for _, _, sql in trials), table, source):
        for note, key, sql in trials:
            if cause := _failure(sql, table, source):
                note.fields.pop(key, None)
                draft.left_out.append(f"{sql} fails on {table.short_name}: {cause}")


def drop_broken_formulas(draft: Draft) -> None:
    metrics = draft.root.under("metrics").fields
    for name, note in draft.metrics():
        if "formula" in note.fields and not set(note.fields["formula"].split(" / ")) <= set(metrics):
            del metrics[name]


def _failure(outputs: str, table: Table, source: Source) -> str:
    sql = f"SELECT {outputs} FROM (SELECT * FROM {table.sql_name} LIMIT {_ROWS}) AS sample"
    try:
        with closing(source.export(sql, OWNER)) as batches:
            list(batches)
    except ToolError as error:
        return error.detail or error.kind.value
    return ""
