"""A question cut into the longest phrases that mean something, each with all its senses."""

from collections.abc import Collection, Sequence
from itertools import chain, product
from typing import NamedTuple

from prosa.catalog.model import Table
from prosa.direct.likelihood import likeliest_options
from prosa.direct.senses import Senses
from prosa.direct.terms import Option, entity_of, field_tested, named_tables
from prosa.direct.vocabulary import vocabulary_of
from prosa.language.concepts import CONCEPTS
from prosa.language.folding import Phrase
from prosa.language.inflection import inflections, looks_plural, swap_endings
from prosa.language.lexicon import Lexicon
from prosa.language.terms import Tag, Term
from prosa.language.tokens import Token, tokenize
from prosa.semantic.schema import Schema

_LONGEST_PHRASE = 10
_LONGEST_NAME = 6
_SHORTEST_FREE_VALUE = 4
_NEVER_NAMES = frozenset(
    {"THE", "ONE", "ALL", "OF", "IN", "TO", "WITH", "BE", "THAT", "AND", "OR", "BY", "NOT"}
)
# Keywords that give way to the database's own words, by this much. Names give way to all other keywords.
_YIELDING = {"NOISE": 5, "HERE": 5, "TABLEWORD": 5, "WORTH": 3, "SERIAL": 3, "UNIT": 1}
_YIELDING |= dict.fromkeys(("MEASURED", "COMMON", "NAMED", "SORT"), 0)
_NAME_UNDER_KEYWORD = 4
_WEAK = 5


class Segment(NamedTuple):
    start: int
    end: int
    options: list[Option]
    """Empty for a word that was not understood."""

    @property
    def is_guess(self) -> bool:
        return all(option[0].guess and entity_of(option[0]) for option in self.options)


def segment(question: str, schema: Schema, lexicon: Lexicon, in_context: Collection[Table]) -> list[Segment]:
    segments = _Segmenter(question, schema, lexicon).run()
    terms = (term for s in segments for option in s.options for term in option)
    named = {*in_context, *named_tables(term for term in terms if term.cost < _WEAK)}
    return [s._replace(options=likeliest_options(s.options, named, schema)) for s in segments]


class _Segmenter:
    def __init__(self, question: str, schema: Schema, lexicon: Lexicon) -> None:
        self._question = question
        self._schema = schema
        self._lexicon = lexicon
        self._tokens = tokenize(question, lexicon)
        content = [token.word for token in self._tokens if token.word not in CONCEPTS.names["links"]]
        self._senses = Senses(schema, lexicon, content)

    def run(self) -> list[Segment]:
        segments: list[Segment] = []
        position = 0
        while position < len(self._tokens):
            tokens, options = self._longest(position)
            before = {option[-1].tag for option in segments[-1].options} if segments else set()
            is_literal = tokens[0].tag != "QUOTED" and (not options or tokens[0].text[0].isupper())
            if "LIKE" in before and is_literal:
                options = [(Term("QUOTED", self._text(tokens)),)]
            elif before & {"NUMBER", "YEAR", "MONTH", "PERIOD"} and [t.word for t in tokens] == ["a"]:
                options = [(Term("TO"),), (Term("THE", cost=1),)]
            segments.append(Segment(tokens[0].start, tokens[-1].end, options))
            position += len(tokens)
        return segments

    def _longest(self, position: int) -> tuple[Sequence[Token], list[Option]]:
        ahead = self._tokens[position : position + _LONGEST_PHRASE]
        spans = [ahead[:size] for size in range(len(ahead), 0, -1)]
        spans = [span for span in spans[:-1] if _may_be_a_phrase(span)] + spans[-1:]
        for span in spans:
            options = self._options(span) or self._reworded(span)
            following = ahead[len(span) : len(span) + 1]
            if any(token.tag in ("NUMBER", "YEAR") or token.word == "than" for token in following):
                options = [o for o in options if o[0].tag != "ORMORE"]  # "over 30 or under 20"
            if options:
                return span, options
        for span in spans:
            phrase = tuple(token.word for token in span)
            is_open = phrase[-1:] not in self._lexicon.keywords
            if is_open and (terms := self._senses.values.of_part_of_a_value(phrase)):
                return span, [(term,) for term in terms]
        return ahead[:1], []

    def _reworded(self, tokens: Sequence[Token]) -> list[Option]:
        """An idiom has the senses of the plain words for it."""
        if not (plain := self._lexicon.idioms.get(tuple(token.word for token in tokens))):
            return []
        parts = _Segmenter(plain.removesuffix("?"), self._schema, self._lexicon).run()
        mark = [Term("NOISE", guess="an idiom")] if plain.endswith("?") else []
        return [(*chain(*options), *mark) for options in product(*(part.options for part in parts))]

    def _options(self, tokens: Sequence[Token]) -> list[Option]:
        first, phrase = tokens[0], tuple(token.word for token in tokens)
        if len(tokens) == 1 and first.tag:
            stored = self._senses.values.of_value(str(first.meaning), ("",)) if first.tag == "QUOTED" else []
            return [(term,) for term in (Term(first.tag, first.meaning, 2 * bool(stored)), *stored)]
        if first.text == "é" and len(tokens) == 1:
            return [(Term("BE"),)]
        keywords = self._keywords(phrase)
        tags = {option[0].tag for option in keywords}
        names = [] if tags & _NEVER_NAMES else self._names(phrase)
        may_be_value = self._may_be_value(tokens, tags)
        values = self._senses.values.of_value(self._text(tokens), phrase) if may_be_value else []
        if "MONTH" in tags:  # May is a month before it is anybody's name.
            values = [term._replace(cost=term.cost + _WEAK, guess="a month for a value") for term in values]
        if values and all(self._is_pieced_together(term, phrase) for term in values):
            values = []
        if not tags <= _YIELDING.keys():
            names = [(term._replace(cost=term.cost + _NAME_UNDER_KEYWORD), *rest) for term, *rest in names]
        if "NOISE" in tags:
            names = [option for option in names if option[0].tag != "VERB"]
        if values and tags & _NEVER_NAMES:
            return [(term,) for term in values]
        if "NOISE" in tags and (values or any(not option[0].guess for option in names)):
            keywords = [(k._replace(guess="a name left out"), *r) for k, *r in keywords]
        if names or values:
            keywords = [(k._replace(cost=_YIELDING.get(k.tag, int(bool(values)))), *r) for k, *r in keywords]
        return [*keywords, *names, *((term,) for term in values)]

    def _is_pieced_together(self, value: Term, phrase: Phrase) -> bool:
        """A view's "Mary Smith" is a first name and a last name in its table."""
        stored = (self._schema.values.exact(word) for word in phrase)
        return len(phrase) > 1 and field_tested(value).entity.table.kind != "table" and all(stored)

    def _keywords(self, phrase: Phrase) -> list[Option]:
        lexicon, plural = self._lexicon, looks_plural(phrase[0])
        adds = phrase[0] in lexicon.words["adding_words"]
        found: list[Option] = [
            (Term(keyword.tag, keyword.meaning, plural=plural, definite=keyword.definite, totalled=adds),)
            for keyword in lexicon.keywords.get(phrase, ())
        ]
        links = CONCEPTS.names["links"]
        if tuple(word for word in phrase if word not in links) in vocabulary_of(self._schema).database_names:
            found += [] if {phrase[0], phrase[-1]} & links else [(Term("HERE"),)]
        if found or len(phrase) > 1:
            return found
        word = phrase[0]
        if CONCEPTS.of(word) in CONCEPTS.kinds["units"] or word == "%":
            return [(Term("MEASURED", "percentual" if word == "%" else CONCEPTS.of(word)),)]
        degrees: list[tuple[Option, list[str]]] = [
            ((), inflections(word)),
            ((Term("MOST", "desc"),), list(swap_endings(word, lexicon.endings["superlatives"]))),
            ((Term("MORE", "desc"),), list(swap_endings(word, lexicon.endings["comparatives"]))),
        ]
        return [
            (*degree, Term("SCALE", keyword.meaning, plural=plural))
            for degree, forms in degrees
            for form in forms
            for keyword in lexicon.keywords.get((form,), ())
            if keyword.tag == "SCALE"
        ]

    def _names(self, phrase: Phrase) -> list[Option]:
        if len(phrase) == 1:
            found = self._senses.of_word(phrase[0])
            if phrase[0] in self._lexicon.words["feminine_titles"] and not any(
                t.tag == "TABLE" for t in found
            ):
                titles = (term for form in inflections(phrase[0]) for term in self._senses.of_name((form,)))
                found += [term._replace(tag="TITLE") for term in titles if term.tag == "TABLE"]
            return [*((term,) for term in found), *self._senses.of_full_name(phrase)]
        options = self._senses.of_full_name(phrase)
        if len(phrase) <= _LONGEST_NAME:
            options += [(term,) for term in self._senses.of_name(phrase)]
        # Nor need "valor total" be the column that some table has by that name.
        apart = [
            [o[0] for o in self._keywords((word,)) if o[0].tag in ("WORTH", "AGGREGATE")]
            for word in (phrase if options else ())
        ]
        if options and all(apart):
            options.append(tuple(terms[0]._replace(cost=_YIELDING["WORTH"] - 1) for terms in apart))
        # "Número do" is a way to count, and also the column "numero" before a preposition.
        if len(phrase) == 2 and phrase in self._lexicon.keywords and phrase[1] in CONCEPTS.names["links"]:
            links = self._keywords(phrase[1:])
            options += [(term, *link) for term in self._senses.of_name(phrase[:1]) for link in links]
        return options

    def _may_be_value(self, tokens: Sequence[Token], tags: set[Tag]) -> bool:
        """A short keyword is a value, as "SE" and "Pará" are, only if it is written like one."""
        text = self._text(tokens)
        if not tags or (len(text) >= _SHORTEST_FREE_VALUE and not tags & {*_NEVER_NAMES, "WHICH"}):
            return True
        is_first = not self._question[: tokens[0].start].strip(" .?!")
        is_shouted = self._question.isupper() or self._question.istitle()
        return not is_first and not is_shouted and text[0].isupper()

    def _text(self, tokens: Sequence[Token]) -> str:
        return self._question[tokens[0].start : tokens[-1].end]


def _may_be_a_phrase(tokens: Sequence[Token]) -> bool:
    """Values ignore punctuation, so none may be swallowed at either end."""
    ends = (tokens[0], tokens[-1])
    return all(t.word[:1].isalnum() for t in ends) and all(token.tag != "QUOTED" for token in tokens)
