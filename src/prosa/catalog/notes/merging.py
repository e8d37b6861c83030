"""Adding the notes to one role's catalog."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from prosa.catalog.model import Catalog, Column, ForeignKey, Metric, Table, VerifiedQuestion
from prosa.catalog.notes.document import ColumnNote, JoinNote, MetricNote, Notes, TableNote, VerifiedNote
from prosa.catalog.notes.entries import Text
from prosa.catalog.notes.hiding import hide
from prosa.catalog.notes.names import LackingError, Names, NoteError, plain, spellings
from prosa.catalog.notes.queries import check_query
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


def merge_notes(catalog: Catalog, notes: Notes, unreadable: Unreadable) -> tuple[Catalog, tuple[str, ...]]:
    """The catalog with the notes that fit it, and why each of the others does not."""
    visible, problems = hide(catalog, notes.hidden, unreadable)
    merged = _Merger(visible, Withheld(visible, unreadable), problems).merge(notes)
    # For a user's role they would only list what it may not see.
    if catalog.restricted:
        return merged, ()
    rest = [f"And {len(problems) - _MAX_PROBLEMS} more."] if len(problems) > _MAX_PROBLEMS else []
    return merged, (*map(str, problems[:_MAX_PROBLEMS]), *rest)


class _Merger:
    def __init__(self, catalog: Catalog, withheld: Withheld, problems: list[NoteError]) -> None:
        self._catalog = catalog
        self._withheld = withheld
        self._problems = problems
        self._names = Names(catalog)
        self._tables = dict(catalog.tables)

    def merge(self, notes: Notes) -> Catalog:
        if notes.database and plain(notes.database.text) != plain(self._catalog.database):
            cause = f'These notes are read for "{self._catalog.database}", not "{notes.database.text}".'
            self._problems.append(NoteError(notes.database.place, f"{cause} Correct the name."))
        hidden = {spelling for key in self._catalog.hidden for spelling in spellings(key)}
        hidden -= {spelling for key in self._tables for spelling in spellings(key)}
        self._each([note for note in notes.tables if plain(note.name.text) not in hidden], self._add_table)
        self._each(notes.joins, self._add_join)
        return replace(
            self._catalog,
            tables=self._tables,
            description=self._if_open(notes.description),
            metrics=self._each(notes.metrics, self._metric),
            rules=self._each(notes.rules, self._rule),
            verified=self._each(notes.verified, self._verified),
            allowed_functions=frozenset(self._each(notes.allowed_functions, self._function)),
        )

    def _each(self, notes: Iterable[Note], merge: Callable[[Note], Merged]) -> tuple[Merged, ...]:
        merged = []
        for note in notes:
            try:
                merged.append(merge(note))
            except NoteError as problem:
                self._problems.append(problem)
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
        columns = self._each(note.columns, lambda column: self._column(table, column))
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
        return replace(column, comment=comment, synonyms=note.synonyms, noted_labels=note.labels)

    def _add_join(self, note: JoinNote) -> None:
        self._add_key([self._names.table_and_column(name) for name in note.columns], note.targets)

    def _add_key(self, own: Sequence[tuple[Table, Column]], target_names: Sequence[Text]) -> None:
        theirs = [self._names.table_and_column(name) for name in target_names]
        if any(len({table.key for table, _ in side}) > 1 for side in (own, theirs)):
            raise NoteError(target_names[0].place, "One side of this join names two tables. Split it in two.")
        # `clientes.id = pedidos.cliente_id` is the same join, written from the other end.
        if _is_unique(own) and not _is_unique(theirs):
            own, theirs = theirs, list(own)
        table = self._tables[own[0][0].key]
        key = ForeignKey(table.key, _column_names(own), theirs[0][0].key, _column_names(theirs), "notes")
        if all(replace(known, origin="notes") != key for known in table.foreign_keys):
            self._tables[table.key] = replace(table, foreign_keys=(*table.foreign_keys, key))

    def _metric(self, note: MetricNote) -> Metric:
        table = self._names.table(note.table)
        query = f"SELECT {note.sql}\nFROM {table.sql_name} WHERE {note.where or 'true'}"
        self._check(Text(query, note.name.place))
        description = self._if_open(note.description)
        return Metric(note.name.text, table.key, note.sql, note.where, description, note.synonyms)

    def _rule(self, rule: Text) -> str:
        self._require_open(rule)
        return rule.text

    def _verified(self, note: VerifiedNote) -> VerifiedQuestion:
        self._check(note.sql)
        return VerifiedQuestion(note.question, note.sql.text)

    def _check(self, sql: Text) -> None:
        check_query(sql, self._catalog)
        if self._catalog.restricted:
            self._require_open(sql)

    def _function(self, name: Text) -> str:
        written = name.text.removesuffix("()").replace('"', "")
        for spelling in (written, written.lower()):
            schema, _, bare = spelling.rpartition(".")
            if any(schema in ("", function.schema) for function in self._catalog.functions.get(bare, ())):
                return spelling
        raise LackingError(name, "function", self._catalog.functions)


def _as_sentence(text: str) -> str:
    return f"{text}." if text[-1:].isalnum() else text


def _column_names(side: Sequence[tuple[Table, Column]]) -> tuple[str, ...]:
    return tuple(column.name for _, column in side)


def _is_unique(side: Sequence[tuple[Table, Column]]) -> bool:
    return any(set(key) <= set(_column_names(side)) for key in side[0][0].unique_keys)
