"""`count(*)` that counts something other than was meant."""

from collections.abc import Iterator
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import Scope
from prosa.postgres.expressions import call_name, expression_sql, is_aggregate, number_literal, operator
from prosa.postgres.parsing import unwrap
from prosa.sql.checks.review import Doubt, Review
from prosa.sql.dependencies import equalities, fixed_by, grouped_fields
from prosa.sql.probes import is_ever_true, over_rows


def _row_counts_per_group(review: Review) -> Iterator[tuple[Any, Scope]]:
    for call in review.nodes("FuncCall"):
        if call.agg_star and is_aggregate(call) and not call.HasField("agg_filter"):
            scope = review.binding.scope_of(call)
            if scope.select.group_clause:
                yield call, scope


def unmatched_rows_counted(review: Review) -> Iterator[Doubt]:
    """Orders per customer, by a LEFT JOIN: the customer with none gets 1."""
    for call, scope in _row_counts_per_group(review):
        kept = [relation for relation in scope.relations if not relation.optional]
        if len(kept) == len(scope.relations) or _keeps_only_high_counts(call, scope):
            continue
        single = fixed_by(scope, rows=kept).relations
        # Whoever filters, groups by or counts the optional side has seen that it can be empty.
        counts = [one for one in review.nodes("FuncCall") if call_name(one) == "count"]
        parts = (*scope.filters, *scope.group_keys, *counts)
        used = {one.relation for part in parts for one in scope.fields_in(part)}
        for left, right, _ in equalities(scope):
            many = [one for one in (left, right) if right and one and one.relation not in single | used]
            if many and is_ever_true(review.probe, scope, over_rows(scope, f"{many[0].sql} IS NULL")):
                yield Doubt(
                    "empty_counted_as_one",
                    f"count(*) gives 1 where the outer join finds no match. Use count({many[0].sql}).",
                )


def _keeps_only_high_counts(call: Any, scope: Scope) -> bool:
    """Then those with no match are not shown."""
    having = unwrap(scope.select.having_clause)
    if operator(having) == ">" and call_name(count := unwrap(having.lexpr)) == "count" and count.agg_star:
        return number_literal(unwrap(having.rexpr)) not in (None, "0")
    if not scope.select.HasField("limit_count"):
        return False
    orders = [order.sort_by for order in scope.select.sort_clause[:1]]
    keys = [scope.output_meant_by(unwrap(one.node)) for one in orders if one.sortby_dir == pg.SORTBY_DESC]
    return any(expression_sql(key) == expression_sql(call) for key in keys)


def counts_of_one(review: Review) -> Iterator[Doubt]:
    """Ranking by a count, with GROUP BY on what is unique."""
    for call, scope in _row_counts_per_group(review):
        grouped = grouped_fields(scope)
        if not grouped or any(relation.optional for relation in scope.relations):
            continue
        single = fixed_by(scope, grouped).relations
        if len(single) < len(scope.relations) or len(fixed_by(scope).relations) == len(scope.relations):
            continue
        if any(
            scope.output_meant_by(unwrap(order.sort_by.node)) is call for order in scope.select.sort_clause
        ):
            yield Doubt(
                "count_always_one",
                f"Each group has one row, since {', '.join(key.sql for key in grouped)} is unique. "
                "Count the rows of the table that refers to it.",
            )
