"""Asking a column how it spells a text."""

import re
from collections.abc import Iterable

from prosa.catalog.model import Column, Table
from prosa.language.folding import any_form_of, fold, forms_of
from prosa.postgres.quoting import quote_text
from prosa.sql.probes import SAMPLE_ROWS, Probe

# It reads the whole table whenever a look-up rightly finds nothing, so it gets less time than other probes.
_SECONDS = 0.15
_MAX_CHARACTERS = 200
_PUNCTUATION = " .,!?'/_-"
_GAP = f"[{_PUNCTUATION}]*"
# Every Western encoding can hold the letters up to here.
_LAST_OF_LATIN_1 = "ÿ"
_NO_AND_YES = ("n s", "n y", "f t", "f v", "no yes", "nao sim", "false true")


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
    parts = [wildcards.get(one) or any_form_of(one) for one in kept]
    value = f"{column.sql_name}::text"
    condition = f"{value} ~ {quote_text(_GAP.join(['^', *parts, '$']))}"
    # A regular expression is slow to start, and the first letter turns most rows away.
    if kept[0].isalnum():
        firsts = [form for form in forms_of(kept[0]) if form <= _LAST_OF_LATIN_1 or form in text]
        starts = " OR ".join(f"{value} LIKE '{form}%'" for form in (*firsts, " "))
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
