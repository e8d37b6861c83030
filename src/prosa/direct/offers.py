"""The readings that a question may have, the likeliest first."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, groupby, islice, product, zip_longest

from prosa.direct.hunches import hunches
from prosa.direct.interpretation import Candidate, Interpretation
from prosa.direct.likelihood import likeliest_options
from prosa.direct.senses import Senses
from prosa.direct.terms import Option, entity_of, named_tables, unique
from prosa.language.folding import words
from prosa.language.lexicon import lexicon_of
from prosa.language.terms import Term
from prosa.semantic.logic import Entity

_MAX_SENSES_TRIED = 300
_MAX_WORDS_RETAKEN = 2
_LEFT_OUT = 5
_FAR_LESS_LIKELY = 8
_LINKS = {"OF", "IN", "TO", "WITH", "BE", "THAT", "AND", "ALL", "ONE", "WHICH", "WHO", "LIST"}
_FILLER = {"NOISE", "THE", "STOP", "COMMA"}
# Without one of these, it is another question.
_NEVER_LEFT_OUT = {
    "NOT",
    "WITHOUT",
    "EXCEPT",
    "NONE",
    "OR",
    "COMPARE",
    "SINCE",
    "UNTIL",
    "EDGE",
    "BY",
    "EACH",
}
_NEVER_LEFT_OUT |= {"PERIOD", "YEAR", "MONTH", "UNIT", "NUMBER"}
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
        schema, self._lexicon, self._segments = found.schema, lexicon_of(found.language), found.segments
        senses = Senses(schema, self._lexicon, words(found.question))
        self._tags = [{option[0].tag for option in part.options} for part in found.segments]
        self._names = [any(entity_of(option[0]) for option in part.options) for part in found.segments]
        named = named_tables(term for part in found.segments for option in part.options for term in option)
        self._others: dict[int, list[Option]] = {}
        self._asides = {
            place for stretch in self._stretches() if self._is_aside(stretch) for place in stretch
        }
        for place, part in enumerate(found.segments):
            if place in self._asides:
                self._others[place] = [(Term("NOISE", guess="an aside left out"),)]
            elif not self._tags[place] & (_NEVER_LEFT_OUT | _FILLER):
                phrase = tuple(words(found.question[part.start : part.end]))
                guessed = (
                    hunches(phrase, senses, schema, self._lexicon)
                    if phrase and not self._tags[place] & _LINKS
                    else []
                )
                options = likeliest_options([(term,) for term in guessed], named, schema)
                self._others[place] = [*options, *self._left_out(place)]

    def _stretches(self) -> list[list[int]]:
        places = range(len(self._tags))
        return [
            [*run]
            for is_mark, run in groupby(places, lambda i: bool(self._tags[i] & {"COMMA", "STOP"}))
            if not is_mark
        ]

    def _is_aside(self, stretch: list[int]) -> bool:
        """As in "Preciso, para a reunião de diretoria, do faturamento"."""
        tags = [self._tags[place] for place in stretch]
        return (
            not all(tags)
            and not any(self._names[i] for i in stretch)
            and _NEVER_LEFT_OUT.isdisjoint(chain(*tags))
        )

    def ways(self, count: int) -> Iterator[Sequence[Option]]:
        """With the unknown words, and `count` of the others, in a new sense or in none."""
        known = [
            place for place in self._others if self._segments[place].options and place not in self._asides
        ]
        ways = [
            product(
                *(
                    s.options if s.options and i not in (*places, *self._asides) else self._others[i]
                    for i, s in enumerate(self._segments)
                )
            )
            for places in combinations(known, count)
        ]
        # The likeliest senses of each come before the unlikely ones of any.
        tries = islice(filter(None, chain.from_iterable(zip_longest(*ways))), 10 * _MAX_SENSES_TRIED)
        return filter(self._keeps_most, tries)

    def _left_out(self, place: int) -> list[Option]:
        """Not the thing asked about: "quantas queixas de clientes" is no count of clients."""
        before = self._tags[place - 1] if place else {"THE"}
        is_adjective = not self._lexicon.head_first and any(self._names[place + 1 : place + 2])
        leads = bool(before & _BEFORE_A_SUBJECT) and (place > 0 or "OF" in chain(*self._tags[1:2]))
        if leads and not is_adjective and (self._names[place] or not self._tags[place]):
            return []
        weight = 2 if self._names[place] else 1
        return [(Term("NOISE", cost=weight * _LEFT_OUT, guess="a word left out"),)]

    def _keeps_most(self, options: Sequence[Option]) -> bool:
        gone = [i for i, option in enumerate(options) if option[0].guess == "a word left out"]
        lost = sum(self._names[place] or not self._tags[place] for place in gone)
        return lost <= sum(entity_of(option[0]) is not None for option in options)
