"""Trying every sense of a question's words on one database, and keeping the likeliest readings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import chain, product
from math import prod
from typing import NamedTuple, TypeVar

from prosa.core.messages import Language
from prosa.direct.binding.conditions import with_conditions
from prosa.direct.binding.figures import with_figures
from prosa.direct.binding.implied import with_implied_columns
from prosa.direct.binding.ranks import with_rank_keys
from prosa.direct.binding.roles import assign_roles
from prosa.direct.binding.shapes import shape
from prosa.direct.followups import is_follow_up, is_unclear_follow_up, merge
from prosa.direct.grammar.clauses import parse
from prosa.direct.likelihood import cost_of
from prosa.direct.paraphrase import paraphrase
from prosa.direct.refusals import DoubtError, MisfitError
from prosa.direct.segments import Segment, segment
from prosa.direct.terms import Context, named_tables
from prosa.direct.vetoes import Draft, apply_vetoes
from prosa.direct.wording import Wording
from prosa.language.identifiers import name_words
from prosa.language.lexicon import lexicon_of
from prosa.language.terms import Term
from prosa.language.verbs import verbs_of
from prosa.semantic.compiler import compile_query
from prosa.semantic.errors import IndefiniteError, UnrelatedError
from prosa.semantic.logic import LogicalQuery
from prosa.semantic.schema import Schema

T = TypeVar("T")

_MAX_TRIES = 300


class Candidate(NamedTuple):
    cost: int
    sql: str
    paraphrase: str
    clauses: list[Term]
    """What a follow-up builds on."""
    query: LogicalQuery


@dataclass
class Interpretation:
    schema: Schema
    language: Language
    segments: list[Segment]
    candidates: list[Candidate] = field(default_factory=list)
    """The likeliest, each with its own SQL."""
    doubts: list[str] = field(default_factory=list)
    """Why readings at least as likely were refused."""

    @property
    def unknown(self) -> list[Segment]:
        return [part for part in self.segments if not part.options]

    @property
    def only(self) -> Candidate | None:
        return self.candidates[0] if len(self.candidates) == 1 and not self.doubts else None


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

    def advance(self) -> bool:
        while self._picked and self._picked[-1] + 1 == self._sizes[len(self._picked) - 1]:
            self._picked.pop()
        self._sizes = []
        if self._picked:
            self._picked[-1] += 1
        return bool(self._picked)


def interpret(
    question: str, schema: Schema, language: Language, today: date, earlier: Sequence[Term] = ()
) -> Interpretation:
    """`earlier` is the clauses of the question before, if it was understood."""
    lexicon = lexicon_of(language)
    found = Interpretation(schema, language, segment(question, schema, lexicon, named_tables(earlier)))
    if found.unknown or prod(len(part.options) for part in found.segments) > _MAX_TRIES:
        return found
    # They may be inside a value or a name: "pagas" and "valor pago" both point at the date of payment.
    participles = [
        v.infinitive for word in name_words(question) for v in verbs_of(word, lexicon) if v.passive
    ]
    outcomes: list[Candidate | tuple[int, str]] = []
    for options in product(*(part.options for part in found.segments)):
        terms, choices = list(chain(*options)), _Choices()
        verbs = [*participles, *(term.verb for term in terms if term.verb)]
        context = Context(schema, lexicon, today, verbs, choices.choose)
        outcomes += _try(terms, list(earlier), context)
        while choices.advance() and len(outcomes) <= _MAX_TRIES:
            outcomes += _try(terms, list(earlier), context)
    lowest = min((outcome[0] for outcome in outcomes), default=0)
    likeliest = [outcome for outcome in outcomes if outcome[0] == lowest]
    found.candidates = list({c.sql: c for c in likeliest if isinstance(c, Candidate)}.values())
    found.doubts = [outcome[1] for outcome in likeliest if not isinstance(outcome, Candidate)]
    return found


def _try(terms: list[Term], earlier: list[Term], context: Context) -> Iterator[Candidate | tuple[int, str]]:
    cost, schema = cost_of(terms), context.schema
    try:
        clauses = parse(terms, context)
        if earlier and is_follow_up(clauses):
            clauses = merge(earlier, clauses, schema)
        elif is_unclear_follow_up(clauses, earlier):
            raise DoubtError("the earlier conditions may still hold")
        cost = cost_of(clauses)
        bound = clauses
        for rule in (assign_roles, with_implied_columns, with_figures, with_rank_keys):
            bound = rule(bound, context)
        query = with_conditions(shape(bound, context), bound, schema)
        apply_vetoes(Draft(query, bound, schema))
        wording = Wording(schema, context.lexicon.language)
        sql = compile_query(query, schema, wording.column_names(query))
        yield Candidate(cost, sql, paraphrase(query, schema, wording), clauses, query)
    except (DoubtError, IndefiniteError) as doubt:
        yield cost, str(doubt)
    except (MisfitError, UnrelatedError):
        return
