"""Which values are secrets, which are about people, and which only name a kind of thing."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from itertools import islice, pairwise

from prosa.catalog.model import Column, Table
from prosa.language.folding import words
from prosa.language.word_lists import listed, listed_nouns

_MAX_LABELS = 30
_MAX_LABEL_CHARACTERS = 40
_MAX_LABEL_WORDS = 5
_ROWS_PER_LABEL = 2
_JUDGED_VALUES = 50

_GLUED_SECRET = re.compile(r"password|passwd|(?<!re)senha|token|apikey|secret(?!ar)")
_SECRET_VALUE = re.compile(
    r"""
      \$\w{1,12}\$\S{16,} | (?:pbkdf2|scrypt|argon2|SCRAM-|\{S?SHA)\S{16,}   # password hashes
    | (?:md5)?[0-9a-fA-F-]{32,}                                           # digests and UUIDs
    | (?:eyJ|sk[-_]|[rp]k_|gh[pos]_|xox[abp]-|AKIA|AIza)[\w.+/=-]{16,}      # well-known tokens
    | (?=\S*\d\D+\d\D+\d)(?=\S*[a-z][A-Z])(?=\S*[A-Z][a-z])[\w+/=-]{20,}    # random text
    | \w+://[^\s/:]+:\S+@.*                                               # a URL with a password
    """,
    re.VERBOSE,
)
# An e-mail, a link, a login, the digits of a phone or a document, or a street.
_IDENTIFYING_VALUE = re.compile(
    r"@|://|[a-z]{2}\.[a-z]{2}|\d(?:[ .()/-]{0,2}\d){6}"
    r"|^(?:rua|av|avenida|alameda|travessa)\b|\d \w.* (?:st|street|ave|road)\b",
    re.IGNORECASE,
)
_CODE = re.compile(r"[a-z]+(?:_[a-z]+)*|[a-z]\d|[A-Z]+(?:_[A-Z]+)+|[A-Z0-9+-]{1,3}")


def is_secret_column(column: Column) -> bool:
    return _is_secret_name(column.name)


@lru_cache(maxsize=50_000)
def _is_secret_name(name: str) -> bool:
    parts = words(name)
    pairs = {"_".join(pair) for pair in pairwise(word for word in parts if word not in ("de", "do", "da"))}
    return bool(
        listed_nouns("secret").intersection(parts)
        or listed("secret_pairs") & pairs
        or _GLUED_SECRET.search("".join(parts))
    )


def is_secret_value(value: str) -> bool:
    return len(value) >= 19 and bool(_SECRET_VALUE.fullmatch(value))


def is_personal(table: Table, column: Column, values: Collection[str]) -> bool:
    """Whether a column may hold names, contacts, documents, addresses or free text."""
    judged = list(islice(values, _JUDGED_VALUES))
    if any(map(_IDENTIFYING_VALUE.search, judged)):
        return True
    if _names_a_category(table, column):
        return _holds_given_names(judged) and not _names_a_place(table, column)
    parts = words(column.name)
    return (
        _any_in("personal", parts)
        or _any_in("people", parts)
        or (_any_in("naming", parts) and _any_in("people", words(table.name)))
        or _holds_given_names(judged)
    )


def are_labels(table: Table, column: Column, counts: Mapping[str, int]) -> bool:
    """Whether the values of a column that is not personal may be shown unasked. In doubt, no."""
    if len(counts) > _MAX_LABELS or not all(map(_is_short, counts)):
        return False
    if _names_a_category(table, column):
        return True
    # Under a name that tells nothing, a capitalised word may be anybody's name, and a rare one a login.
    repeated = sum(counts.values()) >= _ROWS_PER_LABEL * len(counts)
    return repeated and not _any_in("naming", words(column.name)) and all(map(_CODE.fullmatch, counts))


def _subject(table: Table, column: Column) -> list[str]:
    """The words that say what a column holds: its own, or for a bare "name" its table's."""
    parts = [word for word in words(column.name) if word not in listed("naming")] or words(table.name)
    return [word for word in parts if word not in listed("name_fillers")]


def _names_a_category(table: Table, column: Column) -> bool:
    """`tipo_cliente` and `billing_country` do, but not `gerente_regiao` or `status_changed_by`."""
    parts = _subject(table, column)
    if not _any_in("category", parts) or _any_in("personal", parts):
        return False
    if _any_in("classifier", parts):
        return True
    if _any_in("people", parts):
        return False
    return all(word in listed_nouns("category") for word in parts) or _any_in("place", parts[-1:])


def _names_a_place(table: Table, column: Column) -> bool:
    """Towns are often named after people."""
    return listed_nouns("place").issuperset(_subject(table, column))


def _holds_given_names(values: list[str]) -> bool:
    names = [parts for parts in map(words, values) if not listed("saints").intersection(parts[:1])]
    return sum(not listed("given_names").isdisjoint(parts) for parts in names) > len(values) / 10


def _is_short(value: str) -> bool:
    return len(value) <= _MAX_LABEL_CHARACTERS and len(value.split()) <= _MAX_LABEL_WORDS


def _any_in(list_name: str, parts: list[str]) -> bool:
    return not listed_nouns(list_name).isdisjoint(parts)
