"""The words in the names of one catalog's tables and columns."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from prosa.catalog.model import Catalog, Table
from prosa.language.concepts import CONCEPTS
from prosa.language.folding import Phrase, words
from prosa.language.identifiers import (
    apart_from,
    concepts_of,
    name_words,
    without_first,
    without_shared_prefix,
    without_words_of,
)
from prosa.language.inflection import in_number
from prosa.language.word_lists import listed
from prosa.semantic.roles import names_a_record_number


class ColumnWords(NamedTuple):
    whole: Phrase
    own: Phrase
    """Without the table's name: data_pedido, in pedidos, is just "data"."""


class Naming:
    def __init__(self, catalog: Catalog) -> None:
        self.table_words: dict[Table, Phrase] = {}
        plain_names = without_shared_prefix({table.name for table in catalog.tables.values()})
        taken = {concepts_of(words(name)) for name in plain_names.values()}
        for table in catalog.tables.values():
            bare = without_first(tuple(words(plain_names[table.name])), CONCEPTS.names["table_prefixes"])
            short = without_first(bare[::-1], CONCEPTS.names["table_suffixes"])[::-1]
            bare = bare if concepts_of(short) in taken else short  # order_details, beside orders
            self.table_words[table] = name_words(" ".join(bare))
            if table.name[2:] in CONCEPTS.spellings and all(
                name[:2] == table.name[:2] for name in table.columns
            ):
                self.table_words[table] = (table.name[2:],)
        self._nouns = {
            in_number(w, plural=False) for w in set().union(*self.table_words.values()) if len(w) > 2
        }
        self._nouns |= set(map(key_stem, catalog.tables.values()))
        self._wholes: dict[str, tuple[Phrase, Phrase]] = {}
        self._columns: dict[Table, dict[str, ColumnWords]] = {}

    def columns(self, table: Table) -> dict[str, ColumnWords]:
        if table not in self._columns:
            self._columns[table] = dict(self._name_columns(table))
        return self._columns[table]

    def _name_columns(self, table: Table) -> Iterator[tuple[str, ColumnWords]]:
        said = self.table_words[table] + name_words(key_stem(table))
        taken = set(concepts_of(said))
        untagged = without_shared_prefix(
            [name for name in table.stored.columns if not _is_housekeeping(name)]
        )
        for name in table.columns:
            plain = untagged.get(name, name)
            whole, concepts = self._wholes.get(plain) or self._spell_out(plain)
            own = whole if taken.isdisjoint(concepts) else without_words_of(said, whole) or whole
            if own != whole and concepts_of(own) == ("id",) and table.primary_key != (name,):
                own = whole if any(key.columns == (name,) for key in table.foreign_keys) else own
            yield name, ColumnWords(whole, own)

    def _spell_out(self, name: str) -> tuple[Phrase, Phrase]:
        whole = without_first(name_words(apart_from(self._nouns, name)), CONCEPTS.names["flag_prefixes"])
        if len(whole) > 1 and whole[-1] in CONCEPTS.names["flag_suffixes"]:
            whole = whole[:-1]
        return self._wholes.setdefault(name, (whole, concepts_of(whole)))


@lru_cache(maxsize=65_536)
def _is_housekeeping(name: str) -> bool:
    """What a framework adds to every table has no tag of the table's own: a1_cod, a1_nome, d_e_l_e_t_."""
    return names_a_record_number(words(name)) or "".join(words(name)) in listed("deletion")


def key_stem(table: Table) -> str:
    """The short name that its key gives a table: "equip", where equipment has equip_id."""
    stem = re.sub(r"_?(id|code|no)$", "", table.primary_key[0].lower()) if len(table.primary_key) == 1 else ""
    letters = iter(table.name.lower())
    return stem if len(stem) > 1 and stem.isalpha() and all(letter in letters for letter in stem) else ""
