"""Dates and stretches of time."""

from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from prosa.language import numbers
from prosa.language.calendar import MONTHS_IN, Period, period_of, shifted
from prosa.language.lexicon import Lexicon
from prosa.language.patterns import Match, Rules
from prosa.language.terms import Quantity, Term, tagged
from prosa.language.tokens import keyword_terms

rule = Rules[date]()

UNIT_CONCEPTS = {"day": "dia", "week": "semana", "month": "mes", "year": "ano"}


def join_periods(terms: list[Term], today: date) -> list[Term]:
    """Raises `ValueError` or `OverflowError` for a date that does not exist."""
    return rule.apply(numbers.rule.apply(terms, None), today)


def periods_in(text: str, lexicon: Lexicon, today: date) -> list[Period]:
    """Those that a text names, whatever else it says."""
    try:
        return list(map(_period, tagged(join_periods(keyword_terms(text, lexicon), today), "PERIOD", "YEAR")))
    except (ValueError, OverflowError):
        return []


def _whole(term: Term) -> int:
    number = term.meaning if isinstance(term.meaning, Decimal) else term.means(Quantity).number
    if number != int(number) or number < 1:
        raise ValueError("not a count")
    return int(number)


def _period(term: Term) -> Period:
    return period_of(date(_whole(term), 1, 1), "year") if term.tag == "YEAR" else term.means(Period)


def _latest(month: int, day: int, today: date) -> date:
    return date(today.year - ((month, day) > (today.month, today.day)), month, day)


@rule(
    "(NUMBER|ORDINAL) OF? MONTH (OF|COMMA)? YEAR",
    "MONTH (NUMBER|ORDINAL) COMMA? YEAR",
    "MONTH (OF|COMMA)? YEAR",
    "(NUMBER|ORDINAL) OF MONTH",
    "MONTH",
)
def month_or_day(match: Match, today: date) -> Term:
    days, years, month = match.all("NUMBER", "ORDINAL"), match.all("YEAR"), _whole(match.term("MONTH"))
    day = _whole(days[0]) if days else 1
    start = date(_whole(years[0]), month, day) if years else _latest(month, day, today)
    period = period_of(start, "day" if days else "month")
    return match.become("PERIOD", replace(period, year_is_guessed=not years))


@rule("DAY")
def relative_day(match: Match, today: date) -> Term:
    return match.become("PERIOD", period_of(today, "day", int(match[0].means(str))))


@rule("THIS UNIT", "UNIT SHIFT", "NEXT UNIT", "EDGE UNIT (?!OF (YEAR|PERIOD))")
def relative_unit(match: Match, today: date) -> Term | None:
    unit, other = match.term("UNIT"), match.term("THIS", "SHIFT", "NEXT", "EDGE")
    if unit.plural or unit.meaning == "weekday" or other.meaning == "asc":
        return None
    shift = int(other.means(str)) if other.tag == "SHIFT" else {"THIS": 0, "NEXT": 1, "EDGE": -1}[other.tag]
    return match.become("PERIOD", period_of(today, unit.means(str), shift))


@rule("(EDGE|PAST|NEXT) NUMBER UNIT", "NUMBER (EDGE|NEXT) UNIT", "PAST UNIT")
def rolling(match: Match, today: date) -> Term | None:
    unit, side = match.value(str, "UNIT"), match.term("EDGE", "PAST", "NEXT")
    if unit == "weekday" or side.meaning == "asc":
        return None
    count = _whole(match.term("NUMBER")) if match.all("NUMBER") else 1
    first, last = sorted([today, shifted(today, unit, count if side.tag == "NEXT" else -count)])
    return match.become("PERIOD", Period(first, last + timedelta(days=1)))


@rule("(ORDINAL|EDGE) UNIT (OF|IN)? (YEAR|PERIOD)")
def part_of_year(match: Match, today: date) -> Term | None:
    year, months = _period(match[-1]), MONTHS_IN.get(match.value(str, "UNIT"))
    if not months or not year.start or year != period_of(year.start, "year") or match[0].meaning == "asc":
        return None
    index = _whole(match[0]) if match[0].tag == "ORDINAL" else 12 // months
    return match.become(
        "PERIOD", period_of(date(year.start.year, (index - 1) * months + 1, 1), match[1].means(str))
    )


@rule("ORDINAL UNIT (?!OF (YEAR|PERIOD))")
def part_of_some_year(match: Match, today: date) -> Term | None:
    """The latest that has begun, as with a month."""
    unit, index = match[1].means(str), _whole(match[0])
    if unit not in ("quarter", "half") or index * MONTHS_IN[unit] > 12:
        return None
    period = period_of(_latest((index - 1) * MONTHS_IN[unit] + 1, 1, today), unit)
    return match.become("PERIOD", replace(period, year_is_guessed=True))


@rule("QUARTER OF? YEAR")
def numbered_quarter(match: Match, today: date) -> Term:
    return match.become("PERIOD", period_of(date(_whole(match[-1]), 1, 1), "quarter", _whole(match[0]) - 1))


@rule("(?<=OF|IN|SINCE|UNTIL|BETWEEN) UNIT OF? (YEAR|PERIOD)")
def named_unit(match: Match, today: date) -> Term | None:
    """As in "no mês de março"."""
    period, unit = _period(match[-1]), match[0].means(str)
    fits = unit != "weekday" and period.start and period.end == period_of(period.start, unit).end
    return match[-1] if fits else None


@rule("PERIOD OF PERIOD")
def month_of_relative_year(match: Match, today: date) -> Term | None:
    """As in "março do ano passado"."""
    month, year = match[0].means(Period), match[-1].means(Period)
    if not (month.year_is_guessed and month.start and year.start) or year != period_of(year.start, "year"):
        return None
    return match.become("PERIOD", _moved(month, year.start.year - month.start.year))


@rule("BETWEEN (YEAR|PERIOD) AND (YEAR|PERIOD)", "OF? (YEAR|PERIOD) (TO|UNTIL) (YEAR|PERIOD)")
def span(match: Match, today: date) -> Term | None:
    first, last = map(_period, match.all("YEAR", "PERIOD"))
    if not (first.start and last.start and last.end):
        return None
    if first.year_is_guessed:
        is_earlier = (first.start.month, first.start.day) <= (last.start.month, last.start.day)
        first = _moved(first, last.start.year - first.start.year - (not is_earlier))
    assert first.start
    return match.become("PERIOD", replace(last, start=first.start)) if first.start < last.end else None


@rule("(SINCE|UNTIL) (YEAR|PERIOD)", "(YEAR|PERIOD) ORMORE")
def open_ended(match: Match, today: date) -> Term | None:
    period = _period(match.term("YEAR", "PERIOD"))
    sign = match.value(str, "SINCE", "UNTIL", "ORMORE") or "<="
    edge = period.end if sign in (">", "<=") else period.start
    start, end = (edge, None) if sign in (">", ">=") else (None, edge)
    return match.become("PERIOD", replace(period, start=start, end=end)) if start or end else None


@rule("(?<=COMPARE|WITH|OF|IN|AND|TO|UNTIL) NUMBER UNIT")
def duration(match: Match, today: date) -> Term | None:
    unit = UNIT_CONCEPTS.get(match[1].means(str))
    return match.become("NUMBER", match[0].means(Quantity)._replace(unit=unit)) if unit else None


@rule("(?<!COMPARE) YEAR")
def whole_year(match: Match, today: date) -> Term:
    return match.become("PERIOD", _period(match[0]))


@rule("PERIOD OR (IN|OF)? PERIOD")
def adjoining(match: Match, today: date) -> Term | None:
    """Not with "and": "em 2025 e 2026" may want a figure for each."""
    first, last = match[0].means(Period), match[-1].means(Period)
    joins = first.end and first.end == last.start
    return match.become("PERIOD", replace(last, start=first.start)) if joins else None


def _moved(period: Period, years: int) -> Period:
    assert period.start
    assert period.end
    start = period.start.replace(year=period.start.year + years)
    is_a_day = (period.end - period.start).days == 1
    return period_of(start, "day") if is_a_day else Period(start, shifted(period.end, "year", years))
