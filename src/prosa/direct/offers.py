"""The readings that a question may have, the likeliest first."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, groupby, islice, product, zip_longest

from prosa.direct.hunches import hunches
from prosa.direct.interpretation import Candidate, Interpretation
from prosa.direct.likelihood import likeliest_options
from prosa.direct.senses import Senses
from prosa.direct.terms import Option, entity_of, named_tables, unique
from prosa.language.concepts import CONCEPTS
from prosa.language.folding import Phrase, words
from prosa.language.identifiers import concepts_of
from prosa.language.lexicon import lexicon_of
from prosa.language.terms import Term
from prosa.semantic.logic import Entity

_MAX_SENSES_TRIED = 120
_MAX_WORDS_RETAKEN = 2
_LEFT_OUT = 5
_FAR_LESS_LIKELY = 8
_LINKS = {"OF", "IN", "TO", "WITH", "BE", "THAT", "AND", "ALL", "ONE", "WHICH", "WHO", "LIST"}
_FILLER = {"NOISE", "THE", "STOP", "COMMA"}
# Without one of these, it is another question.
_NEVER_LEFT_OUT = {"NOT", "WITHOUT", "EXCEPT", "NONE", "OR", "COMPARE", "NUMBER", "BY", "EACH"}
_NEVER_LEFT_OUT |= {"PERIOD", "YEAR", "MONTH", "DAY", "UNIT", "SINCE", "UNTIL", "EDGE", "THIS", "SHIFT"}
_NEVER_LEFT_OUT |= {"HOWMUCH", "COUNT", "AGGREGATE", "MOST", "TOP", "BEST"}
_BEFORE_A_SUBJECT = {"COUNT", "THE", "WHICH", "AGGREGATE", "MOST", "TOP", "BY", "EACH", "WITHOUT"}


def likely_readings(found: Interpretation) -> list[Candidate]:
    """Its own, or else those that it has with the fewest words taken on a hunch or left out."""
    if not found.candidates:
        found.read(_by_each_way(found, product(*(part.options for part in found.segments))))
    if not found.candidates:
        loosened = _Loosened(found)
        for count in range(not found.unknown, _MAX_WORDS_RETAKEN + 1):
            found.read(islice(loosened.ways(count), _MAX_SENSES_TRIED))
            found.candidates = [candidate for candidate in found.candidates if not _is_hollow(candidate)]
            if found.candidates:
                break
    return [c for c in found.candidates if c.cost < found.candidates[0].cost + _FAR_LESS_LIKELY]


def _by_each_way(found: Interpretation, senses: Iterable[Sequence[Option]]) -> Iterator[Sequence[Option]]:
    """A sale's city is its client's or its shop's, and an offer says which."""
    tables = unique(Entity(table) for doubt in found.doubts for table in doubt.through)
    ways = sorted(tables, key=lambda entity: "cliente" not in found.schema.concepts(entity))
    for options, way in product(islice(senses, _MAX_SENSES_TRIED), ways):
        through = Term("TABLE", way, guess="a join path", names=frozenset([way.table]))
        yield (*options, (Term("COMMA"), Term("VIA"), through))


def _is_hollow(candidate: Candidate) -> bool:
    """A bare list is what remains of any question."""
    query = candidate.query
    is_bare = not (query.measures or query.conditions or query.order or query.distinct)
    return is_bare and "a word left out" in candidate.guesses and len(candidate.said.clauses) <= 2


class _Loosened:
    def __init__(self, found: Interpretation) -> None:
        schema, self._lexicon = found.schema, lexicon_of(found.language)
        senses = Senses(schema, self._lexicon, words(found.question))
        self._tags = [{option[0].tag for option in part.options} for part in found.segments]
        self._names = [any(entity_of(option[0]) for option in part.options) for part in found.segments]
        named = named_tables(term for part in found.segments for option in part.options for term in option)
        self._others: dict[int, list[Option]] = {}
        self._options = [part.options for part in found.segments]
        for place in self._asides():
            self._options[place] = [(Term("NOISE", guess="an aside left out"),)]
            self._tags[place] = {"NOISE"}
        for place, (part, tags) in enumerate(zip(found.segments, self._tags, strict=True)):
            if not tags & (_NEVER_LEFT_OUT | _FILLER):
                phrase = () if tags & _LINKS else tuple(words(found.question[part.start : part.end]))
                guessed = (
                    [(term,) for term in hunches(phrase, senses, schema, self._lexicon)] if phrase else []
                )
                self._others[place] = [
                    *likeliest_options(guessed, named, schema),
                    *self._left_out(place, phrase),
                ]

    def _asides(self) -> Iterator[int]:
        """As in "Preciso, para a reunião de diretoria, do faturamento"."""
        for _, run in groupby(range(len(self._tags)), lambda i: bool(self._tags[i] & {"COMMA", "STOP"})):
            places = list(run)
            tags = [self._tags[place] for place in places]
            says_something = any(self._names[i] for i in places) or _NEVER_LEFT_OUT & set(chain(*tags))
            yield from () if all(tags) or says_something else places

    def ways(self, count: int) -> Iterator[Sequence[Option]]:
        """With the unknown words, and `count` of the others, in a new sense or in none."""
        ways = [
            product(
                *(own if own and i not in places else self._others[i] for i, own in enumerate(self._options))
            )
            for places in combinations((i for i in self._others if self._options[i]), count)
        ]
        # The likeliest senses of each come before the unlikely ones of any.
        tries = islice(filter(None, chain.from_iterable(zip_longest(*ways))), 10 * _MAX_SENSES_TRIED)
        return filter(self._keeps_most, tries)

    def _left_out(self, place: int, phrase: Phrase) -> list[Option]:
        """Not the thing asked about: "quantas queixas de clientes" is no count of clients."""
        if not self._tags[place] and set(concepts_of(phrase)) & (
            CONCEPTS.kinds["money"] | CONCEPTS.kinds["people"]
        ):
            return []
        before = self._tags[place - 1] if place else {"THE"}
        is_adjective = not self._lexicon.head_first and any(self._names[place + 1 : place + 2])
        leads = bool(before & _BEFORE_A_SUBJECT) and (place > 0 or "OF" in chain(*self._tags[1:2]))
        if leads and not is_adjective and (self._names[place] or not self._tags[place]):
            return []
        weight = 2 if self._names[place] else 1
        return [(Term("NOISE", cost=weight * _LEFT_OUT, guess="a word left out"),)]

    def _keeps_most(self, options: Sequence[Option]) -> bool:
        gone = [i for i, option in enumerate(options) if option[0].guess == "a word left out"]
        lost = sum(self._names[i] or not (self._tags[i] or i - 1 in gone) for i in gone)
        return lost <= sum(entity_of(option[0]) is not None for option in options)
