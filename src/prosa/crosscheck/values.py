"""Texts: those that the query filters by, and those that the question names."""

from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from rapidfuzz import fuzz

from prosa.catalog.model import Column, Table
from prosa.catalog.search.glossary import listed_translations
from prosa.crosscheck.case import Case, Doubt, Test, number_of
from prosa.crosscheck.wording import cues
from prosa.language.concepts import CONCEPTS
from prosa.language.folding import fold, words
from prosa.language.inflection import inflections, noun_key
from prosa.language.word_lists import listed
from prosa.postgres.expressions import is_pattern_match, number_literal, text_literal
from prosa.postgres.quoting import quote_name, quote_text
from prosa.sql.checks.review import quoted

_ROOT_LETTERS = 4
_ALIKE = 75
_LONGEST_CODE = 3


def unasked_values(case: Case) -> Iterator[Doubt]:
    """`status = 'pago'`, where nothing speaks of a status or of paying."""
    for test, text, (table, column) in _text_filters(case):
        siblings = [t for other, t, origin in _text_filters(case) if origin[1] is column]
        own = _own_words(case, table, column)
        is_flag = fold(text) in cues("yes") and len(case.knowledge.values.labels(table.key, column.name)) < 3
        # A code may stand for any words, and leaving out the cancelled is the analyst's to judge.
        if test.sign != "=" or (len(text) <= _LONGEST_CODE and not is_flag):
            continue
        if not is_flag and any(is_spoken_of(case, sibling) for sibling in siblings):
            continue
        if any(_is_known(case, word) for word in own) or not cues("standing").isdisjoint(words(column.name)):
            continue
        if is_flag or not _has_unexplained_words(case):
            detail = f"The question does not ask for {quoted(test.node)}. Remove it."
            yield Doubt("unasked_filter", detail, text)


def missing_values(case: Case) -> Iterator[Doubt]:
    """A stored value that the question spells out, and no query has."""
    if _has_stand_in(case):
        return
    # A follow-up may name an earlier filter to have it taken away.
    written = fold(" ".join([*case.constants, *case.inquiry.earlier]))
    for found in case.knowledge.values.mentioned_in(case.asked.text):
        table, said = case.knowledge.catalog.tables[found.table], _words_for(case, found.value)
        if len(said) < _LONGEST_CODE or found.column in case.names_used:
            continue
        if any(
            w[:_ROOT_LETTERS] in written or CONCEPTS.of(w) in case.covered for w in words(said) if len(w) > 2
        ):
            continue
        is_name = said[0].isupper() and not case.asked.text.startswith(said) and not case.asked.text.isupper()
        is_label = table in case.tables and case.knowledge.values.labels(found.table, found.column)
        is_timely = not cues("timely").isdisjoint(inflections(fold(said)))
        # "Vencido" and "Natal" may be dates.
        if (is_timely and case.conditions) or not (
            is_name or (is_label and not _may_be_restated(case, said))
        ):
            continue
        stored = f"Stored: {table.sql_name}.{quote_name(found.column)} = {quote_text(found.value)}."
        yield Doubt("missing_filter", f'Filter by "{said}", which the question names.', said, stored)


def absent_values(case: Case) -> Iterator[Doubt]:
    """A text that no row has, where that empties the result or leaves nothing out."""
    for test, text, (table, column) in _text_filters(case):
        labels = case.knowledge.values.labels(table.key, column.name)
        is_idle = (
            test.sign == "<>"
            and text not in labels
            and _is_in_question(case, text)
            and not case.has_word("standing")
        )
        is_empty = case.found_nothing and test.sign in ("=", "~~", "~~*") and text not in labels
        if not (is_idle or is_empty) or not case.binding.field(test.subject) or text in column.enum_labels:
            continue
        sign = "ILIKE" if is_pattern_match(test.node) else "="
        condition = f"{table.sql_name}.{column.sql_name} {sign} {quote_text(text)}"
        rows = f"SELECT FROM {table.sql_name}"
        found = case.peek(f"SELECT EXISTS ({rows}) AND NOT EXISTS ({rows} WHERE {condition})")
        if found and found.rows == [[True]]:
            stored = f"It has {', '.join(map(quote_text, labels))}." if labels else ""
            yield Doubt("absent_value", f"No row has {condition}.", text.strip("%"), stored)


def loose_matches(case: Case) -> Iterator[Doubt]:
    """`LIKE '%Norte%'`, where 'Norte' is a value of its own and so is 'Norte Pioneiro'."""
    if case.asked.marks("LIKE", "QUOTED") or case.has_word("partial_matches"):
        return
    for test, text, (table, column) in _text_filters(case):
        if is_pattern_match(test.node) and text.startswith("%") and text.endswith("%"):
            index, place = case.knowledge.values, (table.key, column.name)
            exact = [v for v in index.exact(text) if (v.table, v.column) == place]
            wider = [v for v in index.containing(text) if (v.table, v.column) == place and v not in exact]
            if exact and wider and _is_said_whole(case, text):
                yield Doubt(
                    "loose_match",
                    f"{quoted(test.node)} also matches longer values. Use = unless those are meant too.",
                    text.strip("%"),
                    f"Stored: {quote_text(exact[0].value)}, and also {quote_text(wider[0].value)}.",
                )


def _text_filters(case: Case) -> list[tuple[Test, str, tuple[Table, Column]]]:
    found = ((test, text_literal(test.value) or "", case.column_of(test.subject)) for test in case.filters)
    return [
        (test, text, origin)
        for test, text, origin in found
        if origin and origin[1].kind in ("text", "enum") and any(map(str.isalpha, text))
    ]


def _may_be_restated(case: Case, label: str) -> bool:
    """Whether another condition may say it: `percentual = 100` for "integral", `valor_pago` for "paga"."""
    if any(
        word.startswith(fold(label)[:_LONGEST_CODE]) for name in case.names_used for word in words(name)[1:]
    ):
        return True
    # Before a column's whole name, as in "stock ticker symbol", it says which column and not which rows.
    for place in case.asked.places_of(words(label)):
        following = noun_key("".join(case.asked.words[place + 1 : place + 3]))
        names = (noun_key("".join(words(name))) for name in case.names_used)
        if place + 2 < len(case.asked.words) and any(name.endswith(following) for name in names):
            return True
    return bool(case.nodes("NullTest")) or any(
        case.binding.field(test.value)
        or (number_literal(test.value) and number_of(test.value) not in case.said_numbers)
        for test in case.filters
    )


def _words_for(case: Case, value: str) -> str:
    """Where the question has all of a value, however inflected, or a proper name's first words."""
    asked, parts = case.asked, words(value)
    # An English label describes, and is not inflected: "stocks" are not the rows marked 'stock'.
    forms = inflections if asked.lexicon.head_first else lambda word: [word]
    for start, first in enumerate(asked.tokens):
        pairs = zip(parts, asked.words[start:], strict=False)
        size = len(list(takewhile(lambda pair: pair[0] in forms(pair[1]), pairs)))
        if size and (size == len(parts) or (size > 1 and first.text[0].isupper())):
            return asked.quote(start, start + size)
    return ""


def _is_in_question(case: Case, text: str) -> bool:
    return any(len(word) > _LONGEST_CODE and word in case.asked.words for word in words(text))


def _is_said_whole(case: Case, text: str) -> bool:
    return set(map(noun_key, words(text))) <= set(map(noun_key, case.asked.words))


def _own_words(case: Case, table: Table, column: Column) -> set[str]:
    own = {*case.concepts_in(column.name), *words(" ".join(column.synonyms))}
    return own - {*case.concepts_in(table.name), "is"}


def is_spoken_of(case: Case, text: str) -> bool:
    return any(_is_known(case, word) for word in words(text) if word not in listed("stop"))


def _is_known(case: Case, word: str) -> bool:
    """Leniently: inflected, misspelt or translated."""
    forms = {word, *listed_translations(word)}
    return any(
        known[:_ROOT_LETTERS] == form[:_ROOT_LETTERS]
        or CONCEPTS.of(known) == CONCEPTS.of(form)
        or fuzz.ratio(noun_key(known), noun_key(form)) >= _ALIKE
        for form in forms
        for known in case.known_words
    )


def _has_unexplained_words(case: Case) -> bool:
    """Whether the question has a word that a value could be another way of saying."""
    asked = case.asked
    keywords = {word for phrase in asked.lexicon.keywords for word in phrase} | _grammar()
    roots = {concept[:_ROOT_LETTERS] for concept in case.covered}
    return any(
        word.isalpha()
        and word not in keywords
        and roots.isdisjoint(CONCEPTS.of(form)[:_ROOT_LETTERS] for form in (word, *listed_translations(word)))
        for word in asked.words
    )


def _has_stand_in(case: Case) -> bool:
    """Whether the query compares with a code, or a text that the question lacks: it may mean the value."""
    texts = [text for test in case.tests if (text := text_literal(test.value) or "").isalnum()]
    texts = [text for text in texts if text.isalpha() or len(text) <= _LONGEST_CODE]
    said = set(words(case.said))
    return any(
        said.isdisjoint(words(text)) or (text.isupper() and len(text) <= _LONGEST_CODE) for text in texts
    )


@cache
def _grammar() -> frozenset[str]:
    return listed("stop", "never_names", "never_values")
