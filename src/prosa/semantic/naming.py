"""The words in the names of one catalog's tables and columns."""

import re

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


class Naming:
    def __init__(self, catalog: Catalog) -> None:
        self.table_words: dict[Table, Phrase] = {}
        self.column_words: dict[tuple[Table, str], Phrase] = {}
        self.own_words: dict[tuple[Table, str], Phrase] = {}
        """Without the table's name: data_pedido, in pedidos, is just "data"."""
        plain_names = without_shared_prefix({table.name for table in catalog.tables.values()})
        taken = {concepts_of(words(name)) for name in plain_names.values()}
        for table in catalog.tables.values():
            bare = without_first(tuple(words(plain_names[table.name])), CONCEPTS.names["table_prefixes"])
            short = without_first(bare[::-1], CONCEPTS.names["table_suffixes"])[::-1]
            bare = bare if concepts_of(short) in taken else short  # order_details, beside orders
            self.table_words[table] = name_words(" ".join(bare))
            is_tagged = all(name[:2] == table.name[:2] for name in table.columns)
            if is_tagged and table.name[2:] in CONCEPTS.spellings:
                self.table_words[table] = (table.name[2:],)
        self._nouns = {in_number(w, plural=False) for p in self.table_words.values() for w in p if len(w) > 2}
        self._nouns |= set(map(key_stem, catalog.tables.values()))
        for table in catalog.tables.values():
            self._add_columns(table)

    def _add_columns(self, table: Table) -> None:
        phrase, stem = self.table_words[table], name_words(key_stem(table))
        for column_name, plain in without_shared_prefix(table.columns).items():
            whole = without_first(name_words(apart_from(self._nouns, plain)), CONCEPTS.names["flag_prefixes"])
            if len(whole) > 1 and whole[-1] in CONCEPTS.names["flag_suffixes"]:
                whole = whole[:-1]
            own = without_words_of(phrase + stem, whole) or whole
            if concepts_of(own) == ("id",) and table.primary_key != (column_name,):
                own = whole if any(key.columns == (column_name,) for key in table.foreign_keys) else own
            self.column_words[table, column_name], self.own_words[table, column_name] = whole, own


def key_stem(table: Table) -> str:
    """The short name that its key gives a table: "equip", where equipment has equip_id."""
    stem = re.sub(r"_?(id|code|no)$", "", table.primary_key[0].lower()) if len(table.primary_key) == 1 else ""
    letters = iter(table.name.lower())
    return stem if len(stem) > 1 and stem.isalpha() and all(letter in letters for letter in stem) else ""
