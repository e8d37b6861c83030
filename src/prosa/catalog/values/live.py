"""Searching the database itself for what the index does not hold."""

import time
from collections.abc import Iterator, Sequence

from prosa.catalog.model import Column, Table
from prosa.catalog.probe import Probe
from prosa.catalog.values.lexicon import StoredValue
from prosa.catalog.values.privacy import is_secret_value
from prosa.catalog.values.reading import MAX_VALUE_CHARACTERS
from prosa.postgres.quoting import quote_text
from prosa.text import fold

_TOTAL_SECONDS = 5
_QUERY_SECONDS = 3
_MAX_MATCHES = 200
_LATIN_LETTERS = [chr(code) for code in range(0x180) if chr(code).isalpha()]


def search_live(
    words: Sequence[str], columns: Sequence[tuple[Table, Column]], probe: Probe, allow_typo: bool
) -> Iterator[StoredValue]:
    """Values that hold the words, or failing that the words with one typo."""
    deadline = time.monotonic() + _TOTAL_SECONDS
    for pattern in dict.fromkeys([_pattern(words, typo=False), _pattern(words, typo=allow_typo)]):
        found = False
        for table, column in columns:
            sql = (
                f"SELECT DISTINCT value FROM (SELECT {column.sql_name}::text AS value FROM {table.sql_name} "
                f"WHERE length({column.sql_name}::text) <= {MAX_VALUE_CHARACTERS} "
                f'AND {column.sql_name}::text COLLATE "C" ~ {quote_text(pattern)} '
                f"LIMIT {_MAX_MATCHES}) AS matches"
            )
            for [value] in (
                probe.rows(sql, max_rows=_MAX_MATCHES, seconds=_QUERY_SECONDS, deadline=deadline) or ()
            ):
                if not is_secret_value(value):
                    found = True
                    yield StoredValue(table.key, column.name, value)
        if found:
            return


def _pattern(words: Sequence[str], typo: bool) -> str:
    """A regular expression blind to case and accents, since `unaccent` may not be installed."""
    text = " ".join(words)
    atoms = [_atom(character) for character in text]
    spellings = ["".join(atoms)]
    if typo and 5 <= len(text) <= 40:
        spellings += [
            "".join([*atoms[:place], *slip, *atoms[place + 1 :]])
            for place, character in enumerate(text)
            if character.isalpha()
            for slip in [(".?",), (".", atoms[place])]
        ]
        spellings += [
            "".join([*atoms[:place], atoms[place + 1], atoms[place], *atoms[place + 2 :]])
            for place in range(len(text) - 1)
            if text[place : place + 2].isalpha()
        ]
    return "|".join(spellings)


def _atom(character: str) -> str:
    if character == " ":
        return "[^a-zA-Z0-9]+"
    variants = {letter for letter in _LATIN_LETTERS if fold(letter) == character}
    return f"[{''.join(sorted(variants | {character, character.upper()[0]}))}]"
