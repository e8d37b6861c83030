"""A text as the rules read it: its words, keywords, numbers and periods, with no database at hand."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cache, cached_property
from typing import NamedTuple

from prosa.core.messages import Language
from prosa.language.concepts import CONCEPTS
from prosa.language.detection import detect_language
from prosa.language.lexicon import lexicon_of
from prosa.language.periods import join_periods
from prosa.language.terms import Tag, Term
from prosa.language.tokens import keyword_terms, tokenize
from prosa.language.word_lists import read_words

_LONGEST_KEYWORD = 6


@cache
def cues(name: str) -> frozenset[str]:
    return frozenset(read_words("crosscheck")[name].split())


class Mark(NamedTuple):
    """One sense of a keyword, a number or a quotation, by the places of its words."""

    tag: Tag
    meaning: object
    start: int
    end: int


class Wording:
    def __init__(self, text: str, language: Language, today: date) -> None:
        self.text, self.today = text, today
        self.lexicon = lexicon_of(detect_language(text, language))
        self.tokens = tokenize(text, self.lexicon)
        self.words = [token.word for token in self.tokens]

    def marks(self, *tags: Tag) -> list[Mark]:
        return [mark for mark in self._marks if mark.tag in tags]

    def says(self, tag: Tag, meaning: str) -> list[Mark]:
        return [mark for mark in self.marks(tag) if mark.meaning == meaning]

    def before(self, place: int, *tags: Tag) -> list[Mark]:
        return [mark for mark in self.marks(*tags) if mark.end == place]

    def after(self, place: int, *tags: Tag) -> list[Mark]:
        return [mark for mark in self.marks(*tags) if mark.start == place]

    def quote(self, start: int, end: int) -> str:
        """These words as they were typed."""
        span = self.tokens[start:end]
        return self.text[span[0].start : span[-1].end].strip("'\"“”‘’")

    def places_of(self, phrase: list[str]) -> list[int]:
        return [at for at in range(len(self.words)) if self.words[at : at + len(phrase)] == phrase]

    @cached_property
    def concepts(self) -> list[str]:
        return list(map(CONCEPTS.of, self.words))

    @cached_property
    def terms(self) -> list[Term]:
        """With numbers and periods put together."""
        with suppress(ValueError, OverflowError):
            return join_periods(keyword_terms(self.text, self.lexicon), self.today)
        return []

    def number_at(self, mark: Mark) -> Decimal:
        """With its multiplier: "2 mil"."""
        assert isinstance(mark.meaning, Decimal)
        factors = self.after(mark.end, "MULTIPLIER")
        return mark.meaning * Decimal(str(factors[0].meaning)) if factors else mark.meaning

    @cached_property
    def _marks(self) -> list[Mark]:
        return list(self._read_marks())

    def _read_marks(self) -> Iterator[Mark]:
        place = 0
        while place < len(self.tokens):
            token = self.tokens[place]
            spans = (tuple(self.words[place : place + size]) for size in range(_LONGEST_KEYWORD, 0, -1))
            phrase = () if token.tag else next((s for s in spans if s in self.lexicon.keywords), ())
            if token.tag:
                yield Mark(token.tag, token.meaning, place, place + 1)
            for sense in self.lexicon.keywords.get(phrase, ()):
                yield Mark(sense.tag, sense.meaning, place, place + len(phrase))
            place += len(phrase) or 1
