"""Which rows and columns exist. A filter or a `hidden` that cannot be applied closes its table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from prosa.catalog.model import Catalog, Table, TableKey, full_name
from prosa.catalog.notes.defaults import holds_a_secret, is_named_like_a_secret, platform_schemas
from prosa.catalog.notes.document import Notes, TableNote
from prosa.catalog.notes.entries import Text
from prosa.catalog.notes.expressions import Expression, Expressions
from prosa.catalog.notes.hiding import by_spelling, may_have_meant
from prosa.catalog.notes.names import Names, NoteError, plain
from prosa.catalog.notes.withheld import Unreadable
from prosa.core.errors import SetupError
from prosa.postgres.quoting import quote_text


@dataclass
class Restrictions:
    closed: set[TableKey] = field(default_factory=set)
    hidden_columns: dict[TableKey, set[str]] = field(default_factory=lambda: defaultdict(set))
    filtered: dict[TableKey, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The columns that each table's filters test, whether or not the role may read it."""
    problems: list[NoteError] = field(default_factory=list)


def restrict(
    catalog: Catalog, notes: Notes, unreadable: Unreadable, expressions: Expressions
) -> Restrictions:
    """Also gives `expressions` the filter of each table."""
    return _Restrictor(catalog, unreadable, expressions).read(notes)


class _Restrictor:
    def __init__(self, catalog: Catalog, unreadable: Unreadable, expressions: Expressions) -> None:
        self._catalog = catalog
        self._unreadable = unreadable
        self._expressions = expressions
        self._names = Names(catalog)
        self._found = Restrictions()
        self._heirs: dict[TableKey, list[Table]] = defaultdict(list)
        for table in catalog.tables.values():
            for ancestor in table.ancestors:
                self._heirs[ancestor].append(table)

    def read(self, notes: Notes) -> Restrictions:
        noted = list(self._tables_of(notes))
        self._hide_by_default({table.key: note for table, note in noted})
        if notes.filter:
            self._filter_all(notes.filter)
        for table, note in noted:
            try:
                self._restrict(table, note)
            except NoteError as problem:
                self._close([table.key], problem)
        self._filter_parents()
        return self._found

    def _filter_parents(self) -> None:
        """A parent shows its children's rows, which count there only if they count in the child."""
        filters, tables = self._expressions.filters, self._catalog.tables
        own = {key: (list(filters[key]), self._expressions.filter_of(key)) for key in list(filters)}
        for key, (conditions, sql) in own.items():
            for parent in filter(None, map(tables.get, tables[key].ancestors)):
                is_inherited = parent.key in own and all(one in own[parent.key][0] for one in conditions)
                # A role that is granted only some columns cannot tell where a row is stored.
                if is_inherited or key in self._unreadable or parent.key in self._unreadable:
                    continue
                if any(one.is_qualified or one.own_names - parent.columns.keys() for one in conditions):
                    kept = f"ctid IN (SELECT ctid FROM ONLY {full_name(key)} WHERE {sql})"
                else:
                    kept = f"({sql})"
                either = f"tableoid <> {quote_text(full_name(key))}::regclass OR {kept}"
                filters.setdefault(parent.key, []).append(
                    replace(conditions[0], sql=either, has_subquery=False)
                )
                self._found.filtered[parent.key] |= self._found.filtered[key]

    def _hide_by_default(self, noted: dict[TableKey, TableNote]) -> None:
        platform = platform_schemas({*self._catalog.tables, *self._catalog.off_limits, *self._unreadable})
        for key, names in self._unreadable.items():
            if key[0] in platform and key not in self._catalog.tables:
                self._found.closed.add(key)
            self._found.hidden_columns[key].update(filter(is_named_like_a_secret, names))
        for key, table in self._catalog.tables.items():
            note = noted.get(key)
            if key[0] in platform and not (note and note.hidden is False):
                self._found.closed.add(key)
            shown = {plain(one.name.text) for one in note.columns if one.hidden is False} if note else ()
            for column in filter(holds_a_secret, table.columns.values()):
                if plain(column.name) not in shown:
                    self._found.hidden_columns[key].add(column.name)

    def _tables_of(self, notes: Notes) -> Iterator[tuple[Table, TableNote]]:
        for note in notes.tables:
            hidden = {plain(column.name.text) for column in note.columns if column.hidden}
            # In every schema, and also where this role cannot read the table: a view may still show it.
            for key in self._by_spelling.get(plain(note.name.text), ()) if hidden else ():
                self._found.hidden_columns[key] |= {n for n in self._columns_of(key) if plain(n) in hidden}
            try:
                yield self._names.table(note.name), note
            except NoteError as problem:
                if note.name.text == "filter" and plain(note.name.text) not in self._unreadable_by_spelling:
                    raise SetupError(
                        f"{note.name.place}: `filter` goes at the start of a line, or under a table. "
                        "Correct its indent."
                    ) from None
                for key in self._unreadable_by_spelling.get(plain(note.name.text), ()) if note.filter else ():
                    words = set(re.findall(r"\w+", plain(note.filter.text if note.filter else "")))
                    self._found.filtered[key] |= {n for n in self._columns_of(key) if plain(n) in words}
                if (note.filter or hidden) and plain(note.name.text) not in self._unreadable_by_spelling:
                    self._close_the_likely(note, problem)

    def _close_the_likely(self, note: TableNote, problem: NoteError) -> None:
        relations = by_spelling([*self._catalog.tables, *self._catalog.partitions])
        self._close(may_have_meant(note.name.text, relations), problem)

    def _columns_of(self, key: TableKey) -> set[str]:
        """Whether or not this role may read them."""
        table = self._catalog.tables.get(key)
        return {*(table.columns if table else ()), *self._unreadable.get(key, ())}

    @cached_property
    def _by_spelling(self) -> dict[str, list[TableKey]]:
        return by_spelling({*self._catalog.tables, *self._unreadable})

    @cached_property
    def _unreadable_by_spelling(self) -> dict[str, list[TableKey]]:
        return by_spelling(self._unreadable)

    def _filter_all(self, note: Text) -> None:
        try:
            condition = self._expressions.read(note)
        except NoteError as problem:
            raise SetupError(f"{problem} No table is read until this filter is mended.") from None
        keys = dict.fromkeys([*self._catalog.tables, *self._unreadable])
        having = [key for key in keys if condition.own_names <= self._columns_of(key)]
        if keys and not having:
            raise SetupError(
                f"{note.place}: No table has the columns of this filter "
                f"({', '.join(sorted(condition.own_names))}). Correct or remove it."
            )
        for key in having:
            self._found.filtered[key] |= condition.own_names
        for table in filter(None, map(self._catalog.tables.get, having)):
            try:
                self._filter(table, condition)
            except NoteError as problem:
                self._close([table.key], problem)

    def _restrict(self, table: Table, note: TableNote) -> None:
        if note.filter:
            condition = self._expressions.read(note.filter)
            for one in (table, *self._heirs[table.key]):
                self._filter(one, condition)
        out_of_reach = set(map(plain, self._unreadable.get(table.key, ())))
        for column in note.columns:
            # Indented one step too far, it would pass for the name of a column, and filter nothing.
            if column.name.text == "filter" and not (
                column.sql or "filter" in {*table.columns, *out_of_reach}
            ):
                raise NoteError(column.name.place, "`filter` goes beside `columns`. Correct its indent.")
            if column.hidden and plain(column.name.text) not in out_of_reach:
                if column.sql and plain(column.name.text) not in map(plain, table.columns):
                    continue
                name = self._names.column(table, column.name).name
                # A child holds rows of its parent, and a parent shows those of its children.
                for key in (table.key, *table.ancestors, *(heir.key for heir in self._heirs[table.key])):
                    self._found.hidden_columns[key].add(name)

    def _filter(self, table: Table, condition: Expression) -> None:
        self._expressions.require_condition(condition, table)
        self._expressions.filters.setdefault(table.key, []).append(condition)
        self._found.filtered[table.key] |= condition.own_names

    def _close(self, keys: list[TableKey], problem: NoteError) -> None:
        self._found.closed.update(keys)
        hidden = ", ".join(sorted({key[1] for key in keys}))
        if keys:
            self._found.problems.append(
                NoteError(problem.place, f"{problem.cause} Until then, hidden: {hidden}.")
            )
