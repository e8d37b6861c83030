"""Text in a filter that the data spells another way, or keeps in another column."""

import re
from collections.abc import Iterator

from postgast import pg_query_pb2 as pg
from rapidfuzz import fuzz

from prosa.language.folding import fold, words
from prosa.postgres.quoting import quote_name, quote_text
from prosa.sql.checks.review import Doubt, Review, quoted
from prosa.sql.checks.searches import Search, searches_in
from prosa.sql.probes import sample_of
from prosa.sql.spellings import is_no_and_yes, stored_spellings

_TYPO_SIMILARITY = 82
_MAX_CODE_CHARACTERS = 3
_SHOWN = 5
_INDEX_WAIT_SECONDS = 0.2


def misspelled_literals(review: Review) -> Iterator[Doubt]:
    searches = list(searches_in(review))
    for search in searches:
        indexed = _indexed(search, review)
        if (search.is_plain and search.text in indexed) or search.has_rows(review) is not False:
            if search.is_plain:
                yield from _other_spellings(search, indexed, review)
        else:
            yield from _in_its_place(search, [other for other in searches if other is not search], review)


def _indexed(search: Search, review: Review) -> list[str]:
    place = (search.table.key, search.column.name)
    return [
        one.value for one in review.knowledge.values.exact(search.text) if (one.table, one.column) == place
    ]


def _other_spellings(search: Search, indexed: list[str], review: Review) -> Iterator[Doubt]:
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


def _in_its_place(search: Search, others: list[Search], review: Review) -> Iterator[Doubt]:
    """A value that is simply not there is no mistake: the answer is none."""
    if search.text in search.column.checked_labels:
        return
    if any(_is_a_second_try(search, other, review) and other.has_rows(review) for other in others):
        return
    missing = f"No row has the text that {quoted(search.subject)} is compared with"
    is_pattern = search.matcher != "="
    same = stored_spellings(review.probe, search.table, search.column, search.text, is_pattern=is_pattern)
    allowed = search.column.checked_labels if search.is_plain else ()
    if stored := same or _alike(search, review):
        detail = f"{missing}, which is stored with another spelling. Use that, or ignore case and accents."
        yield Doubt("value_spelling", detail, search.text, tuple(stored[:_SHOWN]))
    elif places := _columns_holding(search, review):
        yield Doubt("value_elsewhere", f"{missing}. It is in {', '.join(places[:_SHOWN])}.")
    elif allowed and search.text not in allowed:
        yield Doubt("impossible_filter", f"{missing}. It may only be {', '.join(map(quote_text, allowed))}.")


def _is_a_second_try(search: Search, other: Search, review: Review) -> bool:
    """An author who is unsure lists several spellings, or several columns, and one of them is enough."""
    choice, other_choice = (next(review.binding.ancestors(one.condition)) for one in (search, other))
    are_alternatives = choice is other_choice and type(choice) is pg.BoolExpr and choice.boolop == pg.OR_EXPR
    if not (search.condition is other.condition or are_alternatives):
        return False
    if search.column is not other.column:
        return search.text == other.text
    return _resembles(_phrase(search.text), _phrase(other.text))


def _alike(search: Search, review: Review) -> list[str]:
    rows = review.probe(
        f"SELECT DISTINCT value FROM {sample_of(search.table, search.column)} WHERE length(value) < 100"
    )
    stored = list(dict.fromkeys([*(value for [value] in rows or ()), *_indexed(search, review)]))
    return alike_among(search.text, stored)


def alike_among(text: str, stored: list[str]) -> list[str]:
    wanted = _phrase(text)
    if alike := [value for value in stored if _resembles(wanted, _phrase(value))]:
        return sorted(alike, key=lambda value: -fuzz.ratio(wanted, fold(value)))
    # A column of codes such as SP and RJ, compared with a whole word.
    are_codes = all(len(value.strip()) <= _MAX_CODE_CHARACTERS for value in stored)
    is_word = len(wanted) > _MAX_CODE_CHARACTERS and not re.search(r"\d", wanted)
    if (are_codes and is_word) or is_no_and_yes(stored):
        return sorted(stored, key=lambda code: (fold(code[:1]) != wanted[:1], code))
    return []


def _phrase(text: str) -> str:
    return " ".join(words(text))


def _resembles(wanted: str, stored: str) -> bool:
    if wanted.isdigit() and stored.lstrip("0") == wanted.lstrip("0"):
        return True
    # One digit off is another number, not a typo.
    if not stored or re.sub(r"\D", "", wanted) != re.sub(r"\D", "", stored):
        return False
    shorter, longer = sorted((wanted, stored), key=len)
    if len(shorter) > 1 and shorter == "".join(word[0] for word in longer.split()):
        return True
    # A- is not A+.
    if len(wanted) < _MAX_CODE_CHARACTERS:
        return False
    is_same_code = wanted.replace(" ", "") == stored.replace(" ", "")
    return is_same_code or f" {wanted} " in f" {stored} " or fuzz.ratio(wanted, stored) >= _TYPO_SIMILARITY


def _columns_holding(search: Search, review: Review) -> list[str]:
    if len(search.text) <= _MAX_CODE_CHARACTERS or not re.search(r"[^\W\d]", search.text):
        return []
    review.knowledge.values.wait(_INDEX_WAIT_SECONDS)
    tables = review.knowledge.catalog.tables
    read = {review.knowledge.catalog.resolve(one.schemaname, one.relname) for one in review.nodes("RangeVar")}
    # A namesake elsewhere, such as the city of a supplier, does not make it wrong to ask about customers.
    found = [
        one
        for one in review.knowledge.values.exact(search.text)
        if one.column != search.column.name or tables[one.table] in read - {search.table}
    ]
    return sorted({f"{tables[one.table].sql_name}.{quote_name(one.column)}" for one in found})
