"""Stored values in memory. Roles that see the same rows of a table share one copy of its values."""

import threading
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from weakref import WeakSet

from prosa.catalog.activity import Activity, Stamp
from prosa.catalog.model import TableKey

MAX_VALUES = 150_000
MAX_VALUES_FOR_A_ROLE = 50_000
MAX_VALUES_IN_THE_PROCESS = 500_000
MAX_COLUMN_VALUES = 10_000

# Once half the room is taken, the rest goes to each column's commonest values, and at last to labels alone.
_FEW_VALUES = 500
_LABELS_ONLY = 31
_SLACK = 500

Place = tuple[TableKey, str]


@dataclass(frozen=True, slots=True)
class ColumnFacts:
    cut: bool = True
    """Whether short values are missing from the index, besides long texts and secrets."""
    personal: bool = False
    labels: tuple[str, ...] = ()
    secret: bool = False


@dataclass(frozen=True, slots=True)
class Receipt:
    """When and from what a column was read."""

    oid: int
    stamp: Stamp
    data_version: str


@dataclass(frozen=True, slots=True, eq=False)
class Shelf:
    """One reading of one column."""

    place: Place
    meaning: Hashable
    """What the schema and the notes made of the column. Under another meaning it has other values."""
    facts: ColumnFacts
    values: dict[str, str]
    """Each with its phrase: what is left of it without case, accents and punctuation."""
    receipt: Receipt


class Words:
    """It only grows, so other threads may read it meanwhile. It may hold shelves that were replaced."""

    def __init__(self) -> None:
        self.size = self.shelves = 0
        self.holders: dict[str, tuple[tuple[Shelf, str], ...]] = {}
        self.phrases_by_word: dict[str, list[str]] = {}
        self.words_by_length: dict[int, list[str]] = defaultdict(list)

    def add(self, shelf: Shelf) -> None:
        self.size += len(shelf.values)
        self.shelves += 1
        for value, phrase in shelf.values.items():
            if phrase not in self.holders:
                for word in set(phrase.split()):
                    if word not in self.phrases_by_word and word.isalpha():
                        self.words_by_length[len(word)].append(word)
                    self.phrases_by_word.setdefault(word, []).append(phrase)
            self.holders[phrase] = (*self.holders.get(phrase, ()), (shelf, value))


class Library:
    def __init__(self, *, for_a_role: bool = False) -> None:
        self.shelves: dict[Place, Shelf] = {}
        self.words = Words()
        self.size = 0
        self._room = MAX_VALUES_FOR_A_ROLE if for_a_role else MAX_VALUES
        self._lock = threading.Lock()
        self._table_locks: dict[TableKey, threading.Lock] = {}
        with _LIBRARIES_LOCK:
            _libraries.add(self)

    def reading(self, table: TableKey) -> threading.Lock:
        """Held while a table is read, so that a second role waits for it rather than read it too."""
        return self._table_locks.setdefault(table, threading.Lock())

    def room_for_a_column(self, replacing: int) -> int:
        with _LIBRARIES_LOCK:
            in_process = sum(library.size for library in _libraries) - replacing
        size = self.size - replacing
        if size >= self._room:
            return 0
        if in_process >= MAX_VALUES_IN_THE_PROCESS:
            return _LABELS_ONLY
        is_roomy = size < self._room / 2 and in_process < MAX_VALUES_IN_THE_PROCESS * 0.8
        return MAX_COLUMN_VALUES if is_roomy else _FEW_VALUES

    def put(self, shelf: Shelf) -> None:
        with self._lock:
            self.words.add(shelf)
            replaced = self.shelves.get(shelf.place)
            self.shelves[shelf.place] = shelf
            self.size += len(shelf.values) - (len(replaced.values) if replaced else 0)
            self._compact()

    def forget_dropped(self, activity: Activity) -> None:
        with self._lock:
            for shelf in [shelf for shelf in self.shelves.values() if shelf.receipt.oid not in activity]:
                self.size -= len(self.shelves.pop(shelf.place).values)
            self._compact()

    def _compact(self) -> None:
        if self.words.size > self.size * 1.5 + _SLACK or self.words.shelves > len(self.shelves) * 2 + _SLACK:
            words = Words()
            for shelf in self.shelves.values():
                words.add(shelf)
            self.words = words


_libraries: WeakSet[Library] = WeakSet()
_LIBRARIES_LOCK = threading.Lock()
