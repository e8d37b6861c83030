"""Asking a column how it spells a text."""

import re
from collections import defaultdict
from collections.abc import Iterable

from prosa.catalog.model import Column, Table
from prosa.postgres.quoting import quote_text
from prosa.sql.probes import SAMPLE_ROWS, Probe
from prosa.text import fold

# It reads the whole table whenever a look-up rightly finds nothing, so it gets less time than other probes.
_SECONDS = 0.15
_MAX_CHARACTERS = 200
_PUNCTUATION = " .,!?'/_-"
_GAP = f"[{_PUNCTUATION}]*"
_NO_AND_YES = ("n s", "n y", "f t", "f v", "no yes", "nao sim", "false true")


def _letters_by_base() -> dict[str, str]:
    """Of Latin-1 only, which every Western encoding can hold."""
    letters: dict[str, str] = defaultdict(str)
    for letter in filter(str.isalpha, map(chr, (*range(0x80), *range(0xC0, 0x100)))):
        letters[fold(letter)] += letter
    return dict(letters)


_LETTERS_BY_BASE = _letters_by_base()


def is_no_and_yes(values: Iterable[str]) -> bool:
    """In each of these pairs, no sorts before yes."""
    return " ".join(sorted(fold(value).strip() for value in values)) in _NO_AND_YES


def stored_spellings(
    probe: Probe, table: Table, column: Column, text: str, *, is_pattern: bool = False
) -> list[str]:
    """The values that equal a text, or match a LIKE pattern, but for case, accents and punctuation."""
    wildcards = {"%": ".*", "_": "."} if is_pattern else {}
    kept = [one for one in text if one in wildcards or (one not in _PUNCTUATION and fold(one))]
    if not 0 < len(kept) <= _MAX_CHARACTERS:
        return []
    parts = [wildcards.get(one) or f"[{re.escape(_forms_of(one))}]" for one in kept]
    value = f"{column.sql_name}::text"
    condition = f"{value} ~ {quote_text(_GAP.join(['^', *parts, '$']))}"
    # A regular expression is slow to start, and the first letter turns most rows away.
    if kept[0].isalnum():
        starts = " OR ".join(f"{value} LIKE '{form}%'" for form in _forms_of(kept[0]) + " ")
        condition = f"CASE WHEN {starts} THEN {condition} END"
    if is_pattern or not re.search(r"[\d@]", text):
        matches = f"SELECT {value} FROM {table.sql_name} WHERE {condition} LIMIT 100"
    else:
        # A code or an address has no accents, so an index can find its few other forms.
        forms = (text, text.lower(), text.upper(), re.sub(r"\W", "", text))
        first_rows = f"(SELECT {column.sql_name} FROM {table.sql_name} LIMIT {SAMPLE_ROWS}) AS sample"
        is_a_form = f"{column.sql_name} IN ({', '.join(map(quote_text, forms))})"
        matches = (
            f"SELECT {value} FROM {first_rows} WHERE {condition} "
            f"UNION ALL SELECT {value} FROM {table.sql_name} WHERE {is_a_form} LIMIT 100"
        )
    rows = probe(f"SELECT DISTINCT value FROM ({matches}) AS found(value) ORDER BY 1", _SECONDS)
    return [stored for [stored] in rows or ()]


def _forms_of(character: str) -> str:
    own = character + character.swapcase()[:1]
    return "".join(dict.fromkeys(own + _LETTERS_BY_BASE.get(fold(character), "")))
