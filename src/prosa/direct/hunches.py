"""What a word may mean, where what it does mean in this database gives no reading."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from babel import Locale
from rapidfuzz import process
from rapidfuzz.distance import OSA

from prosa.catalog.search.glossary import translations
from prosa.direct.senses import Senses
from prosa.direct.vocabulary import vocabulary_of
from prosa.language.concepts import CONCEPTS
from prosa.language.folding import Phrase, fold
from prosa.language.inflection import inflections, looks_plural
from prosa.language.lexicon import Lexicon
from prosa.language.terms import Term
from prosa.language.verbs import verbs_of
from prosa.semantic.logic import Check
from prosa.semantic.schema import Schema

_LETTERS_PER_SLIP = 5
_SHORTEST_START = 5


def hunches(phrase: Phrase, senses: Senses, schema: Schema, lexicon: Lexicon) -> list[Term]:
    """A name that the word translates, misspells or is part of, or a mere link."""
    word, vocabulary = " ".join(phrase), vocabulary_of(schema)
    verb = next(iter(verbs_of(word, lexicon)), None)
    found = []
    for other in sorted({*_alike(word, vocabulary.words), *_countries().get(word, ())} - {word}):
        found += [*senses.of_name((other,)), *senses.values.of_value(other, (other,))]
    for prefix in filter(word.startswith, lexicon.endings["opposite_prefixes"].split()):  # "Unpaid".
        opposites = senses.values.of_value(rest := word.removeprefix(prefix), (rest,))
        found += [term._replace(meaning=replace(term.means(Check), negated=True)) for term in opposites]
    found += senses.of_entries(vocabulary.holding(CONCEPTS.of(word)))
    found += [Term("VERB", cost=2, verb=verb.infinitive, passive=verb.passive)] if verb else []
    return [t._replace(cost=t.cost + 1, plural=looks_plural(word), guess="a hunch") for t in found]


def _alike(word: str, known: set[str]) -> Iterator[str]:
    yield from (
        *translations(word),
        *CONCEPTS.synonyms(word),
        *inflections(word),
        *CONCEPTS.akin.get(CONCEPTS.of(word), ()),
    )
    yield from (name for name in known if len(name) >= _SHORTEST_START and word.startswith(name))
    slips = len(word) // _LETTERS_PER_SLIP
    yield from (name for name, _, _ in process.extract(word, known, scorer=OSA.distance, score_cutoff=slips))


@cache
def _countries() -> dict[str, list[str]]:
    portuguese, english = (Locale(language).territories for language in ("pt", "en"))
    names = [
        [fold(portuguese[code]), fold(english[code]), str(code).lower()]
        for code in english
        if code in portuguese
    ]
    return {name: same for same in names for name in same[:2]}
