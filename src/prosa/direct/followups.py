"""A question that leans on the one before it: "e em 2025?", "agora por cidade"."""

from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from prosa.direct.grammar.comparisons import during, threshold
from prosa.direct.refusals import DoubtError, MisfitError
from prosa.direct.terms import Bound, Context, field_tested, meanings, named_tables, unique
from prosa.language.calendar import Period, shifted
from prosa.language.terms import Tag, Term, tagged
from prosa.semantic.logic import Check, Measure

_NARROWING: tuple[Tag, ...] = ("TEST", "PERIOD", "BOUND", "THRESHOLD")
_CHANGES: tuple[Tag, ...] = (*_NARROWING, "GROUP", "LIMIT", "RANKING", "SORTED", "BYKEY", "WAY", "RANK")
_FIGURES: tuple[Tag, ...] = ("MEASURE", "TOTAL", "COUNT")


class Earlier(NamedTuple):
    clauses: list[Term]
    bound: list[Term]
    """The same, with all that they left unsaid."""
    is_sure: bool = True
    """False once a question on another subject has gone unanswered."""


def in_context(clauses: list[Term], earlier: Earlier | None, context: Context) -> list[Term]:
    """A follow-up's clauses each take the place of their like, narrow it, or are added."""
    if not earlier:
        if clauses[0].follows("AND", "FOLLOW", "ONLY") and _is_follow_up(clauses):
            context.guess("it goes on from a question that is not known")
        return clauses
    if not _is_follow_up(clauses):
        # After "pedidos de 2025", does "e os clientes?" keep the year?
        untouched = set(map(_kind, tagged(earlier.clauses, *_NARROWING))) - set(map(_kind, clauses))
        if clauses[0].follows("AND") and untouched:
            context.guess("the earlier conditions may still hold")
        return clauses
    if not earlier.is_sure:
        context.guess("it may follow the question that was not answered")
    merged = [term._replace(cost=0) for term in earlier.clauses]
    for clause in clauses:
        clause = clause._replace(after=clause.after - {"AND", "FOLLOW", "WHICH", "WHO", "ONLY"})
        if clause.tag == "BOUND" and (figure := _figure_of_each(earlier.bound)):
            clause = clause._replace(tag="THRESHOLD", meaning=threshold(figure, clause.means(Bound)))
            merged = merged if len(clauses) > 1 else [term._replace(cost=0) for term in earlier.bound]
        if clause.tag == "TABLE":
            merged[0] = merged[0]._replace(names=merged[0].names | clause.names)
        elif clauses[0].follows("ALSO") and clause.tag in ("GROUP", "MEASURE"):
            merged.append(clause._replace(after=clause.after | {"AND"}))
        elif clause.tag in _FIGURES:
            merged = _with_figure(merged, clause)
        else:
            merged = _with_change(merged, clause, context)
    return merged


def _is_follow_up(clauses: list[Term]) -> bool:
    """It has no subject of its own, only says whose rows to keep, or only names another figure."""
    first, others = clauses[0], [term for term in clauses if term.tag not in _CHANGES]
    goes_on = first.follows("AND", "FOLLOW", "ONLY")
    if not others:
        return goes_on or not first.follows("WHICH", "WHO", "LIST", "DETAILS")
    if [term.tag for term in others] == ["TABLE"]:
        narrows = first.follows("ONLY") or (goes_on and first.follows("OF", "IN", "TO"))
        return narrows and bool(tagged(clauses, "TEST", "LIMIT"))
    return len(others) == 1 and others[0].tag in _FIGURES and (others[0].tag == "COUNT" or goes_on)


def _figure_of_each(bound: list[Term]) -> Measure | None:
    """The figure that each line of the earlier answer shows."""
    keys = [
        getattr(t.meaning, "subject", getattr(t.meaning, "key", None))
        for t in tagged(bound, "THRESHOLD", "RANK")
    ]
    shown = meanings(bound, Measure, "MEASURE") if tagged(bound, "GROUP") else []
    return next((key for key in (*keys, *shown) if isinstance(key, Measure)), None)


def _with_figure(earlier: list[Term], figure: Term) -> list[Term]:
    if tagged(earlier, "RANK", "THRESHOLD", "SORTED", "BYKEY", "LIMIT", "ABSENT"):
        raise DoubtError("it may be shown, or ranked by")
    if figure.tag == "COUNT":
        counts = [term for term in tagged(earlier, "MEASURE") if term.means(Measure).function == "count"]
        return earlier if counts else [*earlier, figure._replace(after=frozenset())]
    kept = [term for term in earlier if term.tag in _CHANGES]
    return [figure._replace(names=figure.names | named_tables(earlier)), *kept]


def _with_change(earlier: list[Term], new: Term, context: Context) -> list[Term]:
    ranks, groups = tagged(earlier, "RANK"), tagged(earlier, "GROUP")
    if new.tag == "LIMIT" and groups and not tagged(earlier, "RANKING", "SORTED", "WAY", "BYKEY"):
        if any(isinstance(group.meaning, str) for group in groups):
            context.guess("the first in time, or the largest")
        earlier = [*earlier, Term("RANKING")]
    if new.tag == "RANK" and not ranks:
        raise MisfitError("a question of its own")
    if new.tag == "RANK" and new.plural != ranks[0].plural:
        context.guess("as many as before, or not")
    compared = [t for t in tagged(earlier, "TEST") if getattr(t.meaning, "operator", "")[:1] in ("<", ">")]
    if (
        new.tag == "BOUND"
        and compared
        and not (bound := new.means(Bound)).unit
        and bound.values
        and not bound.scale
    ):
        new = new._replace(
            tag="TEST", meaning=Check(field_tested(compared[-1]), bound.operator, bound.values)
        )
    like = [term for term in earlier if _kind(term) == _kind(new) and not _make_a_range(term, new)]
    if like:
        kept = [term for term in earlier if term is like[0] or term not in like]
        return [_in_place_of(term, new, context) if term is like[0] else term for term in kept]
    if tagged(earlier, "ABSENT") or (new.tag == "GROUP" and tagged(earlier, "RANK", "THRESHOLD")):
        raise DoubtError("it may narrow either side")
    return [*earlier, new]


def _kind(term: Term) -> object:
    if isinstance(term.meaning, Check):
        return "PERIOD" if term.meaning.operator == "during" else term.meaning.subject
    return {"BYKEY": "SORTED"}.get(term.tag, term.tag) if term.tag != "TEST" else term.meaning


def _make_a_range(old: Term, new: Term) -> bool:
    """As "acima de 100" and "abaixo de 500" do."""
    ends = {
        t.meaning.operator[0]: t.meaning.values for t in (old, new) if isinstance(t.meaning, Bound | Check)
    }
    low, high = (ends.get(sign, ())[:1] for sign in "><")
    return all(end and isinstance(end[0], Decimal) for end in (low, high)) and low < high


def _in_place_of(old: Term, new: Term, context: Context) -> Term:
    before, now = old.meaning, new.meaning
    if new.follows("ALSO"):
        context.guess("'também' may keep what it would replace")
        if isinstance(before, Check) and isinstance(now, Check) and before.operator == now.operator == "in":
            return old._replace(meaning=replace(before, values=unique(before.values + now.values)))
    if _kind(new) == "PERIOD":
        period = _narrowed(_period(old), _period(new), context)
        dated = next((term for term in (new, old) if term.tag == "TEST"), None)
        meaning = during(field_tested(dated), period, context.schema) if dated else period
        return (dated or new)._replace(meaning=meaning, names=old.names | new.names)
    if (
        isinstance(before, Check)
        and isinstance(now, Check)
        and before.operator == now.operator == "in"
        and now.negated
    ):
        # "Sem Casa" leaves out one more.
        rest = tuple(value for value in before.values if value not in now.values)
        values = unique(before.values + now.values) if before.negated else rest
        new = old._replace(meaning=replace(before, values=values)) if values else new
    elif "between" in (getattr(before, "operator", ""), getattr(now, "operator", "")):
        context.guess("the earlier bound may still hold")
    return new._replace(names=old.names | new.names, after=new.after | (old.after & {"BY"}))


def _period(term: Term) -> Period:
    period = term.meaning.values[0] if isinstance(term.meaning, Check) else term.meaning
    assert isinstance(period, Period)
    return period


def _narrowed(old: Period, new: Period, context: Context) -> Period:
    """After "desde março de 2025", "em abril" is of that year too, and "até junho" keeps the start."""
    if new.year_is_guessed:
        if old.start and old.end and old.start.year != _last_day(old.end).year:
            context.guess("of which year")
        year = (old.start or _last_day(old.end)).year
        years = year - (new.start or _last_day(new.end)).year
        start, end = (day and shifted(day, "year", years) for day in (new.start, new.end))
        if end and not start and old.start and end <= old.start:
            end = shifted(end, "year", 1)
        new = Period(start, end)
    start, end = new.start or old.start, new.end or old.end
    return Period(start, end) if not (start and end) or start < end else new


def _last_day(end: date | None) -> date:
    assert end
    return shifted(end, "day", -1)
