"""A question that leans on the one before it: "e em 2025?", "agora por cidade"."""

from prosa.direct.grammar.comparisons import during
from prosa.direct.refusals import DoubtError, MisfitError
from prosa.direct.terms import field_tested, named_tables
from prosa.language.calendar import Period, period_of
from prosa.language.terms import Tag, Term, tagged
from prosa.semantic.logic import Check, Measure
from prosa.semantic.schema import Schema

_CHANGES: tuple[Tag, ...] = (
    "TEST",
    "PERIOD",
    "BOUND",
    "GROUP",
    "LIMIT",
    "RANKING",
    "SORTED",
    "BYKEY",
    "WAY",
    "RANK",
)
_FIGURES: tuple[Tag, ...] = ("MEASURE", "TOTAL", "COUNT")


def is_follow_up(clauses: list[Term]) -> bool:
    """It has no subject of its own, or it opens with "e" and only names another figure."""
    others = [term for term in clauses if term.tag not in _CHANGES]
    if not others:
        return not clauses[0].follows("WHICH", "WHO", "LIST", "DETAILS") or clauses[0].follows(
            "AND", "FOLLOW"
        )
    is_figure = len(others) == 1 and others[0].tag in _FIGURES
    return is_figure and (others[0].tag == "COUNT" or clauses[0].follows("AND", "FOLLOW"))


def is_unclear_follow_up(clauses: list[Term], earlier: list[Term]) -> bool:
    """After "pedidos de 2025", does "e os clientes?" keep the year?"""
    narrowing: tuple[Tag, ...] = ("TEST", "PERIOD", "BOUND")
    return clauses[0].follows("AND") and bool(tagged(earlier, *narrowing)) and not tagged(clauses, *narrowing)


def merge(earlier: list[Term], clauses: list[Term], schema: Schema) -> list[Term]:
    """Each new clause takes the place of its like, or is added."""
    merged = list(earlier)
    for clause in clauses:
        clause = clause._replace(after=clause.after - {"AND", "FOLLOW", "WHICH", "ONLY"})
        if clause.tag in _FIGURES:
            merged = _with_figure(merged, clause)
        elif clause.tag == "RANK" and not tagged(merged, "RANK"):
            raise MisfitError("a question of its own")
        elif clause.tag == "RANK" and clause.plural != tagged(merged, "RANK")[0].plural:
            raise DoubtError("as many as before, or not?")
        elif like := [term for term in merged if _is_like(term, clause)]:
            merged = [
                _in_place_of(t, clause, schema) if t is like[0] else t
                for t in merged
                if t is like[0] or t not in like
            ]
        elif tagged(merged, "ABSENT") or (clause.tag == "GROUP" and tagged(merged, "RANK", "THRESHOLD")):
            raise DoubtError("it may narrow either side")
        else:
            merged.append(clause)
    return [term._replace(cost=0) if term in earlier else term for term in merged]


def _with_figure(earlier: list[Term], figure: Term) -> list[Term]:
    if tagged(earlier, "RANK", "THRESHOLD", "SORTED", "BYKEY", "LIMIT", "ABSENT"):
        raise DoubtError("it may be shown, or ranked by")
    if figure.tag == "COUNT":
        counts = [term for term in tagged(earlier, "MEASURE") if term.means(Measure).function == "count"]
        return earlier if counts else [*earlier, figure._replace(after=frozenset())]
    kept = [term for term in earlier if term.tag in _CHANGES]
    return [figure._replace(names=figure.names | named_tables(earlier)), *kept]


def _is_like(old: Term, new: Term) -> bool:
    def kind(term: Term) -> object:
        if term.tag == "TEST" and isinstance(term.meaning, Check):
            return "PERIOD" if term.meaning.operator == "during" else term.meaning.subject
        return {"BYKEY": "SORTED"}.get(term.tag, term.tag) if term.tag != "TEST" else term.meaning

    return kind(old) == kind(new)


def _in_place_of(old: Term, new: Term, schema: Schema) -> Term:
    if new.tag == "PERIOD" and new.means(Period).year_is_guessed:
        # After "março de 2025", "e em abril?" is of that year too.
        before = old.meaning if old.tag == "PERIOD" else old.means(Check).values[0]
        assert isinstance(before, Period)
        start = new.means(Period).start
        if not (before.start and start and Period(start, new.means(Period).end) == period_of(start, "month")):
            raise DoubtError("of which year?")
        new = new._replace(meaning=period_of(start.replace(year=before.start.year), "month"))
    if (old.tag, new.tag) == ("TEST", "PERIOD"):
        return old._replace(meaning=during(field_tested(old), new.means(Period), schema))
    return new._replace(names=old.names | new.names, after=new.after | (old.after & {"BY"}))
