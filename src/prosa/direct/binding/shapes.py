"""The shape of the answer: a list of rows, or figures over groups of rows."""

from dataclasses import replace

from prosa.direct.binding.groups import figures_query
from prosa.direct.binding.roles import ASKED
from prosa.direct.binding.rows import rows_query
from prosa.direct.binding.sorting import order_of
from prosa.direct.refusals import DoubtError
from prosa.direct.terms import Context, Ranking, entity_of, meanings, unique
from prosa.language.terms import Term, tagged
from prosa.semantic.logic import Check, LogicalQuery, Measure


def shape(terms: list[Term], context: Context) -> LogicalQuery:
    """All of the query but its conditions."""
    if any(len(tagged(terms, tag)) > 1 for tag in ("RANK", "LIMIT", "WAY")):
        raise DoubtError("two rankings")
    keys = [ranking.key for ranking in meanings(terms, Ranking, "RANK", "SORTED")]
    keys += [threshold.subject for threshold in meanings(terms, Check, "THRESHOLD")]
    measures = [*meanings(terms, Measure, "MEASURE"), *(key for key in keys if isinstance(key, Measure))]
    query = figures_query(terms, unique(measures), context) if measures else rows_query(terms, context)
    ranks = tagged(terms, "RANK")
    is_plural = any(term.plural for term in ranks) or _subject(terms).plural
    limit = next(iter(meanings(terms, int, "LIMIT")), 1 if ranks and not is_plural else None)
    is_vague = ranks and not limit and not ranks[0].plural and not tagged(terms, "WAY", "SORTED", "RANKING")
    if is_vague and not context.lexicon.head_first:
        context.guess("in English, 'the cities with the most' may be all in order or only the first")
    order = order_of(terms, query, context.schema)
    if tagged(terms, "RANKING") and not order:
        raise DoubtError("top by what?")
    return replace(query, order=order, limit=limit, ranked=bool(ranks or (order and limit)))


def _subject(terms: list[Term]) -> Term:
    """The noun whose number says if one winner is asked for: "os nomes do cliente" is one."""
    ranks = tagged(terms, "RANK")
    before = terms[: terms.index(ranks[0])] if ranks else terms
    nouns = [term for term in tagged(before, "LISTED", "TABLE") if not term.verb]
    asked = tagged(terms, *ASKED)
    own = [noun for noun in nouns if entity_of(noun) in [entity_of(term) for term in asked]]
    return next(iter(own or nouns or asked), terms[0])
