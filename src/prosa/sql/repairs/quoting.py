"""Names quoted another dialect's way, or not at all."""

import re
from collections.abc import Iterator

from prosa.language.folding import fold
from prosa.postgres.quoting import quote_name
from prosa.sql.repairs.failed_query import FailedQuery
from prosa.sql.repairs.text import Edit, find

_BEFORE_AN_OPERAND = (
    r"(?:[,(.=<>+*/|-]|\b(?:select|distinct|from|join|on|where|and|or|not|by|having|when|then|else))"
)
_PLAIN_WORD = re.compile(r"[^\W\d]\w*")


def requote_backticks(failure: FailedQuery) -> Iterator[Edit]:
    for quoted in find(r"`#+`", failure.masked):
        name = failure.sql[quoted.start() + 1 : quoted.end() - 1]
        # BigQuery quotes a whole path.
        is_path = re.search(r"\b(?:from|join)\s*$", failure.masked[: quoted.start()][-20:], re.IGNORECASE)
        parts = name.split(".") if is_path and not failure.catalog.locate(None, name) else [name]
        yield Edit(*quoted.span(), ".".join(map(quote_name, parts)))


def requote_square_brackets(failure: FailedQuery) -> Iterator[Edit]:
    """Where a name may start: after a value, a bracket is a subscript."""
    for quoted in find(rf"(?:{_BEFORE_AN_OPERAND}|\bas|\btop\s+\d+)\s*+(\[[^\[\]\n'\"]+\])", failure.masked):
        start, end = quoted.span(1)
        name, before = failure.sql[start + 1 : end - 1], failure.masked[:start].lower()
        is_in_array = re.search(r"\barray\s*+\[", before[max(map(before.rfind, "()")) + 1 :])
        # `id = [id]` is a blank to fill in.
        if not is_in_array and not before.rstrip(" =").endswith(f" {name.lower()}"):
            yield Edit(start, end, quote_name(name))


def requote_text_as_alias(failure: FailedQuery) -> Iterator[Edit]:
    for alias in find(r"\bas\s++('#+')", failure.masked):
        start, end = alias.span(1)
        yield Edit(start, end, quote_name(failure.sql[start + 1 : end - 1].replace("''", "'")))


def quote_alias_after_digits(failure: FailedQuery) -> Iterator[Edit]:
    """`AS 2026_total`, and its uses. `AS 1e5` or `AS 1_000` would also be numbers."""
    aliases = {alias[1].lower() for alias in find(r"\bas\s++(\d[\d_]*+[a-z]{3}\w*+)", failure.masked)}
    for word in find(r"(?<!\w)\d\w++", failure.masked):
        if word[0].lower() in aliases:
            yield Edit(*word.span(), quote_name(word[0].lower()))


def quote_names_with_symbols(failure: FailedQuery) -> Iterator[Edit]:
    """`f.Valor Total`, when the error lies in it."""
    text = "".join(folded if len(folded := fold(letter)) == 1 else letter for letter in failure.masked)
    awkward = [name for name in _names_in_reach(failure) if not _PLAIN_WORD.fullmatch(name)]
    for name in sorted(awkward, key=len, reverse=True):
        if fold(name) not in text or not _PLAIN_WORD.search(name):
            continue
        places = list(re.finditer(rf"(?<![\w.])(?:\w++\.)?({re.escape(fold(name))})(?!\w)", text))
        if any(failure.is_within(*place.span()) for place in places):
            yield from (Edit(*place.span(1), quote_name(name)) for place in places)
            return


def quote_reserved_words(failure: FailedQuery) -> Iterator[Edit]:
    """A table or column called `order`, where the error is at it or at the word after it."""
    reserved = {name.lower() for name in _names_in_reach(failure) if quote_name(name.lower()) != name.lower()}
    pattern = rf"{_BEFORE_AN_OPERAND}\s*+(?=(\w++)(?!\s*+(?:by\b|\())(\s*+.?))"
    for word in find(pattern, failure.masked):
        if (
            word[1].isascii()
            and word[1].lower() in reserved
            and failure.is_within(word.start(1), word.end(2) + 1)
        ):
            yield Edit(*word.span(1), quote_name(word[1].lower()))


def _names_in_reach(failure: FailedQuery) -> set[str]:
    """Of the tables that the text seems to mention, and of their columns."""
    text = fold(failure.sql)
    tables = [table for table in failure.catalog.tables.values() if fold(table.name) in text]
    return {name for table in tables for name in (table.name, *table.columns)}
