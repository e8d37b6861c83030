"""Rows that a join repeats, and what that does to sums, counts and lists."""

from collections.abc import Iterator
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import BoundColumn, Scope
from prosa.postgres.expressions import arguments, call_name, expression_sql, is_aggregate, operator, walk
from prosa.postgres.parsing import unwrap
from prosa.sql.checks.copies import is_repeated, may_repeat
from prosa.sql.checks.review import Doubt, Review, quoted
from prosa.sql.probes import group_keys_sql
from prosa.sql.value_kinds import case_results


def inflated_aggregates(review: Review) -> Iterator[Doubt]:
    for call in review.nodes("FuncCall"):
        if call_name(call) not in ("sum", "avg", "count") or len(call.args) != 1 or call.agg_distinct:
            continue
        scope = review.binding.scope_of(call)
        # Over the groups of a query, a window no longer sees the joined rows.
        if (is_aggregate(call) or not scope.is_grouped) and (names := _repeated_in(call, scope, review)):
            fix = "Use count(DISTINCT ...)" if call_name(call) == "count" else "Aggregate before joining"
            yield Doubt(
                "inflated_by_join",
                f"{quoted(call)} takes each row of {names} once per joined row. {fix}, or use EXISTS.",
            )


def _repeated_in(call: Any, scope: Scope, review: Review) -> str:
    [argument], name = arguments(call), call_name(call)
    partition = [expression_sql(unwrap(key)) for key in call.over.partition_clause]
    if call.over.name or call.over.refname:
        return ""
    for term in _terms(argument) if name == "sum" else [argument]:
        values = case_results(term) if type(term) is pg.CaseExpr else [term]
        measured = {column for value in values for column in scope.fields_in(value)}
        if not measured or (name == "count" and not any(map(_is_unique, measured))):
            continue
        if may_repeat(measured, scope):
            test = "<> '0'" if name == "sum" and type(term) is pg.CaseExpr else "IS NOT NULL"
            counted = [f"({expression_sql(term)}) {test}"]
            if call.HasField("agg_filter"):
                counted.append(expression_sql(unwrap(call.agg_filter)))
            # `count(c.id)` for each `c` is only another way to write `count(*)`.
            if is_repeated(
                measured,
                scope,
                review,
                conditions=counted,
                within=[*group_keys_sql(scope), *partition],
                among_others=name != "sum",
            ):
                return _aliases(measured)
        if aliases := _repeated_beneath(measured, scope, review, among_others=name != "sum"):
            return aliases
    return ""


def _terms(expression: Any) -> list[Any]:
    """In `sum(quantidade * preco + frete)`, the freight is summed on its own."""
    if operator(expression) == "+" and expression.HasField("lexpr"):
        return [*_terms(unwrap(expression.lexpr)), *_terms(unwrap(expression.rexpr))]
    return [expression]


def _is_unique(column: BoundColumn) -> bool:
    return bool((origin := column.origin) and (origin[1].name,) in origin[0].unique_keys)


def _repeated_beneath(measured: set[BoundColumn], scope: Scope, review: Review, among_others: bool) -> str:
    """The join may be in a CTE or subquery that only passes its rows on."""
    sources = {column.relation for column in measured}
    query = sources.pop().query if len(sources) == 1 else None
    # Without ALL, a UNION drops the copies.
    if not query or (query.select.HasField("larg") and not query.select.all):
        return ""
    if any(len(column.branches) != len(query.branches) for column in measured):
        return ""
    found = (
        _repeated_in_branch(measured, scope, query, place, review, among_others)
        for place in range(len(query.branches))
    )
    return next(filter(None, found), "")


def _repeated_in_branch(
    measured: set[BoundColumn], scope: Scope, query: Scope, place: int, review: Review, among_others: bool
) -> str:
    inner = query.branches[place]
    if inner.is_grouped or inner.select.distinct_clause or inner.select.HasField("limit_count"):
        return ""

    def beneath(columns: set[BoundColumn]) -> set[BoundColumn]:
        shown = [column.branches[place] for column in columns if column.relation.query is query]
        made_of = [
            {one} if isinstance(one, BoundColumn) else inner.fields_in(one)
            for one in shown
            if one is not None
        ]
        return set().union(*made_of)

    inner_measured = beneath(measured)
    # What the outer query filters or groups by may be what tells the copies apart.
    used = beneath(
        {column for part in (*scope.filters, *scope.group_keys) for column in scope.fields_in(part)}
    )
    if not inner_measured or any(type(node) is pg.WindowDef for node in walk(inner.select)):
        return ""
    within = [column.sql for column in used]
    if is_repeated(inner_measured, inner, review, within=within, among_others=among_others):
        return _aliases(inner_measured)
    return _repeated_beneath(inner_measured, inner, review, among_others)


def repeated_rows(review: Review) -> Iterator[Doubt]:
    """A list of customers that has each one once per order."""
    rows, select = review.result.rows, review.binding.statement.tree
    if len(rows) < 2 or select.distinct_clause:
        return
    scope = review.binding.top
    shown = {column for column in scope.outputs.values() if isinstance(column, BoundColumn)}
    if len(shown) != len(review.result.columns) or _are_distinct(rows) or scope.is_grouped:
        return
    # Columns of several tables describe what links them, such as a sale, and two sales may look alike.
    if len({column.relation for column in shown}) == 1 and is_repeated(shown, scope, review):
        yield Doubt(
            "repeated_rows",
            f"The join repeats rows of {_aliases(shown)}. Use EXISTS, or select what tells them apart.",
        )


def _are_distinct(rows: list[Any]) -> bool:
    try:
        return len(set(map(tuple, rows))) == len(rows)
    except TypeError:
        return len(set(map(repr, rows))) == len(rows)


def _aliases(columns: set[BoundColumn]) -> str:
    return ", ".join(sorted({column.relation.alias for column in columns}))
