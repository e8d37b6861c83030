"""Running the stages, and the rule that every word must end up in a clause."""

from collections.abc import Iterable
from itertools import dropwhile, pairwise

from prosa.direct.grammar import (
    comparisons,
    counts,
    groups,
    measures,
    nouns,
    orders,
    particles,
    states,
)
from prosa.direct.refusals import DoubtError, MisfitError
from prosa.direct.terms import Context, entities_of, meanings
from prosa.language.concepts import CONCEPTS
from prosa.language.periods import join_periods
from prosa.language.terms import Tag, Term, tagged
from prosa.semantic.logic import Measure

_LINKS = frozenset(
    """OF IN TO WITH BE THAT VERB BY AND OR COMMA STOP
    WHICH LIST DETAILS WHO POSSESSIVE FOLLOW ONLY""".split()  # noqa: SIM905
)
_DANGLING: tuple[Tag, ...] = ("OF", "IN", "TO", "WITH", "BE", "VERB")
_CLAUSES = frozenset(
    """TABLE TEXT AMOUNT DATE UNIT WHEN COUNT MEASURE TOTAL RATE GROUP TEST PERIOD BOUND ABSENT THRESHOLD
    EVENT RANK RANKING LIMIT SORT SORTED BYKEY WAY DISTINCT""".split()  # noqa: SIM905
)


def parse(terms: list[Term], context: Context) -> list[Term]:
    """Each clause, with the linking words before it in its `after`."""
    if _loses_a_predicate(terms):
        context.guess("a predicate left out")
    if _has_no_buyer(terms, context):
        context.guess("the business may be the one that buys")
    joined = _without_articles(terms, context)
    try:
        joined = join_periods(particles.ones.apply(joined, context), context.today)
    except (ValueError, OverflowError) as error:
        raise MisfitError("no such date") from error
    joined = _without_articles(nouns.rule.apply(particles.rule.apply(joined, context), context), context)
    for stage in (measures, comparisons, states, counts, orders, groups):
        joined = stage.rule.apply(joined, context)
    clauses = _fold_links(joined, context)
    is_of_all_rows = not tagged(clauses, "TEST", "ABSENT", "RANK", "THRESHOLD") and all(
        measure.function == "count" for measure in meanings(clauses, Measure, "MEASURE")
    )
    if is_of_all_rows and any(term.meaning == "now" for term in tagged(terms, "NOISE")):
        context.guess("'atualmente' may leave out those who are gone")
    if any(term.meaning == "also" for term in tagged(terms, "NOISE")):
        clauses[0] = clauses[0]._replace(after=clauses[0].after | {"ALSO"})
    return clauses


def _loses_a_predicate(terms: list[Term]) -> bool:
    """Words that are mere filler elsewhere are the point of "orders on hold" and "items on display"."""
    said = [term for term in terms if term.tag not in ("THE", "ONE", "STOP", "COMMA")]
    rest = list(dropwhile(lambda term: term.tag in ("NOISE", "VERB"), reversed(said)))
    is_object = len(rest) < len(said) and any(term.tag in ("OF", "IN", "TO") for term in rest[:1])
    # An order to show something opens its sentence: elsewhere "return" or "busca" says something.
    is_late = any(
        b.tag == "NOISE" and b.meaning == "request" and a.tag not in ("STOP", "COMMA", "AND", "FOLLOW")
        for a, b in pairwise(term for term in terms if term.tag != "NOISE" or term.meaning)
        if a.tag != "NOISE"
    )
    return is_object or is_late


def _has_no_buyer(terms: list[Term], context: Context) -> bool:
    """What clients bought is in the table of sales, and what we bought is not."""
    schema = context.schema
    verbs = [t for t in tagged(terms, "TABLE", "MEASURE") if t.verb in context.lexicon.words["buying_verbs"]]
    deeds = entities_of(term for term in verbs if not term.passive)
    has_buyer = tagged(terms, "WHO") or any(schema.is_a("people", entity) for entity in entities_of(terms))
    return not has_buyer and any(
        schema.concepts(deed).isdisjoint(CONCEPTS.names["outgoings"]) for deed in deeds
    )


def _without_articles(terms: Iterable[Term], context: Context) -> list[Term]:
    kept: list[Term] = []
    definite, cost = False, 0
    for term in terms:
        if term.tag == "ALL" and kept:
            before = [other.tag for other in kept[-2:] if other.tag != "BE"]
            if kept[-1].verb or before[-1:] in (["WITH"], ["NOT"], ["COMPARE"], ["TABLE"]):
                raise DoubtError("'with all' is more than 'with some'")
        if term.tag in ("THE", "ALL", "NOISE", "TABLEWORD"):
            definite |= term.tag == "THE" or (term.tag == "ALL" and not context.lexicon.head_first)
            cost += term.cost
            continue
        is_contraction = term.definite and term.tag in ("OF", "IN", "BY", "TO", "COUNT", "EACH")
        kept.append(term._replace(definite=term.definite or definite, cost=term.cost + cost))
        definite, cost = is_contraction, 0
    return [*kept[:-1], kept[-1]._replace(cost=kept[-1].cost + cost)] if kept else []


def _fold_links(terms: list[Term], context: Context) -> list[Term]:
    clauses: list[Term] = []
    links: list[Term] = []
    for term in terms:
        if term.tag in _LINKS:
            is_aside = not clauses or any(link.tag in ("COMMA", "STOP") for link in links)
            is_predicate = term.tag in ("WITH", "VERB") and any(link.tag == "ONLY" for link in links)
            is_of_figure = not links and bool(tagged(clauses, "MEASURE")) and not tagged(clauses, "TABLE")
            if is_predicate or (term.tag == "ONLY" and not is_aside and not is_of_figure):
                context.guess("'only' may rule out all others")
            is_in_a_nouns_place = not links and (not clauses or clauses[-1].tag == "COUNT")
            if term.tag == "VERB" and term.passive and is_in_a_nouns_place:
                raise MisfitError("a participle in a noun's place is a noun")
            if term.tag in ("STOP", "COMMA", "AND") and clauses:
                # In "how many does each have? Give the name", "have" leads to nothing that follows.
                links = [link._replace(tag="IDLE") if link.tag in _DANGLING else link for link in links]
            links.append(term)
        elif term.tag in _CLAUSES:
            # The list of values kept its own "and", which is not the one before it.
            own = {"BOTH" if tag == "AND" else tag for tag in term.after}
            if not clauses and any(link.tag == "OR" for link in links):
                raise MisfitError("or what?")
            after = frozenset(own | {link.tag for link in links} - {"IDLE"})
            if "BY" in after and term.tag not in ("TEST", "GROUP", "THRESHOLD", "RANK"):
                raise MisfitError("by what?")
            clauses.append(term._replace(after=after, cost=term.cost + sum(link.cost for link in links)))
            links = []
        else:
            raise MisfitError(f"{term.tag} is in no clause")
    # Only English may end in a preposition.
    unfinished = {"BY", "AND", "OR", "ONLY", "WHO"}
    unfinished |= {"TO", "OF", "IN"} if context.lexicon.head_first else set()
    if not clauses or any(link.tag in unfinished for link in links):
        raise MisfitError("the question breaks off")
    said = [link for link in links if link.verb not in context.lexicon.words["empty_verbs"]]
    if tagged(said, "IN", "TO", "VERB") and len(clauses) == 1:
        context.guess("a predicate left out")
    return [*clauses[:-1], clauses[-1]._replace(cost=clauses[-1].cost + sum(link.cost for link in links))]
