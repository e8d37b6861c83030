"""Rows that a join repeats, and what that does to sums, counts and lists."""

from collections.abc import Iterator, Sequence
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.postgres.quoting import quote_name
from prosa.results import Row
from prosa.sql.binding import Scope
from prosa.sql.checks.review import Doubt, Review, quoted
from prosa.sql.dependencies import equalities, fixed_by, grouped_fields, unique_keys
from prosa.sql.expressions import arguments, call_name, expression_sql, is_aggregate, walk
from prosa.sql.fields import Field, Relation
from prosa.sql.parsing import unwrap
from prosa.sql.probes import SAMPLE_ROWS, group_keys_sql, over_rows, with_ctes
from prosa.sql.value_kinds import case_results


def inflated_aggregates(review: Review) -> Iterator[Doubt]:
    for call in review.nodes("FuncCall"):
        if call_name(call) not in ("sum", "avg", "count") or len(call.args) != 1 or call.agg_distinct:
            continue
        scope = review.binding.scope_of(call)
        if is_aggregate(call) and (names := _repeated_in(call, scope, review)):
            fix = "Use count(DISTINCT ...)" if call_name(call) == "count" else "Aggregate before joining"
            yield Doubt(
                "inflated_by_join",
                f"{quoted(call)} takes each row of {names} once per joined row. {fix}, or use EXISTS.",
            )


def _repeated_in(call: Any, scope: Scope, review: Review) -> str:
    [argument] = arguments(call)
    values = case_results(argument) if type(argument) is pg.CaseExpr else [argument]
    measured = {column for value in values for column in scope.fields_in(value)}
    if not measured or (call_name(call) == "count" and not _counts_entities(measured, scope)):
        return ""
    counted = [f"({expression_sql(argument)}) IS NOT NULL"]
    if call_name(call) == "sum" and type(argument) is pg.CaseExpr:
        counted = [f"({expression_sql(argument)}) <> '0'"]
    if call.HasField("agg_filter"):
        counted.append(expression_sql(unwrap(call.agg_filter)))
    if _is_repeated(measured, scope, review, counted, group_keys_sql(scope)):
        return _aliases(measured)
    return _repeated_beneath(measured, scope, review)


def _counts_entities(counted: set[Field], scope: Scope) -> bool:
    """`count(c.id)` for each `c` is only another way to write `count(*)`."""
    _, one_per_group = fixed_by(scope, grouped_fields(scope))
    origins = [column.origin for column in counted if column.relation not in one_per_group]
    return any(origin and (origin[1].name,) in origin[0].unique_keys for origin in origins)


def _repeated_beneath(measured: set[Field], scope: Scope, review: Review) -> str:
    """The join may be in a CTE or subquery that only passes its rows on."""
    sources = {column.relation for column in measured}
    inner = sources.pop().query if len(sources) == 1 else None
    if not inner or inner.is_grouped or inner.select.distinct_clause or inner.select.HasField("limit_count"):
        return ""

    def beneath(columns: set[Field]) -> set[Field]:
        shown = [column.definition for column in columns if column.relation.query is inner]
        made_of = [
            {one} if isinstance(one, Field) else inner.fields_in(one) for one in shown if one is not None
        ]
        return set().union(*made_of)

    inner_measured = beneath(measured)
    # What the outer query filters or groups by may be what tells the copies apart.
    used = beneath(
        {column for part in (*scope.filters, *scope.group_keys) for column in scope.fields_in(part)}
    )
    if not inner_measured or any(type(node) is pg.WindowDef for node in walk(inner.select)):
        return ""
    if _is_repeated(inner_measured, inner, review, [], [column.sql for column in used]):
        return _aliases(inner_measured)
    return _repeated_beneath(inner_measured, inner, review)


def repeated_rows(review: Review) -> Iterator[Doubt]:
    """A list of customers that has each one once per order."""
    rows, select = review.result.rows, review.binding.statement.tree
    if not review.nodes("JoinExpr") or len(rows) < 2 or select.distinct_clause:
        return
    scope = review.top
    shown = {column for column in scope.outputs.values() if isinstance(column, Field)}
    if len(shown) != len(scope.outputs) or _are_distinct(rows) or scope.is_grouped:
        return
    if _is_repeated(shown, scope, review, [], []):
        yield Doubt(
            "repeated_rows",
            f"The join repeats rows of {_aliases(shown)}. Use EXISTS, or select what tells them apart.",
        )


def _are_distinct(rows: list[Any]) -> bool:
    try:
        return len(set(map(tuple, rows))) == len(rows)
    except TypeError:
        return len(set(map(repr, rows))) == len(rows)


def _is_repeated(
    columns: set[Field], scope: Scope, review: Review, conditions: Sequence[str], within: Sequence[str]
) -> bool:
    """Whether a row that these columns come from occurs twice among the rows that agree on `within`."""
    owners = [relation for relation in scope.relations if any(one.relation is relation for one in columns)]
    if len(owners) == len(scope.relations) or not owners:
        return False
    _, single = fixed_by(scope, grouped_fields(scope), owners)
    if len(single) == len(scope.relations):
        return False
    identities = [_identity(owner) for owner in owners]
    if not all(identities):
        return False
    outputs = [*(part for identity in identities for part in identity), *within]
    labelled = ", ".join(f"{output} AS k{place}" for place, output in enumerate(outputs))
    keys = ", ".join(f"k{place}" for place in range(len(outputs)))
    present = [f"{identity[0]} IS NOT NULL" for identity in identities]
    rows = over_rows(scope, labelled, [*conditions, *present])

    def most_copies(limit: int | str) -> list[Row] | None:
        copies = f"SELECT count(*) FROM ({rows} LIMIT {limit}) AS joined GROUP BY {keys}"
        return review.probe(with_ctes(scope, f"SELECT max(n), sum(n)::int FROM ({copies}) AS copies(n)"))

    # A sample can prove copies, but not that there are none: they may lie far apart.
    found = most_copies(SAMPLE_ROWS)
    if found == [[1, SAMPLE_ROWS]]:
        found = most_copies("ALL")
    return _has_many_side(scope, single, review) if found is None else (found[0][0] or 0) > 1


def _identity(relation: Relation) -> list[str]:
    """Expressions that tell its rows apart."""
    table = relation.table
    if table and table.primary_key:
        key = table.primary_key
    elif table and table.kind in ("table", "materialized view"):
        key = ("tableoid", "ctid")
    elif keys := unique_keys(relation):
        key = min(keys, key=len)
    elif table:
        # A view has no key, so rows that are equal in every column pass for one.
        return [f"ROW({quote_name(relation.alias)}.*)::text"]
    else:
        return []
    return [Field(relation, name).sql for name in key] or ["true"]


def _has_many_side(scope: Scope, single: set[Relation], review: Review) -> bool:
    """With no answer from the data: whether a key says that one row has many partners."""
    joined = (column for left, right, _ in equalities(scope) if right for column in (left, right))
    origins = filter(None, (column.origin for column in joined if column.relation not in single))
    keys_of = review.knowledge.joins.keys_of
    return any(column.name in key.columns for table, column in origins for key in keys_of(table.key))


def _aliases(columns: set[Field]) -> str:
    return ", ".join(sorted({column.relation.alias for column in columns}))
