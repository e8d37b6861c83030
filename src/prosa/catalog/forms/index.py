"""One role's stored forms. A table is sampled when first asked about, so nothing waits for another."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

from prosa.catalog.forms.dates import may_hold_dates, stored_date
from prosa.catalog.forms.marks import (
    deletion,
    is_filtered_on,
    is_named_as_deletion,
    polymorphic,
    type_column_of,
)
from prosa.catalog.forms.model import Deletion, Form, ZeroPadded
from prosa.catalog.forms.nested import document
from prosa.catalog.forms.sample import Counts, is_document, is_text_array, read_sample
from prosa.catalog.model import Catalog, Column, Table, TableKey
from prosa.catalog.sampler import Sampler
from prosa.catalog.values.privacy import is_secret_column
from prosa.core.cancellation import Cancellation
from prosa.postgres.quoting import quote_name, quote_text

_TABLE_SECONDS = 2
_VIEW_SECONDS = 0.3
# A form is a habit of the application, and outlives any rows. A few rows may not show it yet.
_KEPT_SECONDS = 3600
_KEPT_SECONDS_IF_FEW = 20
_FEW_ROWS = 20


@dataclass(frozen=True, slots=True)
class _Known:
    forms: Mapping[str, Form]
    until: float


class StoredForms:
    def __init__(self, catalog: Catalog, sampler: Sampler) -> None:
        self._catalog = catalog
        # Questions wait for this, so it does not stop with the background work.
        self._sampler = replace(sampler, cancellation=Cancellation())
        self._views: dict[TableKey, str] = {}
        self._known: dict[TableKey, _Known] = {}

    def of(self, table: Table) -> Mapping[str, Form]:
        """By column. May read the table's first rows."""
        known = self._known.get(table.key)
        if not known or known.until < time.monotonic():
            known = self._known[table.key] = self._read(table, known)
        return known.forms

    def known(self, table: Table) -> Mapping[str, Form]:
        """Without touching the database."""
        return known.forms if (known := self._known.get(table.key)) else {}

    def deletion(self, table: Table) -> tuple[Column, Deletion] | None:
        """Reads no table that lacks a column named so."""
        named = (column for column in table.columns.values() if is_named_as_deletion(table, column))
        is_named = any(not is_filtered_on(table, column) for column in named)
        forms = self.of(table) if is_named else self.known(table)
        marks = ((table.columns[name], form) for name, form in forms.items() if isinstance(form, Deletion))
        return next(marks, None)

    def view_sql(self, view: Table) -> str:
        """The query behind a view. Empty if the server knows none by that name."""
        if view.key not in self._views:
            name = quote_text(".".join(map(quote_name, view.key)))
            sql = f"SELECT pg_get_viewdef(to_regclass({name}))"
            self._views[view.key] = (
                self._sampler.database.fetch(sql, self._sampler.role)[0][0] or ""
            ).rstrip(";")
        return self._views[view.key]

    def _read(self, table: Table, earlier: _Known | None) -> _Known:
        columns = [column for column in table.columns.values() if _is_worth_a_look(table, column)]
        seconds = _VIEW_SECONDS if table.kind == "view" else _TABLE_SECONDS
        sample = {} if table.remote else read_sample(table, columns, self._sampler, seconds)
        if sample is None and (earlier or table.kind == "view"):
            return _Known(earlier.forms if earlier else {}, time.monotonic() + _KEPT_SECONDS)
        is_telling = any(sum(counts.values()) >= _FEW_ROWS for counts in (sample or {}).values())
        until = time.monotonic() + (_KEPT_SECONDS if is_telling else _KEPT_SECONDS_IF_FEW)
        return _Known(recognise(table, sample or {}, self._catalog), until)


def recognise(table: Table, sample: Mapping[str, Counts], catalog: Catalog) -> dict[str, Form]:
    forms = {column.name: _form(table, column, sample, catalog) for column in table.columns.values()}
    return {name: form for name, form in forms.items() if form}


def _form(table: Table, column: Column, sample: Mapping[str, Counts], catalog: Catalog) -> Form | None:
    counts = sample.get(column.name, {})
    if is_document(column) or is_text_array(column):
        return document(table, column, counts)
    if mark := deletion(table, column, counts):
        return None if is_filtered_on(table, column) else mark
    if may_hold_dates(column) and (date := stored_date(column, counts)):
        return date
    codes = [value for value in counts if value] if column.kind == "text" else []
    if any(code.startswith("00") for code in codes) and all(
        c.isdigit() and len(c) == len(codes[0]) for c in codes
    ):
        return ZeroPadded(len(codes[0]))
    named_by = type_column_of(table, column)
    return polymorphic(named_by, sample.get(named_by.name, {}), catalog) if named_by else None


def _is_worth_a_look(table: Table, column: Column) -> bool:
    is_plain = column.kind in ("text", "enum") or may_hold_dates(column)
    is_nested = is_document(column) or is_text_array(column)
    return (is_plain or is_nested or is_named_as_deletion(table, column)) and not is_secret_column(column)
