"""Logical queries set beside one another: ratios, changes, the first of each group, and empty periods."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from prosa.language.calendar import Period, period_of, shifted
from prosa.postgres.quoting import quote_name
from prosa.semantic.compiler import compile_query
from prosa.semantic.errors import IndefiniteError
from prosa.semantic.logic import Check, Entity, Field, LogicalQuery, Measure
from prosa.semantic.routes import fans_out
from prosa.semantic.schema import Schema

_STEPS = {"day": "1 day", "week": "1 week", "month": "1 month", "quarter": "3 months", "year": "1"}


@dataclass(frozen=True, slots=True)
class Ratio:
    """Gives the part's fields, both figures and their percentage. A share has a whole with no groups."""

    part: LogicalQuery
    whole: LogicalQuery


@dataclass(frozen=True, slots=True)
class Change:
    """Gives the fields, the figure in each period, the difference and its percentage."""

    query: LogicalQuery
    before: Period
    after: Period


@dataclass(frozen=True, slots=True)
class Trend:
    """Gives each period, its figure, that of an earlier one, the difference and its percentage."""

    query: LogicalQuery
    yearly: bool
    """Against the same period a year before, or else against the one just before."""
    today: date


@dataclass(frozen=True, slots=True)
class TopOfEach:
    """Gives the fields of `groups`, then the ranking's own outputs."""

    ranking: LogicalQuery
    groups: LogicalQuery


Comparison = Ratio | Change | Trend | TopOfEach


def compile_comparison(comparison: Comparison, schema: Schema, names: Sequence[str]) -> str:
    """`names` are for its outputs. Raises `IndefiniteError`."""
    quoted = list(map(quote_name, names))
    match comparison:
        case Ratio():
            return _ratio(comparison, schema, quoted)
        case Change():
            return _change(comparison, schema, quoted)
        case Trend():
            return _trend(comparison, schema, quoted)
        case TopOfEach():
            return _top_of_each(comparison, schema, quoted)


def period_in(query: LogicalQuery) -> tuple[Field, Period] | None:
    """Its one condition on a stretch of time that has both ends."""
    dated = [c for c in query.conditions if isinstance(c, Check) and c.operator == "during" and not c.negated]
    match dated:
        case [Check(Field() as field, _, (Period(date(), date()) as period,))]:
            return field, period
    return None


def without_period(query: LogicalQuery) -> LogicalQuery:
    kept = (c for c in query.conditions if not (isinstance(c, Check) and c.operator == "during"))
    return replace(query, conditions=tuple(kept))


def is_one_figure(query: LogicalQuery) -> bool:
    """For each group, or in all."""
    return len(query.measures) == 1 and not (query.limit or query.thresholds or query.summary or query.ranked)


def is_series(query: LogicalQuery) -> bool:
    """Figures for each period, and nothing more."""
    is_plain = not (query.limit or query.thresholds or query.summary or query.order)
    is_by_time = len(query.fields) == 1 and query.groups == query.fields and query.fields[0].part in _STEPS
    return is_plain and is_by_time and bool(query.measures)


def series_sql(query: LogicalQuery, schema: Schema, names: Sequence[str]) -> str:
    """With every period from the first to the last: an empty one has zero, or no value for an average."""
    period, *figures = map(quote_name, names)
    unit = query.fields[0].part or ""
    if unit == "year":
        every = f"generate_series(min({period}), max({period}))"
    else:
        every = f"generate_series(min({period})::timestamp, max({period}), interval '{_STEPS[unit]}')::date"
    filled = [
        f"{_or_zero(name, measure)} AS {name}" for name, measure in zip(figures, query.measures, strict=True)
    ]
    # With no date, a row still counts, in a line of its own.
    return (
        f"WITH found AS (\n{compile_query(query, schema, names)}\n)\n"
        f"SELECT {period}, {', '.join(filled)}\n"
        f"FROM (SELECT {every} AS {period} FROM found) AS periods\n"
        f"FULL JOIN found USING ({period})\nORDER BY 1"
    )


def _ratio(ratio: Ratio, schema: Schema, names: list[str]) -> str:
    *labels, part, whole, percentage = names
    _require_figures(ratio.part, ratio.whole)
    if ratio.whole.groups:
        raise IndefiniteError("a ratio of two breakdowns")
    sql, keys = _keyed(ratio.part, schema)
    outputs = [
        *map("{} AS {}".format, keys, labels),
        f"{_or_zero('part.figure', ratio.part.measures[0])} AS {part}",
    ]
    return (
        f"SELECT {', '.join(outputs)}, whole.figure AS {whole},\n"
        f"  100.0 * {_or_zero('part.figure', ratio.part.measures[0])}"
        f" / nullif(whole.figure, 0) AS {percentage}\n"
        f"FROM (\n{sql}\n) AS part\nCROSS JOIN (\n{_keyed(ratio.whole, schema)[0]}\n) AS whole"
        + f"\nORDER BY {percentage} DESC NULLS LAST"
        * bool(labels)
    )


def _change(change: Change, schema: Schema, names: list[str]) -> str:
    *labels, before, after, difference, percentage = names
    query = change.query
    _require_figures(query)
    if not (dated := period_in(query)) or any(field.part not in (None, "weekday") for field in query.fields):
        raise IndefiniteError("no one period to compare")
    sides = []
    for side, period in enumerate((change.before, change.after)):
        conditions = (*without_period(query).conditions, Check(dated[0], "during", (period,)))
        sql, keys = _keyed(replace(query, conditions=conditions), schema)
        sides.append(f"SELECT {side} AS side, * FROM (\n{sql}\n) AS figures")
    old, new = (_or_zero(f"max(figure) FILTER (WHERE side = {side})", query.measures[0]) for side in (0, 1))
    outputs = [*map("{} AS {}".format, keys, labels), f"{old} AS {before}", f"{new} AS {after}"]
    both = "\nUNION ALL\n".join(sides)
    grouped = f"\nGROUP BY {', '.join(keys)}" if keys else ""
    return (
        f"SELECT *, {_difference(before, after, difference, percentage)}\n"
        f"FROM (\nSELECT {', '.join(outputs)}\nFROM (\n{both}\n) AS sides{grouped}\n) AS compared"
        + f"\nORDER BY {difference} DESC NULLS LAST"
        * bool(keys)
    )


def _trend(trend: Trend, schema: Schema, names: list[str]) -> str:
    period, now, earlier, difference, percentage = names
    query = trend.query
    if not is_series(query) or len(query.measures) > 1:
        raise IndefiniteError("no one series to compare")
    unit = query.fields[0].part or ""
    back = "year" if trend.yearly else unit
    shown = ""
    if dated := period_in(query):
        # The first period asked for needs the one before it.
        field, asked = dated
        assert asked.start
        if field != replace(query.fields[0], part=None) or period_of(asked.start, unit).start != asked.start:
            raise IndefiniteError("a period that does not hold whole steps")
        wider = Check(field, "during", (Period(shifted(asked.start, back, -1), asked.end),))
        query = replace(query, conditions=(*without_period(query).conditions, wider))
        shown = f"\nWHERE own.period >= {_period_literal(asked.start, unit)}"
    elif without_period(query) != query:
        raise IndefiniteError("a period with no start or no end")
    step = "1" if unit == "year" else f"interval '{'1 year' if trend.yearly else _STEPS[unit]}'"
    # An unfinished period has nothing whole to be compared with.
    finished = f"own.period < {_period_literal(period_of(trend.today, unit).start or trend.today, unit)}"
    return (
        f"WITH series AS (\n{series_sql(query, schema, ['period', 'figure'])}\n)\n"
        f"SELECT *, {_difference(earlier, now, difference, percentage)}\n"
        f"FROM (\nSELECT own.period AS {period}, own.figure AS {now}, earlier.figure AS {earlier}\n"
        f"FROM series AS own\n"
        f"LEFT JOIN series AS earlier ON earlier.period = own.period - {step} AND {finished}"
        f"{shown}\n) AS compared\nORDER BY 1"
    )


def _top_of_each(top: TopOfEach, schema: Schema, names: list[str]) -> str:
    ranking, groups = top.ranking, top.groups
    if (
        not (ranking.ranked and ranking.limit and len(groups.groups) == 1)
        or ranking.summary
        or ranking.distinct
    ):
        raise IndefiniteError("no ranking to take in each group")
    [group], sort = groups.groups, ranking.order[0]
    entity = group if isinstance(group, Entity) else group.entity
    if (
        fans_out(schema.routes.find(ranking.base, entity, ranking.named | groups.named))
        or group in ranking.groups
    ):
        raise IndefiniteError("a row would be in several groups")
    identity = schema.identity(group) if isinstance(group, Entity) else [group]
    fields = tuple(dict.fromkeys([*groups.fields, *ranking.fields, *identity]))
    fields += (sort.key,) if isinstance(sort.key, Field) and sort.key not in fields else ()
    every = replace(
        ranking,
        fields=fields,
        groups=(group, *ranking.groups) if ranking.measures else (),
        limit=None,
        keeps_empty_groups=False,
        named=ranking.named | groups.named,
    )
    outputs: list[Field | Measure] = [*fields, *ranking.measures]
    inner: dict[object, str] = {key: f"c{place}" for place, key in enumerate(outputs)}
    shown = [inner[key] for key in (*groups.fields, *ranking.fields, *ranking.measures)]
    within = ", ".join(inner[field] for field in identity)
    order = f"{inner[sort.key]}{' DESC' * sort.descending} NULLS LAST"
    return (
        f"SELECT {', '.join(map('{} AS {}'.format, shown, names))}\n"
        f"FROM (\nSELECT *, rank() OVER (PARTITION BY {within} ORDER BY {order}) AS place\n"
        f"FROM (\n{compile_query(every, schema, list(inner.values()))}\n) AS figures\n"
        f") AS ranked\nWHERE place <= {ranking.limit} AND {inner[sort.key]} IS NOT NULL\n"
        f"ORDER BY 1, {within}, place"
    )


def _keyed(query: LogicalQuery, schema: Schema) -> tuple[str, list[str]]:
    """Its SQL with a `figure`, and the names of its keys: the fields, then what keeps namesakes apart."""
    identities = (field for key in query.groups if isinstance(key, Entity) for field in schema.identity(key))
    fields = tuple(dict.fromkeys([*query.fields, *identities]))
    keys = [f"key_{place}" for place in range(1, len(fields) + 1)]
    return compile_query(replace(query, fields=fields), schema, [*keys, "figure"]), keys


def _require_figures(*queries: LogicalQuery) -> None:
    if not all(map(is_one_figure, queries)):
        raise IndefiniteError("only one whole figure can be compared")


def _difference(old: str, new: str, difference: str, percentage: str) -> str:
    return f"{new} - {old} AS {difference}, 100.0 * ({new} - {old}) / nullif(abs({old}), 0) AS {percentage}"


def _or_zero(sql: str, measure: Measure) -> str:
    return f"coalesce({sql}, 0)" if measure.starts_at_zero else sql


def _period_literal(day: date, unit: str) -> str:
    return str(day.year) if unit == "year" else f"DATE '{day}'"
