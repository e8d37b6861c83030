"""Columns whose names suggest a foreign key that nobody declared."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from prosa.catalog.model import Catalog, Column, ForeignKey, Table
from prosa.catalog.vocabulary import listed
from prosa.text import words

_KEY_MARKERS = listed("key_markers")
_GLUED_MARKER = re.compile(r"(?P<stem>.+?)(?:id|code|key)|(?:id|codigo|cod)(?P<rest>.{3,})")
_NAME_FILLERS = listed("name_fillers")
_CLASSIFIERS = listed("not_the_thing_itself")
_UNTELLING_NAMES = listed("untelling_keys")
_IRREGULAR_PLURALS = (
    ("oes", "ao"),
    ("aes", "ao"),
    ("ais", "al"),
    ("eis", "el"),
    ("ois", "ol"),
    ("ies", "y"),
    ("is", "il"),
    ("ns", "m"),
    ("people", "person"),
)
_MAX_RIVALS = 4
# A grade or a rating, from 0 to 10, also lies within the ids of any table.
_VALUES_FOR_A_BARE_NUMBER = 12


@dataclass(frozen=True, slots=True)
class Guess:
    key: ForeignKey
    values_needed: int
    """How many distinct values must agree. Zero: the names suffice while the column is empty."""


@dataclass(frozen=True, slots=True)
class _Target:
    table: Table
    column: Column


@lru_cache(maxsize=65_536)
def _split(column_name: str) -> tuple[tuple[str, ...], bool]:
    """The words that say what a column is about, and whether it is also marked as a key."""
    parts = [word for word in words(column_name) if word not in _NAME_FILLERS]
    stem = tuple(word for word in parts if word not in _KEY_MARKERS)
    if len(stem) == len(parts) == 1 and (glued := _GLUED_MARKER.fullmatch(stem[0])):
        return (glued["stem"] or glued["rest"],), True
    return stem, len(stem) < len(parts)


def _root(parts: Sequence[str]) -> str:
    """The same for a singular and its regular plural."""
    return "".join(word.rstrip("es") or word for word in parts)


def _singular(word: str) -> str:
    for plural, singular in _IRREGULAR_PLURALS:
        if word.endswith(plural):
            return word.removesuffix(plural) + singular
    return word


def _roots(table: Table) -> set[str]:
    parts = [word for word in words(table.name) if word not in _NAME_FILLERS]
    return {_root(parts), _root([_singular(word) for word in parts])} - {""}


def _family(column: Column) -> str | None:
    """Columns of one family can be compared with `=`."""
    if column.kind == "integer" or re.fullmatch(r"numeric(\(\d+,0\))?", column.base_type):
        return "number"
    return "text" if column.kind == "text" else "uuid" if column.base_type == "uuid" else None


def _own_keys(table: Table, roots: set[str]) -> list[Column]:
    """The columns that identify a row, the primary key first. Where none is declared, by their names."""
    declared = [key[0] for key in (table.primary_key, *table.unique_keys) if len(key) == 1]
    keys = [table.columns[name] for name in dict.fromkeys(declared)]
    if not table.primary_key:
        for place, column in enumerate(table.columns.values()):
            stem, marked = _split(column.name)
            root = _root(stem)
            # As `aid` in `author`.
            abbreviates = place == 0 and len(words(table.name)) <= max(len(stem), 1)
            if marked and (
                not stem or root in roots or (abbreviates and min(roots, default="").startswith(root))
            ):
                keys.append(column)
    return [column for column in dict.fromkeys(keys) if _family(column)]


class _Targets:
    """Key columns, found by their table's name or by their own."""

    def __init__(self, catalog: Catalog) -> None:
        self._by_name: dict[tuple[str, str], dict[str, list[_Target]]] = defaultdict(dict)
        for table in catalog.tables.values():
            roots = _roots(table)
            for column in _own_keys(table, roots):
                stem, marked = _split(column.name)
                names = [("table", root) for root in roots if marked or table.primary_key == (column.name,)]
                if stem and not _UNTELLING_NAMES.issuperset(stem):
                    names.append(("column", "".join(words(column.name))))
                for name in names:
                    self._by_name[name].setdefault(table.schema, []).append(_Target(table, column))

    def find(self, by: str, name: str, table: Table, column: Column) -> list[_Target]:
        """Those in the column's own schema if there are any, and tables before views."""
        by_schema = self._by_name.get((by, name), {})
        schemas = [table.schema] if table.schema in by_schema else list(by_schema)[: _MAX_RIVALS + 1]
        found = [
            target
            for schema in schemas
            for target in by_schema[schema][: 4 * _MAX_RIVALS]
            if target.table is not table and _family(target.column) == _family(column)
        ]
        found = [target for target in found if target.table.kind == "table"] or found
        return found if len(found) <= _MAX_RIVALS else []


def guess_keys(catalog: Catalog) -> Iterator[list[Guess]]:
    """For each column that has any, the rival guesses at what it refers to."""
    targets = _Targets(catalog)
    for table in catalog.tables.values():
        if table.kind == "foreign table":
            continue
        known = {name for key in table.foreign_keys for name in key.columns}
        roots = _roots(table)
        for column in table.columns.values():
            if column.name in known or not _family(column):
                continue
            stem, _ = _split(column.name)
            if stem and _root(stem) not in roots and (rivals := _guess(table, column, targets)):
                yield rivals


def _guess(table: Table, column: Column, targets: _Targets) -> list[Guess]:
    for by, name, values_needed in _readings(table, column):
        if found := targets.find(by, name, table, column):
            return [
                Guess(
                    ForeignKey(
                        table.key, (column.name,), target.table.key, (target.column.name,), "inferred"
                    ),
                    max(values_needed, target.table.schema != table.schema),
                )
                for target in found
            ]
    return []


def _readings(table: Table, column: Column) -> Iterator[tuple[str, str, int]]:
    """Ways to read a column's name, the surest first, each with the evidence that it needs."""
    stem, marked = _split(column.name)
    evidence = 1 if marked or _family(column) != "number" else _VALUES_FOR_A_BARE_NUMBER
    if marked:
        yield "table", _root(stem), 0
    # Two tables that number their own rows under one name agree by chance.
    if table.primary_key != (column.name,) or _family(column) != "number":
        yield "column", "".join(words(column.name)), evidence
    if not marked:
        # A plural counts things.
        if not stem[-1].endswith("s"):
            yield "table", _root(stem), evidence
    elif _CLASSIFIERS.isdisjoint(stem):
        # With a role before or after it: `billing_address_id`, `id_cidade_origem`.
        for length in range(len(stem) - 1, 0, -1):
            yield "table", _root(stem[-length:]), 1
            yield "table", _root(stem[:length]), 1
