"""Business tables: the stored ones with the names, values, keys and filters that the notes give them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from prosa.catalog.model import Catalog, Column, Definition, ForeignKey, Table, TableKey, ValueKind
from prosa.catalog.notes.document import ColumnNote, TableNote
from prosa.catalog.notes.entries import Text
from prosa.catalog.notes.expressions import Expressions, decoded, may_fail
from prosa.catalog.notes.names import Names, NoteError, noting, plain
from prosa.postgres.quoting import quote_name

_MAX_NAME_BYTES = 63
_KINDS: dict[str, ValueKind] = {
    **dict.fromkeys(("smallint", "integer", "bigint"), "integer"),
    **dict.fromkeys(("numeric", "real", "double precision", "money"), "number"),
    **dict.fromkeys(("text", "character", "character varying", "citext"), "text"),
    **dict.fromkeys(("timestamp without time zone", "timestamp with time zone"), "timestamp"),
    "boolean": "boolean",
    "date": "date",
}

Renames = dict[str, str]
"""From the stored name of each column that a table shows to the name that it shows it under."""


def kind_of(type_name: str) -> ValueKind:
    return _KINDS.get(type_name, "other")


def format_of(note: Text | None) -> str:
    if note is None or note.text.lower() in ("percent", "integer"):
        return note.text.lower() if note else ""
    from babel.numbers import is_currency

    if not is_currency(note.text.upper()):
        raise NoteError(
            note.place, f'"{note.text}" is not a format. Use percent, integer, or a currency such as BRL.'
        )
    return note.text.upper()


class BusinessTables:
    def __init__(
        self,
        catalog: Catalog,
        expressions: Expressions,
        problems: list[NoteError],
    ) -> None:
        """`catalog` has the stored tables, with their descriptions and joins."""
        self._catalog = catalog
        self._hidden = catalog.hidden_columns
        self._expressions = expressions
        self._view_queries = expressions.view_queries
        self._problems = problems
        self._names = Names(catalog)
        self._shown: dict[TableKey, tuple[Table, Renames]] = {}
        self._as_stored: dict[TableKey, tuple[Table, Renames]] = {}
        self._taken: set[TableKey] = set()
        self._bare_names: dict[str, TableKey] = {}

    def define(self, notes: Mapping[TableKey, TableNote]) -> Catalog:
        tables = self._catalog.tables
        for key, table in tables.items():
            note = notes.get(key)
            is_filtered = key in self._expressions.filters or key in self._view_queries
            if (note and note.defines) or self._hidden.get(key) or is_filtered:
                self._shown[key] = shown, _ = self._table(table, note, as_stored=False)
                if shown.key != key:
                    self._as_stored[key] = self._table(table, note, as_stored=True)
        if not self._shown:
            return self._catalog
        keys = [key for table in tables.values() for key in table.foreign_keys]
        keys = [key for key in keys if key.table in self._shown or key.target in self._shown]
        # Another join may go by a column that has just changed.
        while any(list(map(self._keep_codes, keys))):
            pass
        listed = (self._with_joins(table, self._shown) for table in tables.values())
        stored_names = self._shown | self._as_stored
        return replace(
            self._catalog,
            tables={table.key: table for table in listed},
            renamed={key: self._with_joins(tables[key], stored_names) for key in self._as_stored},
            business_names=self._bare_names,
        )

    def _table(self, stored: Table, note: TableNote | None, as_stored: bool) -> tuple[Table, Renames]:
        hidden = frozenset(self._hidden.get(stored.key, ())).intersection(stored.columns)
        condition = self._expressions.filter_of(stored.key)
        # The same notes are read twice for a table that has two names, and reported once.
        problems = [] if as_stored else self._problems
        by_stored_name = {name: column for name, column in stored.columns.items() if name not in hidden}
        if note and not as_stored:
            by_stored_name = self._columns(stored, by_stored_name, note.columns, condition)
        renames = {name: column.name for name, column in by_stored_name.items()}
        unchanged = {name for name, column in by_stored_name.items() if column.is_stored_as(name)}

        def renamed(keys: Sequence[tuple[str, ...]], among: Collection[str]) -> tuple[tuple[str, ...], ...]:
            return tuple(tuple(map(renames.__getitem__, k)) for k in keys if k and all(n in among for n in k))

        def shown(name: Text) -> str:
            matches = [real for real in renames if plain(real) == plain(name.text)]
            if len(matches) != 1 and self._names.column(stored, name).name not in renames:
                raise NoteError(name.place, f'"{name.text}" is hidden or left out. Choose another column.')
            return matches[0] if len(matches) == 1 else self._names.column(stored, name).name

        key, label, date = stored.primary_key, "", ""
        if note:
            with noting(problems):
                key = tuple(map(shown, note.key)) or key
            with noting(problems):
                label = renames[shown(note.label)] if note.label else ""
            with noting(problems):
                date = _date(by_stored_name[shown(note.date)], note.date) if note.date else ""
        enforced = renamed(stored.unique_keys, unchanged)
        # A hidden column that the role cannot read either must not make `*` fail.
        changes_columns = bool(self._hidden.get(stored.key)) or renames.keys() != stored.columns.keys()
        changes_columns |= any(column.sql for column in by_stored_name.values())
        table = replace(
            stored,
            columns={column.name: column for column in by_stored_name.values()},
            primary_key=next(iter(renamed([key], renames)), ()),
            unique_keys=renamed(list(dict.fromkeys([key, *stored.unique_keys])), renames),
            label=label,
            date=date,
            definition=Definition(
                stored, condition, hidden, enforced, changes_columns, self._view_queries.get(stored.key)
            ),
        )
        if note and note.business_name and not as_stored:
            with noting(problems):
                table = self._named(table, note.business_name)
        return table, renames

    def _named(self, table: Table, note: Text) -> Table:
        if (name := _name(note)) == table.name:
            return table
        key = (table.schema, name)
        if key in self._taken or self._catalog.locate(*key):
            raise NoteError(note.place, f'Another table is called "{name}". Choose another name.')
        self._taken.add(key)
        is_free = name not in self._bare_names and not self._catalog.locate(None, name)
        if is_free:
            self._bare_names[name] = key
        return replace(table, name=name, on_search_path=is_free)

    def _columns(
        self, stored: Table, visible: dict[str, Column], notes: Sequence[ColumnNote], condition: str
    ) -> dict[str, Column]:
        columns: dict[str, Column | None] = dict(visible)
        wanted: dict[str, Text] = {}
        for note in notes:
            try:
                base = self._names.column(stored, note.name)
            except NoteError:
                base = None
            name = base.name if base else note.name.text
            if note.hidden or (base and name not in visible) or not (base or note.sql):
                continue
            # A column whose value cannot be worked out is left out: the stored one would pass for it.
            columns[name] = None
            with noting(self._problems):
                columns[name] = self._column(stored, base, note, condition)
                wanted |= {name: note.business_name} if note.business_name else {}
        return self._with_names({name: column for name, column in columns.items() if column}, wanted)

    def _column(self, stored: Table, base: Column | None, note: ColumnNote, condition: str) -> Column:
        column = base or Column(
            _name(note.name), "", "", "other", comment=note.description, synonyms=note.synonyms
        )
        fails = False
        if note.sql:
            expression = self._expressions.read(note.sql)
            type_name = self._expressions.type_of(expression, stored)
            sql, fails = self._expressions.bound(expression), may_fail(expression)
            column = replace(_of_type(column, type_name), sql=sql, nullable=True)
        if note.values:
            sql = decoded(column.sql or column.sql_name, column, note.values)
            self._expressions.type_of(self._expressions.read(Text(sql, note.name.place)), stored)
            words = tuple(dict.fromkeys(word for _, word in note.values))
            column = replace(_of_type(column, "text"), sql=sql, values=note.values, noted_labels=words)
        with noting(self._problems):
            column = replace(column, format=format_of(note.format)) if note.sql else column
        return replace(column, needs_filter=fails and bool(condition))

    def _with_names(self, columns: dict[str, Column], wanted: dict[str, Text]) -> dict[str, Column]:
        taken = set(columns).difference(wanted)
        for stored_name, note in wanted.items():
            column = columns[stored_name]
            try:
                if (name := _name(note)) in taken:
                    raise NoteError(note.place, f'Another column is called "{name}". Choose another name.')
            except NoteError as problem:
                self._problems.append(problem)
                name = _unused(stored_name, taken)
            taken.add(name)
            sql = column.sql or ("" if name == stored_name else column.sql_name)
            columns[stored_name] = replace(column, name=name, sql=sql)
        return columns

    def _sides(
        self, key: ForeignKey, tables: Mapping[TableKey, tuple[Table, Renames]]
    ) -> Iterator[tuple[Table, Renames, tuple[str, ...]]]:
        for end, names in ((key.table, key.columns), (key.target, key.target_columns)):
            table, renames = tables.get(end) or (self._catalog.tables[end], {name: name for name in names})
            yield table, renames, names

    def _keep_codes(self, key: ForeignKey) -> bool:
        """A code and its word never match, so a join decoded on one side only goes by the stored code."""
        sides = list(self._sides(key, self._shown))
        if any(name not in renames for _, renames, names in sides for name in names):
            return False
        changed = False
        for place in range(len(key.columns)):
            ends = [(table, renames, names[place]) for table, renames, names in sides]
            if len({frozenset(table.columns[renames[name]].values) for table, renames, name in ends}) == 1:
                continue
            for table, renames, name in ends:
                if table.definition and table.columns[renames[name]].values:
                    self._show_code(table.definition.stored, name)
            changed = True
        return changed

    def _show_code(self, stored: Table, name: str) -> None:
        table, renames = self._shown[stored.key]
        code = replace(stored.columns[name], name=_unused(name, table.columns), sql=quote_name(name))
        word, columns = renames[name], {**table.columns, code.name: replace(code, synonyms=())}

        def swapped(key: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(code.name if part == word else part for part in key)

        keys = tuple(map(swapped, table.unique_keys))
        table = replace(table, columns=columns, primary_key=swapped(table.primary_key), unique_keys=keys)
        self._shown[stored.key] = table, renames | {name: code.name}

    def _with_joins(self, stored: Table, tables: Mapping[TableKey, tuple[Table, Renames]]) -> Table:
        if stored.key not in tables and not any(key.target in tables for key in stored.foreign_keys):
            return stored
        keys = []
        for key in stored.foreign_keys:
            (own, mine, columns), (target, theirs, target_columns) = self._sides(key, tables)
            if {*columns} <= mine.keys() and {*target_columns} <= theirs.keys():
                ends = tuple(mine[name] for name in columns), tuple(theirs[name] for name in target_columns)
                keys.append(ForeignKey(own.key, ends[0], target.key, ends[1], key.origin))
        return replace(tables[stored.key][0] if stored.key in tables else stored, foreign_keys=tuple(keys))


def _of_type(column: Column, type_name: str) -> Column:
    """Of what is known about the stored values, only the words still hold."""
    if column.kind == "enum" and type_name == column.base_type:
        return column
    return Column(
        column.name,
        type_name,
        type_name,
        kind_of(type_name),
        nullable=column.nullable,
        comment=column.comment,
        synonyms=column.synonyms,
        noted_labels=column.noted_labels,
    )


def _name(note: Text) -> str:
    name = re.sub(r'^"(.*)"$', r"\1", note.text)
    if not name.isprintable() or not 0 < len(name.encode()) <= _MAX_NAME_BYTES:
        raise NoteError(note.place, f"A name is one line of at most {_MAX_NAME_BYTES} bytes. Change it.")
    return name


def _unused(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += "_code"
    return name


def _date(column: Column, note: Text) -> str:
    if column.kind not in ("date", "timestamp"):
        raise NoteError(
            note.place, f'"{note.text}" is not a date. Give that column a `sql` that makes it one.'
        )
    return column.name
