"""Where a figure changed: found as the caller, within one deadline, and put in words."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from babel.dates import format_date

from prosa.core.messages import Language
from prosa.core.messages import comparisons as says
from prosa.core.results import QueryWarning, Result, ResultColumn
from prosa.language.calendar import Period, period_of
from prosa.language.identifiers import spoken
from prosa.language.inflection import in_number
from prosa.presentation.formats import LOCALES, format_figure, format_value, heading
from prosa.query.execution import Session
from prosa.semantic.change.dimensions import dimensions_of
from prosa.semantic.change.queries import Part, Queries
from prosa.semantic.change.search import find_causes
from prosa.semantic.comparisons import Change, period_in, without_period
from prosa.semantic.errors import IndefiniteError
from prosa.semantic.schema import Schema


class Cause(NamedTuple):
    dimension: str
    value: str | None
    before: Any
    after: Any


@dataclass(frozen=True, slots=True)
class Explanation:
    before: Any
    after: Any
    causes: list[Cause]
    result: Result
    text: str


def explain(change: Change, schema: Schema, session: Session, name: str, language: Language) -> Explanation:
    """`name` is the figure's. Raises `ToolError`, or `IndefiniteError` if the figure cannot be split."""
    query = change.query
    if not (dated := period_in(query)) or query.groups or dated[0].column.kind not in ("date", "timestamp"):
        raise IndefiniteError("only one figure over a date can be explained")
    spans = sorted(
        (period.start or date.min, period.end or date.max) for period in (change.before, change.after)
    )
    if spans[0][1] > spans[1][0]:
        raise IndefiniteError("the two periods overlap")
    queries = Queries(without_period(query), dated[0], change.before, change.after, schema)
    dimensions = dimensions_of(query.base, schema)
    parts = find_causes(queries, dimensions, change.before, change.after, lambda sql: session.read(sql).rows)
    labels = [_label(part, schema) for part in parts]
    periods = [period_name(period, language) for period in (change.before, change.after)]
    names = (says.PART, says.BEFORE, says.AFTER, says.EFFECT, says.MIX, says.RATE, says.TOTAL, says.OTHERS)
    words = [*(one.say(language) for one in names), *periods]
    result = session.run(queries.table(list(zip(parts, labels, strict=True)), words))
    for column in result.columns[1:]:
        column.format = query.measures[0].format or None
    first, *rows = result.rows
    is_waterfall = queries.adds_up and not queries.sums.weight
    old, new = (first[-1], rows[-1][-1]) if is_waterfall else first[1:3]
    causes = [
        Cause(part.dimension.name, part.label, *row[1:3]) for part, row in zip(parts, rows, strict=False)
    ]
    reason = says.SPREAD if dimensions else says.NO_DIMENSIONS
    reason = reason if _number(old) and _number(new) else says.NO_ROWS
    result.warnings = [] if causes else [QueryWarning(kind="no_cause", message=reason.say(language))]

    def figure(value: Any) -> str:
        return format_figure(value, result.columns[1], language) or "—"

    rise = _number(new) - _number(old)
    course = (says.ROSE if rise > 0 else says.FELL if rise else says.STAYED).say(
        language,
        name=heading(ResultColumn(name=name, type="")),
        old=figure(old),
        new=figure(new),
        before=periods[0],
        after=periods[1],
    )
    lines = [
        says.CAUSE.say(language, label=row[0], old=figure(row[1]), new=figure(row[2]))
        + says.BY_MIX.say(language)
        * (bool(queries.sums.weight) and abs(_number(row[3])) > abs(_number(row[-1])))
        for row in rows[: len(causes)]
    ]
    found = (
        [says.CAUSES.say(language), *lines, "", says.ONLY_WHERE.say(language)]
        if causes
        else [reason.say(language)]
    )
    return Explanation(old, new, causes, result, f"{course}. " + "\n".join(found))


def period_name(period: Period, language: Language) -> str:
    assert period.start
    assert period.end
    if period.end == period_of(period.start, "year").end and period.start == date(period.start.year, 1, 1):
        return str(period.start.year)
    if (period.start, period.end) == (period.start.replace(day=1), period_of(period.start, "month").end):
        return format_date(period.start, LOCALES[language].datetime_skeletons["yMMMM"], LOCALES[language])
    first, last = (
        format_value(str(day), "date", language) for day in (period.start, period.end - timedelta(1))
    )
    return first if first == last else says.STRETCH.say(language, first=first, last=last)


def _label(part: Part, schema: Schema) -> str:
    [field, *_] = part.dimension.keys
    table = [in_number(word, plural=False) for word in schema.naming.table_words[field.entity.table]]
    if part.dimension.route:
        step = part.dimension.route[-1]
        siblings = [other for other in schema.routes.parents(step.source) if other.target == step.target]
        table = list(schema.role_words(step.key)) if len(siblings) > 1 else table
    own = spoken(tuple(table) if part.dimension.is_entity else schema.words(field)).capitalize()
    owner = f" ({spoken(tuple(table))})" if part.dimension.route and not part.dimension.is_entity else ""
    return f"{own}{owner}: {part.label or '—'}"


def _number(value: Any) -> Decimal:
    return Decimal(str(value or 0))
