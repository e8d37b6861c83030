"""Trying every sense of a question's words on one database, and keeping the likeliest readings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import chain, product
from math import prod
from typing import Any, NamedTuple

from prosa.direct.binding.conditions import with_conditions
from prosa.direct.binding.figures import with_figures
from prosa.direct.binding.implied import with_implied_columns
from prosa.direct.binding.ranks import with_rank_keys
from prosa.direct.binding.roles import assign_roles
from prosa.direct.binding.shapes import shape
from prosa.direct.followups import is_follow_up, is_unclear_follow_up, merge
from prosa.direct.grammar.clauses import parse
from prosa.direct.lexicons import lexicon_of
from prosa.direct.likelihood import cost_of
from prosa.direct.morphology import verbs_of
from prosa.direct.refusals import DoubtError, MisfitError
from prosa.direct.rendering.paraphrase import paraphrase
from prosa.direct.rendering.sql import render_sql
from prosa.direct.rendering.words import Wording
from prosa.direct.schema import Schema
from prosa.direct.schema.names import name_words
from prosa.direct.segments import Segment, segment
from prosa.direct.terms import Context, Term, named_tables
from prosa.direct.vetoes import Draft, apply_vetoes
from prosa.messages import Language

_MAX_TRIES = 300


class Candidate(NamedTuple):
    cost: int
    sql: str
    paraphrase: str
    clauses: list[Term]
    """What a follow-up builds on."""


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

    def choose(self, options: Sequence[Any]) -> Any:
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
        yield Candidate(cost, render_sql(query, schema, wording), paraphrase(query, schema, wording), clauses)
    except DoubtError as doubt:
        yield cost, str(doubt)
    except MisfitError:
        return
