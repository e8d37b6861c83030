"""Searching the database itself for what the index does not hold."""

import time
from collections.abc import Iterator, Sequence

from prosa.catalog.model import Column, Table
from prosa.catalog.sampler import Sampler
from prosa.catalog.values.phrasebook import StoredValue
from prosa.catalog.values.privacy import is_secret_value
from prosa.catalog.values.reading import MAX_VALUE_CHARACTERS
from prosa.language.folding import any_form_of
from prosa.postgres.quoting import quote_text

_TOTAL_SECONDS = 5
_QUERY_SECONDS = 3
_MAX_MATCHES = 200
_GAP = "[^a-zA-Z0-9]+"


def search_live(
    words: Sequence[str], columns: Sequence[tuple[Table, Column]], sampler: Sampler
) -> list[StoredValue]:
    """Values that hold the words, or failing that the words with one typo."""
    deadline = time.monotonic() + _TOTAL_SECONDS
    for patterns in _attempts(" ".join(words)):
        found = [
            StoredValue(table.key, column.name, value)
            for table, column in columns
            for value in _matches(table, column, patterns, sampler, deadline)
        ]
        if found:
            return found
    return []


def _matches(
    table: Table, column: Column, patterns: list[str], sampler: Sampler, deadline: float
) -> list[str]:
    text = f"{column.sql_name}::text"
    conditions = " AND ".join(f'{text} COLLATE "C" ~ {quote_text(pattern)}' for pattern in patterns)
    sql = (
        f"SELECT DISTINCT value FROM (SELECT {text} AS value FROM {table.sql_name} "
        f"WHERE length({text}) <= {MAX_VALUE_CHARACTERS} AND {conditions} LIMIT {_MAX_MATCHES}) AS matches"
    )
    rows = sampler.rows(sql, max_rows=_MAX_MATCHES, seconds=_QUERY_SECONDS, deadline=deadline)
    return [value for [value] in rows or () if not is_secret_value(value)]


def _attempts(text: str) -> Iterator[list[str]]:
    """Regular expressions that must all match, blind to case and accents."""
    atoms = [_GAP if character == " " else any_form_of(character) for character in text]
    yield ["".join(atoms)]
    if not 5 <= len(text) <= 40 or not any(map(str.isalpha, text)):
        return
    slips = [
        [*atoms[:place], *slip, *atoms[place + 1 :]]
        for place, character in enumerate(text)
        if character.isalpha()
        for slip in [(".?",), (".", atoms[place])]
    ]
    swaps = [
        [*atoms[:place], atoms[place + 1], atoms[place], *atoms[place + 2 :]]
        for place in range(len(text) - 1)
        if text[place : place + 2].isalpha()
    ]
    # One typo leaves a half as it was, and looking for the halves first spares most rows the long pattern.
    middle = len(text) // 2
    yield [_any_of([atoms[:middle], atoms[middle + 1 :]]), _any_of(slips + swaps)]


def _any_of(spellings: list[list[str]]) -> str:
    return "|".join(map("".join, spellings))
