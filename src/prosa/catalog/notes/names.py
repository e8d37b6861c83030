"""Matching the names that people write with the names in a database."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property

from rapidfuzz import fuzz, process

from prosa.catalog.model import Catalog, Column, Table, TableKey
from prosa.catalog.notes.entries import Text
from prosa.language.folding import fold

_LAST_PART = re.compile(r'(.+?)\.("[^"]+"|[^."]+)')


class NoteError(Exception):
    """One note does not fit the database. The rest still apply."""

    def __init__(self, place: str, cause: str) -> None:
        super().__init__(f"{place}: {cause}")
        self.place = place

    @property
    def cause(self) -> str:
        return str(self).removeprefix(f"{self.place}: ")


@contextmanager
def noting(problems: list[NoteError]) -> Iterator[None]:
    """Leave the rest of a block out, and keep the reason."""
    try:
        yield
    except NoteError as problem:
        problems.append(problem)


def plain(name: str) -> str:
    return fold(name.replace('"', ""))


def spellings(key: TableKey) -> tuple[str, str]:
    return plain(key[1]), plain(".".join(key))


class LackingError(NoteError):
    """Its message is worked out only when read, since that takes a look at every real name."""

    def __init__(self, name: Text, what: str, real_names: Collection[str]) -> None:
        super().__init__(name.place, f'There is no {what} "{name.text}".')
        self._name = name.text
        self._real_names = real_names

    def __str__(self) -> str:
        choices = list(self._real_names)
        nearest = process.extractOne(self._name, choices, scorer=fuzz.ratio, processor=plain, score_cutoff=70)
        fix = f'Did you mean "{nearest[0]}"?' if nearest else "Correct or remove the note."
        return f"{super().__str__()} {fix}"


class Names:
    """Case, accents and quotes may differ, as long as one meaning is left."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    @cached_property
    def _tables(self) -> dict[str, list[Table]]:
        tables: dict[str, list[Table]] = defaultdict(list)
        for table in self._catalog.tables.values():
            for spelling in spellings(table.key):
                tables[spelling].append(table)
        return tables

    def has_table(self, name: Text) -> bool:
        return plain(name.text) in self._tables

    def has_column(self, table: Table, name: Text) -> bool:
        return name.text in table.columns or plain(name.text) in map(plain, table.columns)

    def table(self, name: Text) -> Table:
        found = self._tables.get(plain(name.text), [])
        written = name.text.replace('"', "")
        found = [table for table in found if written in (table.name, table.qualified_name)] or found
        found = [table for table in found if table.on_search_path] or found
        if not found:
            raise LackingError(name, "table", self._tables)
        if len(found) > 1:
            options = " or ".join(table.qualified_name for table in found[:3])
            raise NoteError(name.place, f'Several tables are called "{name.text}". Write {options}.')
        return found[0]

    def column(self, table: Table, name: Text) -> Column:
        if column := table.columns.get(name.text.strip('"')):
            return column
        found = [column for column in table.columns.values() if plain(column.name) == plain(name.text)]
        if len(found) != 1:
            raise LackingError(name, f"column in {table.name} called", table.columns)
        return found[0]

    def table_and_column(self, name: Text) -> tuple[Table, Column]:
        """From `table.column`, or from a table alone, which stands for its primary key."""
        parts = _LAST_PART.fullmatch(name.text)
        if parts and (plain(parts[1]) in self._tables or plain(name.text) not in self._tables):
            table = self.table(Text(parts[1], name.place))
            return table, self.column(table, Text(parts[2], name.place))
        table = self.table(name)
        if len(table.primary_key) != 1:
            raise NoteError(name.place, f'"{name.text}" names no column. Write it as table.column.')
        return table, table.columns[table.primary_key[0]]
