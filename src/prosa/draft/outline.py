"""A notes file in the making."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from prosa.catalog.model import ForeignKey, Table, TableKey
from prosa.language.folding import words
from prosa.postgres.quoting import quote_name

_MAX_NAME_CHARACTERS = 40


@dataclass
class Note:
    """One mapping of the file. Its values are text, lists, dicts and other notes."""

    fields: dict[str, Any] = field(default_factory=dict)
    guessed: set[str] = field(default_factory=set)
    remark: str = ""
    on_one_line: bool = False

    def put(self, key: str, value: object, *, guess: bool = False) -> None:
        """The first to speak stands, so the surest source goes first."""
        if value and key not in self.fields:
            self.fields[key] = value
            self.guessed |= {key} if guess else set()

    def under(self, key: str, *, on_one_line: bool = False) -> "Note":
        note: Note = self.fields.setdefault(key, Note(on_one_line=on_one_line))
        return note


class Draft:
    def __init__(self, database: str, tables: Mapping[TableKey, Table]) -> None:
        self.tables = tables
        """Those that it may speak of."""
        self.root = Note({"database": database})
        self.joins: dict[ForeignKey, bool] = {}
        """Each with whether it is a guess."""
        self.filtered_column = ""
        """The one that the database's filter reads."""
        self.left_out: list[str] = []
        """What was found and not written, and why."""

    def table(self, table: Table) -> Note:
        return self.root.under("tables").under(name_in_notes(table))

    def column(self, table: Table, name: str) -> Note:
        return self.table(table).under("columns").under(name, on_one_line=True)

    def metric(self, name: str) -> Note:
        return self.root.under("metrics").under(name, on_one_line=True)

    def metrics(self) -> Iterator[tuple[str, Note]]:
        yield from list(self.root.under("metrics").fields.items())

    def name_table(self, table: Table, title: str, *, guess: bool = False) -> None:
        named = self.root.under("tables").fields.values()
        taken = {name for _, name in self.tables} | {note.fields.get("name") for note in named}
        self.table(table).put("name", _free_name(title, taken), guess=guess)

    def name_column(self, table: Table, name: str, title: str, *, guess: bool = False) -> None:
        named = self.table(table).under("columns").fields.values()
        taken = {*table.columns, *(note.fields.get("name") for note in named)}
        self.column(table, name).put("name", _free_name(title, taken), guess=guess)

    def join_text(self, key: ForeignKey) -> str:
        def side(table: TableKey, names: tuple[str, ...]) -> str:
            return ", ".join(f"{self.tables[table].sql_name}.{quote_name(name)}" for name in names)

        return f"{side(key.table, key.columns)} -> {side(key.target, key.target_columns)}"


def name_in_notes(table: Table) -> str:
    return table.short_name


def _free_name(title: str, taken: Collection[str | None]) -> str:
    """Empty unless it makes a name that needs no quotes."""
    name = "_".join(words(title))
    # A weak model only spaces out what it was given: b_1_cod.
    is_fit = name[1:2] != "_" and 0 < len(name) <= _MAX_NAME_CHARACTERS and quote_name(name) == name
    return name if is_fit and name not in taken else ""
