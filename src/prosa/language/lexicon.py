"""The grammar words of each language."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple, get_args

from prosa.core.messages import Language
from prosa.language.folding import Phrase, phrases
from prosa.language.terms import TAGS, Tag
from prosa.language.word_lists import read_words


class Keyword(NamedTuple):
    tag: Tag
    meaning: str | Decimal = ""
    definite: bool = False
    """Whether it ends in an article, as "do" does."""


class Lexicon:
    def __init__(self, language: Language) -> None:
        data = read_words(language[:2])
        self.language = language
        self.decimal_mark: str = data["decimal_mark"]
        self.head_first: bool = data["head_first"]
        """Whether a noun comes before the words that narrow it."""
        self._contractions = {word: phrases(forms) for word, forms in data["contractions"].items()}
        self.keywords: dict[Phrase, list[Keyword]] = defaultdict(list)
        for phrase, keyword in self._keywords(data):
            self.keywords[phrase].append(keyword)
        self.keywords = dict(self.keywords)
        self.words = {name: {p[0] for p in phrases(entries)} for name, entries in data["words"].items()}
        self.plain_verbs = (
            self.words["empty_verbs"] | self.words["placing_verbs"] | self.words["linking_verbs"]
        )
        self.endings: Mapping[str, Any] = data["endings"]
        self.verb_nouns = {verb: [p[0] for p in phrases(nouns)] for verb, nouns in data["verbs"].items()}
        self.spellings: Mapping[str, str] = data["spellings"]
        self.idioms = {phrase: plain for plain, said in data["idioms"].items() for phrase in phrases(said)}
        self.participles: dict[str, str] = {}
        self.finite_forms: dict[str, str] = {}
        """Like `participles`: each irregular form, with its infinitive."""
        for verb, forms in data["irregular"].items():
            participles, others = forms.split("|")
            self.participles |= {p[0]: verb for p in phrases(participles)}
            self.finite_forms |= {p[0]: verb for p in phrases(others)}

    def _keywords(self, data: dict[str, Any]) -> Iterator[tuple[Phrase, Keyword]]:
        listed = {**data["keywords"], "NOISE": data["words"]["noise"]}
        listed |= {f"SCALE {scale}": adjectives for scale, adjectives in data["scales"].items()}
        for heading, entries in listed.items():
            tag, _, meaning = heading.partition(" ")
            for phrase in phrases(entries):
                yield phrase, Keyword(TAGS[tag], meaning)
                if phrase != ("a",):
                    for contraction in self._contractions.get(phrase[-1], ()):
                        yield phrase[:-1] + contraction, Keyword(TAGS[tag], meaning, definite=True)
        for tag, entries in data["series"].items():
            for number, spellings in enumerate(entries.split(","), 1):
                yield from (((word,), Keyword(TAGS[tag], Decimal(number))) for word in spellings.split())
        yield from (((word,), Keyword("NUMBER", Decimal(number))) for word, number in data["numbers"].items())


lexicon_of = cache(Lexicon)


@cache
def keywords(tag: Tag) -> frozenset[str]:
    """The phrases with this tag, in either language."""
    lexicons = map(lexicon_of, get_args(Language))
    listed = (entry for lexicon in lexicons for entry in lexicon.keywords.items())
    return frozenset(" ".join(phrase) for phrase, senses in listed if any(k.tag == tag for k in senses))
