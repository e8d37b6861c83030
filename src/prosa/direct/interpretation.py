"""Trying every sense of a question's words on one database, and ranking the readings that come of it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, partial
from itertools import chain, islice, product
from math import prod
from typing import NamedTuple, TypeVar

from prosa.catalog.model import Table
from prosa.core.messages import Language
from prosa.core.messages import direct as says
from prosa.direct.binding.conditions import with_conditions
from prosa.direct.binding.figures import with_figures
from prosa.direct.binding.implied import with_implied_columns
from prosa.direct.binding.ranks import with_rank_keys
from prosa.direct.binding.roles import assign_roles
from prosa.direct.binding.shapes import shape
from prosa.direct.followups import Earlier, in_context
from prosa.direct.grammar.clauses import parse
from prosa.direct.likelihood import cost_of
from prosa.direct.paraphrase import paraphrase
from prosa.direct.refusals import DoubtError, MisfitError
from prosa.direct.segments import Segment, segment
from prosa.direct.terms import Context, Option, named_tables
from prosa.direct.vetoes import Draft, apply_vetoes
from prosa.direct.wording import Wording
from prosa.language.identifiers import name_words
from prosa.language.lexicon import lexicon_of
from prosa.language.sameness import question_key
from prosa.language.terms import Term
from prosa.language.verbs import verbs_of
from prosa.semantic.compiler import compile_query
from prosa.semantic.errors import IndefiniteError, ManyRoutesError, UnrelatedError
from prosa.semantic.logic import Entity, LogicalQuery
from prosa.semantic.schema import Schema

T = TypeVar("T")

_MAX_TRIES = 300


class Candidate(NamedTuple):
    cost: int
    guesses: frozenset[str]
    """What it takes for granted."""
    sql: str
    paraphrase: str
    query: LogicalQuery
    said: Earlier
    """What a follow-up builds on."""


class Doubt(NamedTuple):
    """A reading that may be the one meant, and that has no query."""

    cost: int
    reason: str
    through: Sequence[Table]
    """Where its tables are joined in several ways, what each way passes through."""


@dataclass(eq=False)
class Interpretation:
    question: str
    schema: Schema
    language: Language
    today: date
    earlier: Earlier | None
    segments: list[Segment]
    candidates: list[Candidate] = field(default_factory=list)
    """The likeliest first, each with its own SQL."""
    doubts: list[Doubt] = field(default_factory=list)

    @property
    def unknown(self) -> list[Segment]:
        return [part for part in self.segments if not part.options]

    @property
    def certain(self) -> Candidate | None:
        """The one that the question spells out word for word, or else the likeliest, alone and no guess."""
        database = self.schema.catalog.database
        placed = partial(says.IN_DATABASE.say, self.language, database=database)
        said = question_key(self.question)
        spelled = [
            c
            for c in self.candidates
            if said in map(question_key, (c.paraphrase, placed(question=c.paraphrase)))
        ]
        outcomes: list[Candidate | Doubt] = [*spelled] or [*self.candidates, *self.doubts]
        if not outcomes:
            return None
        lowest = min(outcome.cost for outcome in outcomes)
        best, *rivals = [outcome for outcome in outcomes if outcome.cost == lowest]
        return best if isinstance(best, Candidate) and not rivals and (spelled or not best.guesses) else None

    def read(self, senses: Iterable[Sequence[Option]]) -> None:
        """Adds what comes of each of these ways to take the question: an option for each segment."""
        outcomes = list(islice(chain.from_iterable(map(self._outcomes, senses)), _MAX_TRIES))
        self.doubts += [outcome for outcome in outcomes if isinstance(outcome, Doubt)]
        found = [*self.candidates, *(outcome for outcome in outcomes if isinstance(outcome, Candidate))]
        by_sql: dict[str, Candidate] = {}
        for candidate in sorted(found, key=lambda c: (c.cost, len(c.guesses))):
            first = by_sql.setdefault(candidate.sql, candidate)
            if not candidate.guesses:  # A less likely way to the same query needs none.
                by_sql[candidate.sql] = first._replace(guesses=frozenset())
        self.candidates = list(by_sql.values())

    @cached_property
    def _participles(self) -> list[str]:
        """Even inside a value or a name: "pagas" and "valor pago" both point at the date of payment."""
        lexicon = lexicon_of(self.language)
        return [v.infinitive for w in name_words(self.question) for v in verbs_of(w, lexicon) if v.passive]

    def _outcomes(self, options: Sequence[Option]) -> Iterator[Candidate | Doubt]:
        lexicon, terms, choices = lexicon_of(self.language), list(chain(*options)), _Choices()
        verbs = [*self._participles, *(term.verb for term in terms if term.verb)]
        for _ in choices:
            guesses = {term.guess for term in terms if term.guess}
            yield from _try(
                terms, self.earlier, Context(self.schema, lexicon, self.today, verbs, choices.choose, guesses)
            )


class _Choices:
    """Walks through every combination of the choices that one try comes to."""

    def __init__(self) -> None:
        self._picked: list[int] = []
        self._sizes: list[int] = []

    def choose(self, options: Sequence[T]) -> T:
        if not options:
            raise MisfitError("no column fits")
        if len(self._sizes) == len(self._picked):
            self._picked.append(0)
        self._sizes.append(len(options))
        return options[self._picked[len(self._sizes) - 1]]

    def __iter__(self) -> Iterator[None]:
        while True:
            yield
            while self._picked and self._picked[-1] + 1 == self._sizes[len(self._picked) - 1]:
                self._picked.pop()
            if not self._picked:
                return
            self._sizes = []
            self._picked[-1] += 1


def interpret(
    question: str, schema: Schema, language: Language, today: date, earlier: Earlier | None = None
) -> Interpretation:
    named = named_tables(earlier.clauses if earlier else ())
    segments = segment(question, schema, lexicon_of(language), named)
    found = Interpretation(question, schema, language, today, earlier, segments)
    if prod(len(part.options) for part in segments) <= _MAX_TRIES:
        found.read(product(*(part.options for part in segments)))
    return found


def _try(terms: list[Term], earlier: Earlier | None, context: Context) -> Iterator[Candidate | Doubt]:
    cost, schema = cost_of(terms), context.schema
    ends_in_a_way = [term.tag for term in terms[-3:]] == ["COMMA", "VIA", "TABLE"]
    try:
        own = parse(terms[:-3] if ends_in_a_way else terms, context)
        if ends_in_a_way:
            own[0] = own[0]._replace(names=own[0].names | terms[-1].names)
        bound = clauses = in_context(own, earlier, context)
        cost = cost_of(clauses)
        for rule in (assign_roles, with_implied_columns, with_figures, with_rank_keys):
            bound = rule(bound, context)
        query = with_conditions(shape(bound, context), bound, context)
        apply_vetoes(Draft(query, bound, schema), context.guesses)
        wording = Wording(schema, context.lexicon.language)
        sql = compile_query(query, schema, wording.column_names(query))
        said, text = Earlier(clauses, bound), paraphrase(query, schema, wording)
        if ends_in_a_way:
            text = wording.say(says.VIA, question=text, table=wording.entity(terms[-1].means(Entity)))
        yield Candidate(cost, frozenset(context.guesses), sql, text, query, said)
    except (DoubtError, IndefiniteError) as doubt:
        yield Doubt(cost, str(doubt), doubt.through if isinstance(doubt, ManyRoutesError) else ())
    except (MisfitError, UnrelatedError):
        return
