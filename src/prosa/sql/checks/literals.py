"""Text in a filter that the data spells another way, or keeps in another column."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from postgast import pg_query_pb2 as pg
from rapidfuzz import fuzz

from prosa.catalog.model import Column, Table
from prosa.postgres.quoting import quote_name, quote_text
from prosa.sql.checks.review import Doubt, Review, quoted
from prosa.sql.expressions import arguments, call_name, expression_sql, operands, operator, text_literal
from prosa.sql.fields import Field
from prosa.sql.probes import finds_rows, sample_of
from prosa.text import fold, words

# Each with the operator that finds what it looks for, or leaves out.
_MATCHERS = {"=": "=", "<>": "=", "~~": "LIKE", "!~~": "LIKE", "~~*": "ILIKE", "!~~*": "ILIKE"}
_NORMALISERS = ("lower", "upper", "btrim")
_ACCENTED = "".join(
    letter for letter in map(chr, range(0xC0, 0x180)) if fold(letter) in [*string.ascii_lowercase]
)
_TYPO_SIMILARITY = 82
_MAX_CODE_CHARACTERS = 3
_SHOWN = 5
_INDEX_WAIT_SECONDS = 0.2


@dataclass(frozen=True, slots=True)
class _Search:
    subject: Any
    field: Field
    table: Table
    column: Column
    matcher: str
    text: str

    def finds(self, review: Review, text: str) -> bool | None:
        """In the whole table: the other filters may rightly leave nothing."""
        rows = f"SELECT {self.column.sql_name} AS {quote_name(self.field.name)} FROM {self.table.sql_name}"
        condition = f"{expression_sql(self.subject)} {self.matcher} {quote_text(text)}"
        alias = quote_name(self.field.relation.alias or "stored")
        return finds_rows(review.probe, f"SELECT FROM ({rows}) AS {alias} WHERE {condition}")


def misspelled_literals(review: Review) -> Iterator[Doubt]:
    for operation in review.nodes("A_Expr"):
        if operator(operation) not in _MATCHERS or operation.kind == pg.AEXPR_NULLIF:
            continue
        subject, values = operands(operation)
        if text_literal(subject) is not None:
            subject, values = values[0], [subject]
        if texts := [text for text in map(text_literal, values) if text and text.strip("% ")]:
            yield from _check(operation, subject, texts, review)


def _check(operation: Any, subject: Any, texts: list[str], review: Review) -> Iterator[Doubt]:
    reference = subject
    while call_name(reference) in _NORMALISERS:
        reference = arguments(reference)[0]
    field = review.binding.field(reference)
    if not field or not (origin := field.origin) or origin[1].kind != "text":
        return
    is_required = len(texts) == 1 and operator(operation) in ("=", "~~", "~~*")
    has_matched = (
        is_required and any(one is operation for one in review.top.filters) and not review.found_nothing
    )
    for text in texts:
        search = _Search(subject, field, *origin, _MATCHERS[operator(operation)], text)
        indexed = [
            stored.value
            for stored in review.knowledge.values.exact(text)
            if (stored.table, stored.column) == (search.table.key, search.column.name)
        ]
        is_plain = subject is reference and search.matcher == "="
        if has_matched or (is_plain and text in indexed) or search.finds(review, text) is not False:
            if is_plain:
                yield from _other_spellings(search, indexed, review)
        else:
            yield from _in_its_place(search, review)


def _other_spellings(search: _Search, indexed: list[str], review: Review) -> Iterator[Doubt]:
    """Data typed by hand: "São Paulo" matches, and "SAO PAULO" is left out."""
    others = [
        value
        for value in indexed
        if len(value) > _MAX_CODE_CHARACTERS
        and fold(value).strip() == fold(search.text).strip()
        and quote_text(value) not in review.result.sql
    ]
    if stored := tuple(value for value in others[:_SHOWN] if search.finds(review, value)):
        detail = (
            f"{quoted(search.subject)} also holds that text with other case or accents. Match every spelling."
        )
        yield Doubt("value_spelling", detail, search.text, stored)


def _in_its_place(search: _Search, review: Review) -> Iterator[Doubt]:
    """A value that is simply not there is no mistake: the answer is none."""
    missing = f"No row has the text that {quoted(search.subject)} is compared with"
    if stored := _same_but_for_accents(search, review) or _alike(search, review):
        detail = f"{missing}, which is stored with another spelling. Use that, or ignore case and accents."
        yield Doubt("value_spelling", detail, search.text, tuple(stored[:_SHOWN]))
    elif places := _columns_holding(search, review):
        yield Doubt("value_elsewhere", f"{missing}. It is in {', '.join(places[:_SHOWN])}.")


def _same_but_for_accents(search: _Search, review: Review) -> list[str]:
    name, matcher = search.column.sql_name, "=" if search.matcher == "=" else "LIKE"
    folded = f"lower(translate(btrim({name}::text), '{_ACCENTED}', '{fold(_ACCENTED)}'))"
    matches = f"FROM {search.table.sql_name} WHERE {folded} {matcher} {quote_text(fold(search.text).strip())}"
    rows = review.probe(
        f"SELECT DISTINCT value FROM (SELECT {name}::text AS value {matches} LIMIT 100) AS found"
    )
    return [value for [value] in rows or ()]


def _alike(search: _Search, review: Review) -> list[str]:
    rows = review.probe(
        f"SELECT DISTINCT value FROM {sample_of(search.table, search.column)} WHERE length(value) < 100"
    )
    stored = [value for [value] in rows or ()]
    stored += [
        one.value for one in review.knowledge.values.exact(search.text) if one.column == search.column.name
    ]
    wanted = " ".join(words(search.text))
    if wanted and (
        alike := [value for value in dict.fromkeys(stored) if _resembles(wanted, " ".join(words(value)))]
    ):
        return sorted(alike, key=lambda value: -fuzz.ratio(wanted, fold(value)))
    # A column of codes such as SP and RJ, compared with a whole word.
    are_codes = all(len(value.strip()) <= _MAX_CODE_CHARACTERS for value in stored)
    is_word = len(wanted) > _MAX_CODE_CHARACTERS and not re.search(r"\d", wanted)
    return (
        sorted(stored, key=lambda code: (fold(code[:1]) != wanted[0], code)) if are_codes and is_word else []
    )


def _resembles(wanted: str, stored: str) -> bool:
    # One digit off is another number, not a typo.
    if not stored or re.sub(r"\D", "", wanted) != re.sub(r"\D", "", stored):
        return False
    shorter, longer = sorted((wanted, stored), key=len)
    is_initials = len(shorter) > 1 and shorter == "".join(word[0] for word in longer.split())
    is_part = len(wanted) > 2 and f" {wanted} " in f" {stored} "
    is_same_code = wanted.replace(" ", "") == stored.replace(" ", "")
    return is_initials or is_part or is_same_code or fuzz.ratio(wanted, stored) >= _TYPO_SIMILARITY


def _columns_holding(search: _Search, review: Review) -> list[str]:
    if len(search.text) <= _MAX_CODE_CHARACTERS or not re.search(r"[^\W\d]", search.text):
        return []
    review.knowledge.values.wait(_INDEX_WAIT_SECONDS)
    tables = review.knowledge.catalog.tables
    # A namesake column, such as the city of a supplier, does not make it wrong to ask about customers.
    found = [one for one in review.knowledge.values.exact(search.text) if one.column != search.column.name]
    return sorted({f"{tables[one.table].sql_name}.{quote_name(one.column)}" for one in found})
