"""Logical queries set beside one another: ratios, changes, the first of each group, and empty periods."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from prosa.language.calendar import Period, is_whole_years, period_of, shifted
from prosa.postgres.quoting import quote_name
from prosa.semantic.compiler import compile_query
from prosa.semantic.errors import IndefiniteError
from prosa.semantic.logic import Check, Entity, Field, LogicalQuery, Measure
from prosa.semantic.routes import fans_out
from prosa.semantic.schema import Schema

_STEPS = {"day": "1 day", "week": "1 week", "month": "1 month", "quarter": "3 months", "year": "1"}


@dataclass(frozen=True, slots=True)
class Ratio:
    """Gives the part's fields, both figures and their percentage. The whole has its groups, or none."""

    part: LogicalQuery
    whole: LogicalQuery


@dataclass(frozen=True, slots=True)
class Movers:
    """Only the groups that rose, or only those that fell, the largest move first."""

    rose: bool
    limit: int | None
    by_percentage: bool


@dataclass(frozen=True, slots=True)
class Change:
    """Gives the fields, the figure in each period, the difference and its percentage."""

    query: LogicalQuery
    before: Period
    after: Period
    movers: Movers | None = None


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


def with_period(query: LogicalQuery, period: Period) -> LogicalQuery:
    """In place of its own."""
    if not (dated := period_in(query)):
        raise IndefiniteError("no one period to compare")
    if dated[0].column.kind not in ("date", "timestamp") and not is_whole_years(period):
        raise IndefiniteError("a column of years cannot tell a part of one")
    old = Check(dated[0], "during", (dated[1],))
    conditions = (replace(old, values=(period,)) if one == old else one for one in query.conditions)
    return replace(query, conditions=tuple(conditions))


def stated_format(shown_as: str) -> str:
    """Goes after an output's name, where its SQL would not show its format."""
    return f" /* format: {shown_as} */" * bool(shown_as)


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
    if ratio.whole.groups and ratio.whole.groups != ratio.part.groups:
        raise IndefiniteError("a ratio of two breakdowns")
    if ratio.whole.groups:
        both = _side_by_side(ratio.part, ratio.whole, schema, names[:-1])
    else:
        sql, keys = _keyed(ratio.part, schema)
        own = _or_zero("part.figure", ratio.part.measures[0])
        outputs = map("{} AS {}".format, [*keys[: len(labels)], own, "whole.figure"], names)
        both = (
            f"SELECT {', '.join(outputs)}\nFROM (\n{sql}\n) AS part\n"
            f"CROSS JOIN (\n{_keyed(ratio.whole, schema)[0]}\n) AS whole"
        )
    is_by_time = any(field.part for field in ratio.part.fields)
    order = "1" if is_by_time else f"{percentage} DESC NULLS LAST"
    return (
        f"SELECT *, 100.0 * {part} / nullif({whole}, 0) AS {percentage}\nFROM (\n{both}\n) AS compared"
        + f"\nORDER BY {order}" * bool(labels)
    )


def _change(change: Change, schema: Schema, names: list[str]) -> str:
    *labels, before, after, difference, percentage = names
    query, movers = change.query, change.movers
    _require_figures(query)
    if any(field.part not in (None, "weekday") for field in query.fields):
        raise IndefiniteError("groups that are not in both periods")
    stated = difference + stated_format(query.measures[0].format)
    old, new = (with_period(query, period) for period in (change.before, change.after))
    lines = [
        f"SELECT *, {_difference(before, after, stated, percentage)}",
        f"FROM (\n{_side_by_side(old, new, schema, names[:-2])}\n) AS compared",
    ]
    if movers:
        lines.append(f"WHERE {after} {'>' if movers.rose else '<'} {before}")
        key = percentage if movers.by_percentage else difference
        lines.append(f"ORDER BY {key}{' DESC' * movers.rose} NULLS LAST")
        lines += [f"FETCH FIRST {movers.limit} ROWS WITH TIES"] * bool(movers.limit)
    elif labels:
        lines.append(f"ORDER BY {difference} DESC NULLS LAST")
    return "\n".join(lines)


def _side_by_side(one: LogicalQuery, other: LogicalQuery, schema: Schema, names: list[str]) -> str:
    """The fields that they share, then each one's figure, for the groups of either."""
    sides, figures = [], []
    for side, query in enumerate((one, other)):
        sql, keys = _keyed(query, schema)
        sides.append(f"SELECT {side} AS side, * FROM (\n{sql}\n) AS figures")
        figures.append(_or_zero(f"max(figure) FILTER (WHERE side = {side})", query.measures[0]))
    *labels, first, second = names
    stated = (name + stated_format(q.measures[0].format) for name, q in ((first, one), (second, other)))
    outputs = ", ".join(map("{} AS {}".format, [*keys[: len(labels)], *figures], [*labels, *stated]))
    both = "\nUNION ALL\n".join(sides)
    return f"SELECT {outputs}\nFROM (\n{both}\n) AS sides" + f"\nGROUP BY {', '.join(keys)}" * bool(keys)


def _trend(trend: Trend, schema: Schema, names: list[str]) -> str:
    period, now, earlier, difference, percentage = names
    query = trend.query
    if not is_series(query) or len(query.measures) > 1:
        raise IndefiniteError("no one series to compare")
    unit = query.fields[0].part or ""
    if trend.yearly and unit == "week":
        raise IndefiniteError("no week starts a year before another")
    back = "year" if trend.yearly else unit
    shown = ""
    if dated := period_in(query):
        # The first period asked for needs the one before it.
        field, asked = dated
        assert asked.start
        end = asked.end if asked.end and asked.end <= trend.today else asked.start
        is_whole = all(period_of(day, unit).start == day for day in (asked.start, end))
        if field != replace(query.fields[0], part=None) or not is_whole:
            raise IndefiniteError("a period that does not hold whole steps")
        query = with_period(query, Period(shifted(asked.start, back, -1), asked.end))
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
