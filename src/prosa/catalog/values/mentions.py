"""Finding the stored values that a question speaks of."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import islice, product

from prosa.catalog.values.phrasebook import TERM, Phrasebook, StoredValue
from prosa.language.folding import fold
from prosa.language.inflection import inflections
from prosa.language.word_lists import listed

_MAX_QUESTION_WORDS = 300
_MAX_CORRECTED_WORDS = 30
_MAX_SPAN_WORDS = 10
_MAX_SPELLINGS = 32
_MAX_PARTIAL_SEARCHES = 60
_MAX_PARTIAL_MATCHES = 3
_MAX_VALUES_PER_SPAN = 6
_MAX_VALUES = 20
_SHORTEST_MISSPELT = 6
_SOUNDS = str.maketrans("zkyw", "sciv", "h")


@dataclass(frozen=True, slots=True)
class _Word:
    text: str
    capitalised: bool
    """Other than for starting the question."""
    common: bool
    """A word of grammar, or a small number."""
    in_schema: bool
    spellings: tuple[str, ...]
    """Itself, then the stored words that it may stand for."""
    far_fetched: tuple[str, ...]
    """Stored words that it only stands for beside another word of the same value."""

    @property
    def telling(self) -> bool:
        return not self.common and not self.in_schema


class Mentions:
    def __init__(self, question: str, phrasebook: Phrasebook, schema_words: Collection[str]) -> None:
        self._phrasebook = phrasebook
        self._words = list(_read_words(question, phrasebook, schema_words))
        self._taken: set[int] = set()
        self._partial_searches = 0

    def find(self) -> list[StoredValue]:
        """Longer spans first, so that "São Paulo" leaves no "Paulo" behind."""
        found = [*self._match(self._whole_values), *self._match(self._parts_of_values)]
        return list(dict.fromkeys(found))[:_MAX_VALUES]

    def _match(self, matcher: Callable[[int, int], list[StoredValue]]) -> Iterator[StoredValue]:
        for length in range(_MAX_SPAN_WORDS, 0, -1):
            for start in range(len(self._words) - length + 1):
                places = range(start, start + length)
                if self._taken.isdisjoint(places) and (values := matcher(start, start + length)):
                    self._taken.update(places)
                    yield from values[:_MAX_VALUES_PER_SPAN]

    def _whole_values(self, start: int, end: int) -> list[StoredValue]:
        span = self._words[start:end]
        if all(word.common and not word.capitalised for word in span):
            return []
        spellings = islice(product(*_spellings_of(span)), _MAX_SPELLINGS)
        as_typed, *corrected = (self._phrasebook.values(" ".join(spelling)) for spelling in spellings)
        values = as_typed or [value for values in corrected for value in values]
        if len(span) > 1:
            return values
        return self._likeliest(values, self._names_someone(start, is_stored=bool(as_typed)))

    def _parts_of_values(self, start: int, end: int) -> list[StoredValue]:
        span = self._words[start:end]
        if not (span[0].telling and span[-1].telling) or all(word.text.isdigit() for word in span):
            return []
        if len(span) == 1 and self._is_in_longer_name(start):
            return []
        spellings = list(map(self._phrasebook.known, _spellings_of(span)))
        if not all(spellings) or self._partial_searches == _MAX_PARTIAL_SEARCHES:
            return []
        self._partial_searches += 1
        # A word that is stored as typed is no typo.
        spellings = [
            options[:1] if options[0] == w.text else options
            for w, options in zip(span, spellings, strict=True)
        ]
        phrases = list(islice(self._phrasebook.phrases_with(spellings), _MAX_PARTIAL_MATCHES + 1))
        # Words that many values hold point at none of them.
        if len(phrases) > _MAX_PARTIAL_MATCHES:
            return []
        values = [value for phrase in phrases for value in self._phrasebook.values(phrase)]
        return (
            values if len(span) > 1 else self._likeliest(values, self._names_someone(start, is_stored=False))
        )

    def _names_someone(self, place: int, is_stored: bool) -> bool:
        """Whether a lone word is used as a name: "rosa" is also a colour, and "marcos" is nearly a month."""
        word = self._words[place]
        if not word.telling:
            return False
        if not word.text.isalpha():
            return is_stored
        if word.capitalised:
            return not self._is_in_longer_name(place)
        before = self._words[max(place - 1, 0) : place]
        introduced = all(w.text in listed("introducers") or w.text in listed("people") for w in before)
        return introduced and (is_stored or word.text in listed("given_names"))

    def _is_in_longer_name(self, place: int) -> bool:
        around = self._words[max(place - 1, 0) : place + 2]
        return self._words[place].capitalised and sum(word.capitalised for word in around) > 1

    def _likeliest(self, values: list[StoredValue], may_be_personal: bool) -> list[StoredValue]:
        impersonal = [value for value in values if not self._phrasebook.is_personal(value)]
        return impersonal or (values if may_be_personal else [])


def _spellings_of(span: list[_Word]) -> list[tuple[str, ...]]:
    return [word.spellings + (word.far_fetched if len(span) > 1 else ()) for word in span]


def _is_likely_typo(typed: str, stored: str, capitalised: bool) -> bool:
    """One letter away from a short word is most often another word: vaga and paga, conta and costa."""
    if typed.translate(_SOUNDS) == stored.translate(_SOUNDS) or sorted(typed) == sorted(stored):
        return True
    return typed[0] == stored[0] and (capitalised or min(len(typed), len(stored)) >= _SHORTEST_MISSPELT)


def _read_words(question: str, phrasebook: Phrasebook, schema_words: Collection[str]) -> Iterator[_Word]:
    typed = TERM.findall(question)[:_MAX_QUESTION_WORDS]
    corrected = 0
    for place, written in enumerate(typed):
        text = fold(written)
        common = (
            text in listed("stop", "never_values") or (text.isdigit() and len(text) < 4) or len(text) == 1
        )
        in_schema = text in schema_words or text.removesuffix("s") in schema_words
        capitalised = place > 0 and written[0].isupper() and not question.isupper()
        spellings, near = [text], []
        if not common and not in_schema and (corrected := corrected + 1) <= _MAX_CORRECTED_WORDS:
            forms = (form for other in inflections(text) for form in inflections(other) if len(form) > 2)
            near = phrasebook.near_words(text)
            spellings += filter(phrasebook.values, forms)
            spellings += (word for word in near if _is_likely_typo(text, word, capitalised))
        far_fetched = tuple(word for word in near if word not in spellings)
        yield _Word(text, capitalised, common, in_schema, tuple(dict.fromkeys(spellings)), far_fetched)
