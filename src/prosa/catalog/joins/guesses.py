"""Columns whose names suggest a foreign key that nobody declared."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache

from prosa.catalog.model import Catalog, Column, ForeignKey, Table
from prosa.language.folding import words
from prosa.language.inflection import noun_key
from prosa.language.word_lists import listed

_KEY_MARKERS = listed("key_markers")
_GLUED_MARKER = re.compile(r"(?P<stem>.+?)(?:id|code|key)|(?:id|codigo|cod)(?P<rest>.{3,})")
_WHOLE_NUMERIC = re.compile(r"numeric(\(\d+,0\))?")
_NAME_FILLERS = listed("name_fillers")
_CLASSIFIERS = listed("not_the_thing_itself")
_UNTELLING_NAMES = listed("untelling_keys")
_MAX_RIVALS = 4


class Evidence(IntEnum):
    """What the rows must show, besides not contradicting the names."""

    NONE = 0
    """The names suffice while the column is empty."""
    SOME = 1
    WIDE = 2
    """Many of the target's rows are referred to: a rating from 1 to 5 lies within the ids of any table."""


@dataclass(frozen=True, slots=True)
class Guess:
    key: ForeignKey
    evidence: Evidence
    by_shared_name: bool
    """The column may be a mere copy, as a customer's e-mail beside the customer's id."""


@dataclass(frozen=True, slots=True)
class _Target:
    table: Table
    column: Column


@lru_cache(maxsize=65_536)
def _split(column_name: str) -> tuple[tuple[str, ...], bool]:
    """The words that say what a column is about, and whether it is also marked as a key."""
    parts = [word for word in words(column_name) if word not in _NAME_FILLERS]
    # `num_pedido` is a key, and `num_pedidos` a count.
    counts = bool(parts) and parts[0] in listed("count_markers") and parts[-1].endswith("s")
    stem = tuple(word for word in parts if counts or word not in _KEY_MARKERS)
    if len(stem) == len(parts) == 1 and (glued := _GLUED_MARKER.fullmatch(stem[0])):
        return (glued["stem"] or glued["rest"],), True
    return stem, len(stem) < len(parts)


def _root(parts: Sequence[str]) -> str:
    return "".join(map(noun_key, parts))


@lru_cache(maxsize=65_536)
def _name_words(name: str) -> tuple[str, ...]:
    return tuple(word for word in words(name) if word not in _NAME_FILLERS)


def _family(column: Column) -> str | None:
    """Columns of one family can be compared with `=`."""
    if column.kind == "text":
        return "text"
    if column.kind == "integer" or _WHOLE_NUMERIC.fullmatch(column.base_type):
        return "number"
    return "uuid" if column.base_type == "uuid" else None


def _own_keys(table: Table, own: str) -> list[Column]:
    """The columns that identify a row. Where no primary key is declared, also by their names."""
    declared = {key[0] for key in table.unique_keys if len(key) == 1}
    return [
        column
        for column in table.columns.values()
        if _family(column)
        and (column.name in declared or (not table.primary_key and _is_named_for(column, table, own)))
    ]


def _is_named_for(column: Column, table: Table, own: str) -> bool:
    """In `author`: `id`, `author_id`, `aid` and `author_name`."""
    stem, marked = _split(column.name)
    if not marked:
        return len(stem) > 1 and _root([word for word in stem if word not in _UNTELLING_NAMES]) == own
    root = _root(stem)
    may_abbreviate = len(_name_words(table.name)) == 1
    return not stem or root == own or (may_abbreviate and own.startswith(root))


class _Targets:
    """Key columns, found by their table's name or by their own."""

    def __init__(self, catalog: Catalog) -> None:
        self._by_name: dict[tuple[str, str], dict[str, list[_Target]]] = defaultdict(dict)
        for table in catalog.tables.values():
            own = _root(_name_words(table.name))
            for column in _own_keys(table, own):
                stem, marked = _split(column.name)
                is_id = table.primary_key == (column.name,) or (marked and _is_named_for(column, table, own))
                names = [("table", own)] if is_id and own else []
                if stem and not _UNTELLING_NAMES.issuperset(stem):
                    names.append(("column", "".join(words(column.name))))
                for name in names:
                    self._by_name[name].setdefault(table.schema, []).append(_Target(table, column))

    def has(self, by: str, name: str) -> bool:
        return (by, name) in self._by_name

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

    @cache
    def may_refer(name: str, is_number: bool) -> bool:
        """Most columns' names lead nowhere, in any table."""
        return bool(_split(name)[0]) and any(
            targets.has(by, to) for by, to, _ in _readings(name, is_number, False)
        )

    for table in catalog.tables.values():
        if table.kind == "foreign table":
            continue
        known = {name for key in table.foreign_keys for name in key.columns}
        own = _root(_name_words(table.name))
        for column in table.columns.values():
            if (
                column.name in known
                or not (family := _family(column))
                or not may_refer(column.name, family == "number")
            ):
                continue
            if _root(_split(column.name)[0]) != own and (rivals := _guess(table, column, targets)):
                yield rivals


def _guess(table: Table, column: Column, targets: _Targets) -> list[Guess]:
    is_primary = table.primary_key == (column.name,)
    for by, name, evidence in _readings(column.name, _family(column) == "number", is_primary):
        guesses = []
        for target in targets.find(by, name, table, column):
            key = ForeignKey(table.key, (column.name,), target.table.key, (target.column.name,), "inferred")
            is_plain = target.column.name == column.name or not _split(target.column.name)[0]
            least = Evidence.NONE if is_plain and target.table.schema == table.schema else Evidence.SOME
            guesses.append(Guess(key, max(evidence, least), by_shared_name=by == "column"))
        if guesses:
            return guesses
    return []


def _readings(name: str, is_number: bool, is_primary: bool) -> Iterator[tuple[str, str, Evidence]]:
    """Ways to read a column's name, the surest first."""
    stem, marked = _split(name)
    evidence = Evidence.WIDE if is_number and not marked else Evidence.SOME
    if marked:
        yield "table", _root(stem), Evidence.NONE
    # Two tables that number their own rows under one name agree by chance.
    if not (is_number and is_primary):
        yield "column", "".join(words(name)), evidence
    if not marked:
        # A plural counts things.
        if not (is_number and stem[-1].endswith("s")):
            yield "table", _root(stem), evidence
    elif _CLASSIFIERS.isdisjoint(stem):
        # With a role before or after it: `billing_address_id`, `id_cidade_origem`.
        for length in range(len(stem) - 1, 0, -1):
            yield "table", _root(stem[-length:]), evidence
            yield "table", _root(stem[:length]), evidence
