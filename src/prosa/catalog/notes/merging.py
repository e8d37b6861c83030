"""Adding the notes to one role's catalog."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from prosa.catalog.lineage import Lineage
from prosa.catalog.model import Catalog, Column, ForeignKey, Function, Table, TableKey, VerifiedQuestion
from prosa.catalog.notes.business import BusinessTables, format_of
from prosa.catalog.notes.document import NO_NOTES, ColumnNote, JoinNote, Notes, TableNote, VerifiedNote
from prosa.catalog.notes.entries import Text
from prosa.catalog.notes.expressions import Expressions, Judges
from prosa.catalog.notes.hiding import hide
from prosa.catalog.notes.metrics import Metrics
from prosa.catalog.notes.names import LackingError, Names, NoteError, noting, plain, spellings
from prosa.catalog.notes.queries import check_query
from prosa.catalog.notes.restrictions import restrict
from prosa.catalog.notes.side_doors import close_side_doors
from prosa.catalog.notes.views import FilteredViews
from prosa.catalog.notes.withheld import Unreadable, Withheld

Note = TypeVar("Note")
Merged = TypeVar("Merged")

_MAX_PROBLEMS = 100
_TYPE = re.compile(
    r"(?:(?:small|big)?(?:int|serial)(?:eger|[248])?|numeric|decimal|real|double precision|float[48]?|text"
    r"|(?:var)?char(?:acter)?(?: varying)?|bool(?:ean)?|date|time(?:stamp)?(?:tz| with(?:out)? time zone)?"
    r"|uuid|jsonb?)(?:\([\d, ]+\))?(?:\[\])?\s*(?=\(|$)",
    re.IGNORECASE,
)


def merge_notes(
    catalog: Catalog, notes: Notes, unreadable: Unreadable, judges: Judges, lineage: Lineage
) -> tuple[Catalog, tuple[str, ...]]:
    """The catalog with the notes that fit it, and why each of the others does not."""
    problems: list[NoteError] = []
    catalog = replace(catalog, allowed_functions=_allowed_functions(catalog, notes, problems))
    expressions = Expressions(catalog, judges)
    restrictions = restrict(catalog, notes, unreadable, expressions)
    visible, not_hidden = hide(catalog, notes.hidden, unreadable, restrictions.closed)
    problems += not_hidden + restrictions.problems
    hidden_columns = {key: frozenset(names) for key, names in restrictions.hidden_columns.items() if names}
    visible = replace(visible, hidden_columns=hidden_columns, trusted=_trusted(catalog, notes, problems))
    visible = close_side_doors(visible, lineage, unreadable)
    if notes == NO_NOTES:
        return BusinessTables(visible, expressions, problems).define({}), ()
    stored = replace(catalog, trusted=visible.trusted)
    views = FilteredViews(stored, lineage, restrictions.filtered, expressions, judges)
    expressions.view_queries = views.queries
    visible = replace(visible, skips_a_filter=views.skips_a_filter if restrictions.filtered else None)
    withheld = Withheld(visible, unreadable, notes.tables)
    merged = _Merger(visible, withheld, expressions, problems).merge(notes)
    # For a user's role they would only list what it may not see.
    if catalog.restricted:
        return merged, ()
    rest = [f"And {len(problems) - _MAX_PROBLEMS} more."] if len(problems) > _MAX_PROBLEMS else []
    return merged, (*map(str, problems[:_MAX_PROBLEMS]), *rest)


def _functions_called(name: Text, catalog: Catalog) -> tuple[str, list[Function]]:
    written = name.text.removesuffix("()").replace('"', "")
    for spelling in (written, written.lower()):
        schema, _, bare = spelling.rpartition(".")
        if found := [one for one in catalog.functions.get(bare, ()) if schema in ("", one.schema)]:
            return spelling, found
    raise LackingError(name, "function", catalog.functions)


def _allowed_functions(catalog: Catalog, notes: Notes, problems: list[NoteError]) -> frozenset[str]:
    allowed = set()
    for name in notes.allowed_functions:
        with noting(problems):
            allowed.add(_functions_called(name, catalog)[0])
    return frozenset(allowed)


def _trusted(catalog: Catalog, notes: Notes, problems: list[NoteError]) -> frozenset[TableKey]:
    if not notes.trusted:
        return frozenset()
    trusted, names = set(), Names(catalog)
    for name in notes.trusted:
        try:
            trusted.add(names.table(name).key)
        except NoteError:
            with noting(problems):
                trusted |= {(one.schema, one.name) for one in _functions_called(name, catalog)[1]}
    return frozenset(trusted)


class _Merger:
    def __init__(
        self, catalog: Catalog, withheld: Withheld, expressions: Expressions, problems: list[NoteError]
    ) -> None:
        self._catalog = catalog
        self._withheld = withheld
        self._expressions = expressions
        self._problems = problems
        self._names = Names(catalog)
        self._tables = dict(catalog.tables)
        self._noted: dict[TableKey, TableNote] = {}

    def merge(self, notes: Notes) -> Catalog:
        if notes.database and plain(notes.database.text) != plain(self._catalog.database):
            cause = f'These notes are read for "{self._catalog.database}", not "{notes.database.text}".'
            self._problems.append(NoteError(notes.database.place, f"{cause} Correct the name."))
        hidden = {spelling for key in self._catalog.hidden for spelling in spellings(key)}
        hidden -= {spelling for key in self._tables for spelling in spellings(key)}
        tables = [note for note in notes.tables if plain(note.name.text) not in hidden]
        self._each([note for note in tables if not self._is_a_function(note, notes)], self._add_table)
        self._each(notes.joins, self._add_join)
        described = replace(self._catalog, tables=self._tables)
        self._catalog = BusinessTables(described, self._expressions, self._problems).define(self._noted)
        metrics = Metrics(self._catalog, self._names.table, self._expressions, self._require_open_to_role)
        self._catalog = replace(
            self._catalog,
            metrics=tuple(
                replace(metric, description=self._if_open(metric.description))
                for metric in metrics.read(notes.metrics, self._problems)
            ),
        )
        return replace(
            self._catalog,
            description=self._if_open(notes.description),
            rules=self._each(notes.rules, self._rule),
            verified=self._each(notes.verified, self._verified),
        )

    def _is_a_function(self, note: TableNote, notes: Notes) -> bool:
        return note.name in notes.trusted and not self._names.has_table(note.name)

    def _each(self, notes: Iterable[Note], merge: Callable[[Note], Merged]) -> tuple[Merged, ...]:
        merged = []
        for note in notes:
            with noting(self._problems):
                merged.append(merge(note))
        return tuple(merged)

    def _if_open(self, description: str) -> str:
        return "" if self._catalog.restricted and self._withheld.named_in(description) else description

    def _require_open(self, note: Text) -> None:
        if self._withheld.named_in(note.text):
            raise NoteError(
                note.place, "This names what is hidden or cannot be read, so it is left out. Reword it."
            )

    def _comment(self, stored: str, noted: str) -> str:
        noted = self._if_open(noted)
        return noted if stored in noted else " ".join(filter(None, [_as_sentence(noted), stored]))

    def _add_table(self, note: TableNote) -> None:
        table = self._tables[self._names.table(note.name).key]
        if (earlier := self._noted.get(table.key)) and earlier.defines:
            raise NoteError(
                note.name.place, f"{table.name} is already defined above. Merge the two into one."
            )
        stored = [one for one in note.columns if not one.sql or self._names.has_column(table, one.name)]
        columns = self._each(stored, lambda column: self._column(table, column))
        described = (replace(one, description=self._if_open(one.description)) for one in note.columns)
        self._noted[table.key] = replace(note, columns=tuple(described))
        self._tables[table.key] = replace(
            self._tables[table.key],
            comment=self._comment(table.comment, note.description),
            synonyms=table.synonyms + note.synonyms,
            columns={**table.columns, **{column.name: column for column in columns}},
        )

    def _column(self, table: Table, note: ColumnNote) -> Column:
        column = self._names.column(table, note.name)
        if note.refers_to:
            self._each([note.refers_to], lambda target: self._add_key([(table, column)], [target]))
        # The catalog knows the type better.
        written_type = _TYPE.match(note.description)
        description = note.description[written_type.end() :] if written_type else note.description
        if re.fullmatch(r"\([^()]*\)", description):
            description = description[1:-1]
        comment = self._comment(column.comment, description)
        column = replace(column, comment=comment, synonyms=note.synonyms, noted_labels=note.labels)
        # With a `sql`, the format is that of its value and not of the stored one.
        with noting(self._problems):
            column = column if note.sql else replace(column, format=format_of(note.format))
        return column

    def _add_join(self, note: JoinNote) -> None:
        self._add_key([self._names.table_and_column(name) for name in note.columns], note.targets)

    def _add_key(self, own: Sequence[tuple[Table, Column]], target_names: Sequence[Text]) -> None:
        theirs = [self._names.table_and_column(name) for name in target_names]
        if any(len({table.key for table, _ in side}) > 1 for side in (own, theirs)):
            raise NoteError(target_names[0].place, "One side of this join names two tables. Split it in two.")
        # `clientes.id = pedidos.cliente_id` is the same join, written from the other end.
        if self._is_unique(own) and not self._is_unique(theirs):
            own, theirs = theirs, list(own)
        table = self._tables[own[0][0].key]
        key = ForeignKey(table.key, _column_names(own), theirs[0][0].key, _column_names(theirs), "notes")
        if all(replace(known, origin="notes") != key for known in table.foreign_keys):
            self._tables[table.key] = replace(table, foreign_keys=(*table.foreign_keys, key))

    def _is_unique(self, side: Sequence[tuple[Table, Column]]) -> bool:
        table, columns = side[0][0], set(map(plain, _column_names(side)))
        noted = [name.text for name in self._noted[table.key].key] if table.key in self._noted else []
        return any(key and set(map(plain, key)) <= columns for key in (*table.unique_keys, noted))

    def _rule(self, rule: Text) -> str:
        self._require_open(rule)
        return rule.text

    def _verified(self, note: VerifiedNote) -> VerifiedQuestion:
        check_query(note.sql, self._catalog)
        self._require_open_to_role(note.sql)
        return VerifiedQuestion(note.question, note.sql.text)

    def _require_open_to_role(self, sql: Text) -> None:
        if self._catalog.restricted:
            self._require_open(sql)


def _as_sentence(text: str) -> str:
    return f"{text}." if text[-1:].isalnum() else text


def _column_names(side: Sequence[tuple[Table, Column]]) -> tuple[str, ...]:
    return tuple(column.name for _, column in side)
