"""Keeping one role's columns on the shelves: each table is read once, and again only when it has changed."""

import time
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from prosa.catalog.activity import Activity, Stamp
from prosa.catalog.background import Background
from prosa.catalog.model import Catalog, Column, Table
from prosa.catalog.references import tables_read
from prosa.catalog.sampler import Sampler
from prosa.catalog.values.library import ColumnFacts, Library, Place, Receipt, Shelf
from prosa.catalog.values.phrasebook import phrase_of
from prosa.catalog.values.reading import (
    Found,
    empty_tables,
    found_in_no_rows,
    read_values,
    searchable_columns,
)
from prosa.core.cancellation import Cancellation

_TOTAL_SECONDS = 30
_MANY_TABLES = 20
_COLUMNS_PER_QUERY = 8


class Stock:
    def __init__(self, catalog: Catalog, sampler: Sampler, background: Background, shared: Library) -> None:
        self._catalog = catalog
        self._sampler = sampler
        self._data_version = background.data_version
        self._pace = background.pace
        self._shared, self._own = self.libraries = shared, Library(for_a_role=catalog.restricted)

    def shelf_at(self, place: Place) -> Shelf | None:
        """Only if this role may see it."""
        table = self._catalog.tables.get(place[0])
        if not table or not (column := table.columns.get(place[1])):
            return None
        shelf = self._library_of(table, column).shelves.get(place)
        return shelf if shelf and shelf.meaning == _meaning(table, column) else None

    def renew(self, again: bool) -> bool:
        """Whether all that was missing or had changed has been read."""
        deadline, pace = time.monotonic() + _TOTAL_SECONDS, self._pace
        with pace.spending(again):
            version, activity = self._data_version(), Activity(self._sampler.database)
            self._shared.forget_dropped(activity)
            self._shelve_enums(self._catalog.tables.values(), version)
            due = [
                (table, columns, stamp)
                for table, columns in searchable_columns(self._catalog)
                if self._due(table, columns, stamp := self._stamp(table, activity))
            ]
            empty = empty_tables(self._sampler) if len(due) > _MANY_TABLES else set()
        # What has waited longest goes first, so that a table that keeps changing starves no other.
        due.sort(key=lambda one: self._read_at(one[0], one[1]))
        for table, columns, stamp in due:
            self._sampler.cancellation.check()
            receipt = Receipt(table.stored_in[0], stamp, version)
            if receipt.oid in empty:
                for column in columns:
                    self._shelve(table, column, found_in_no_rows(table, column), receipt)
                continue
            is_paced = again or self._read_at(table, columns) > 0
            if time.monotonic() > deadline or (is_paced and not pace.has_room):
                return False
            with pace.slots, pace.spending(is_paced):
                self._read(table, columns, receipt, self._sampler)
        shelves = (shelf for library in self.libraries for shelf in list(library.shelves.values()))
        return not any(shelf.receipt.stamp.failures for shelf in shelves)

    def need(self, tables: Iterable[Table]) -> None:
        wanted, version = {table.key for table in tables}, self._data_version()
        self._shelve_enums(map(self._catalog.tables.__getitem__, wanted), version)
        missing = [
            (table, columns)
            for table, columns in searchable_columns(self._catalog)
            if table.key in wanted and not self._read_at(table, columns)
        ]
        if missing:
            activity = Activity(self._sampler.database)
            # A question waits for this, so it does not stop with the background work.
            sampler = replace(self._sampler, cancellation=Cancellation())
            for table, columns in missing:
                self._read(
                    table,
                    columns,
                    Receipt(table.stored_in[0], self._stamp(table, activity), version),
                    sampler,
                )

    def _stamp(self, table: Table, activity: Activity) -> Stamp:
        """The notes' filter may read other tables."""
        others = tables_read(f"SELECT {table.filter}", self._catalog) if "SELECT" in table.filter else ()
        return activity.stamp(table, *filter(None, others))

    def _library_of(self, table: Table, column: Column) -> Library:
        return (
            self._shared if self._catalog.is_the_same_for_all(table) or column.kind == "enum" else self._own
        )

    def _due(self, table: Table, columns: Sequence[Column], stamp: Stamp) -> list[Column]:
        return [
            column
            for column in columns
            if not (shelf := self.shelf_at((table.key, column.name)))
            or (stamp.at > shelf.receipt.stamp.at and stamp.outdates(shelf.receipt.stamp))
        ]

    def _read_at(self, table: Table, columns: Sequence[Column]) -> float:
        """Zero while any column is unread."""
        shelves = (self.shelf_at((table.key, column.name)) for column in columns)
        return min(shelf.receipt.stamp.at if shelf else 0 for shelf in shelves)

    def _read(self, table: Table, columns: Sequence[Column], receipt: Receipt, sampler: Sampler) -> None:
        library = self._library_of(table, columns[0])
        with library.reading(table.key):
            due, is_readable = self._due(table, columns, receipt.stamp), True
            for start in range(0, len(due), _COLUMNS_PER_QUERY):
                group = due[start : start + _COLUMNS_PER_QUERY]
                earlier = [self.shelf_at((table.key, column.name)) for column in group]
                limit = library.room_for_a_column(sum(len(shelf.values) for shelf in earlier if shelf))
                found: dict[str, Found] = {column.name: (ColumnFacts(), []) for column in group}
                if limit:
                    found = (
                        read_values(table, group, receipt.stamp.rows, limit, sampler) if is_readable else {}
                    )
                    is_readable = bool(found)
                for column, shelf in zip(group, earlier, strict=True):
                    if found:
                        self._shelve(table, column, found[column.name], receipt)
                    else:
                        self._shelve_unread(table, column, shelf, receipt)

    def _shelve_unread(self, table: Table, column: Column, earlier: Shelf | None, receipt: Receipt) -> None:
        """The last values are better than none, unless the role may have lost the right to them."""
        found: Found = (ColumnFacts(), [])
        if earlier and not table.row_secured:
            found = (replace(earlier.facts, cut=True), list(earlier.values))
        stamp = receipt.stamp.failed_after(earlier.receipt.stamp if earlier else None)
        self._shelve(table, column, found, replace(receipt, stamp=stamp))

    def _shelve_enums(self, tables: Iterable[Table], version: str) -> None:
        for table in tables:
            for column in table.columns.values():
                is_missing = column.kind == "enum" and not self.shelf_at((table.key, column.name))
                if is_missing and self._shared.room_for_a_column(0):
                    found = ColumnFacts(cut=False, labels=column.enum_labels), list(column.enum_labels)
                    self._shelve(table, column, found, Receipt(table.stored_in[0], Stamp(0, 0, 0), version))

    def _shelve(self, table: Table, column: Column, found: Found, receipt: Receipt) -> None:
        facts, values = found
        phrases = {value: phrase for value in values if (phrase := phrase_of(value))}
        shelf = Shelf((table.key, column.name), _meaning(table, column), facts, phrases, receipt)
        self._library_of(table, column).put(shelf)


def _meaning(table: Table, column: Column) -> Hashable:
    return (
        table.stored_in[0],
        table.filter,
        column.sql,
        column.type,
        column.enum_labels,
        column.noted_labels,
        column.checked_labels,
    )
