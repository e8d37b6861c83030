"""Columns that say something of their row: that it was deleted, or which table its id belongs to."""

import re
from functools import lru_cache

from prosa.catalog.forms.dates import is_named_as_date
from prosa.catalog.forms.model import Deletion, Polymorphic
from prosa.catalog.forms.sample import Counts
from prosa.catalog.model import Catalog, Column, Table
from prosa.language.folding import fold, words
from prosa.language.inflection import noun_key
from prosa.language.word_lists import listed
from prosa.postgres.quoting import quote_text

_NO = frozenset({"", "n", "nao", "no", "0", "f", "false"})
_YES = frozenset({"*", "x", "s", "sim", "y", "yes", "1", "t", "true", "d", "e", "l"})


def is_named_as_deletion(table: Table, column: Column) -> bool:
    """`deleted_at`, `fl_excluido`, `cli_excluido` and `d_e_l_e_t_`, but not `deleted_by` or `can_delete`."""
    if not (others := _beside_deletion(column.name)):
        return others is not None
    prefix = others[0]
    is_shared = sum(words(name)[:1] == [prefix] for name in table.columns) > len(table.columns) / 2
    return len(others) == 1 and (is_shared or noun_key(prefix) == noun_key(fold(table.name)))


@lru_cache(maxsize=65_536)
def _beside_deletion(name: str) -> tuple[str, ...] | None:
    """The words of a name that neither say "deleted" nor make it a flag. None if none says so."""
    parts = words(name)
    if "".join(parts) in listed("deletion"):
        return ()
    if listed("deletion").isdisjoint(parts):
        return None
    return tuple(word for word in parts if word not in listed("deletion", "deletion_fillers"))


def is_filtered_on(table: Table, column: Column) -> bool:
    """Whether the notes have settled what it means."""
    return bool(table.filter) and (column.sql or column.sql_name).strip('"') in re.findall(
        r"\w+", table.filter
    )


def deletion(table: Table, column: Column, counts: Counts) -> Deletion | None:
    values = [value for value in counts if value is not None]
    said = {fold(value).strip() for value in values}
    has_nulls = None in counts or (column.nullable and not counts)
    if not is_named_as_deletion(table, column):
        # dBase's mark, which the ERPs that grew out of it still use, under any name.
        is_starred = said == {"", "*"} and not values[0].strip()
        return Deletion(_literals(values, column), has_nulls) if is_starred else None
    if column.kind in ("date", "timestamp"):
        # Where every row has one, it is the date of something else, or a log of deletions.
        return Deletion(()) if has_nulls else None
    if column.kind == "boolean":
        return Deletion(("false",), has_nulls)
    is_flag, is_moment = said <= _NO | _YES, is_named_as_date(column.name)
    if not (is_flag or is_moment):
        return None
    if column.kind in ("integer", "number"):
        return Deletion(("0",), has_nulls)
    if column.kind != "text":
        return None
    if live := _literals(values, column):
        return Deletion(live, has_nulls)
    return Deletion(()) if has_nulls and values else None


def _literals(values: list[str], column: Column) -> tuple[str, ...]:
    # As text, a blank of char(n) loses its spaces.
    blank = " " if column.base_type.startswith("character(") else ""
    return tuple(quote_text(value or blank) for value in values if fold(value).strip() in _NO)


def type_column_of(table: Table, column: Column) -> Column | None:
    """`author_type` for `author_id`, and `tipo_origem` for `id_origem`, unless a key is declared."""
    stem = _key_stem(column.name)
    if not stem or any(column.name in key.columns for key in table.foreign_keys):
        return None
    for other in table.columns.values():
        if other.kind in ("text", "enum") and stem[0] in other.name.lower():
            own = words(other.name)
            if own != stem and [word for word in own if word not in listed("type_markers")] == stem:
                return other
    return None


@lru_cache(maxsize=4096)
def _key_stem(name: str) -> list[str]:
    parts = words(name)
    stem = [word for word in parts if word not in listed("key_markers")]
    return stem if stem != parts else []


def polymorphic(type_column: Column, counts: Counts, catalog: Catalog) -> Polymorphic | None:
    """`cliente_tipo` may only say PF or PJ. It takes a value that names a table: `App\\Models\\User`."""
    named = {_root(re.split(r"[\\:.]", value)[-1]) for value in counts if value}
    is_so = not named.isdisjoint(_root(table.name) for table in catalog.tables.values())
    return Polymorphic(type_column.name) if is_so else None


def _root(name: str) -> str:
    return "".join(noun_key(word) for word in words(name) if word not in listed("name_fillers"))
