"""`count(*)` that counts something other than was meant."""

from collections.abc import Iterator
from typing import Any

from prosa.sql.binding import Scope
from prosa.sql.checks.review import Doubt, Review
from prosa.sql.dependencies import equalities, fixed_by, grouped_fields
from prosa.sql.expressions import is_aggregate
from prosa.sql.parsing import unwrap
from prosa.sql.probes import is_ever_true, over_rows


def _row_counts_per_group(review: Review) -> Iterator[tuple[Any, Scope]]:
    for call in review.nodes("FuncCall"):
        if call.agg_star and is_aggregate(call) and not call.HasField("agg_filter"):
            scope = review.binding.scope_of(call)
            if scope.select.group_clause:
                yield call, scope


def unmatched_rows_counted(review: Review) -> Iterator[Doubt]:
    """Orders per customer, by a LEFT JOIN: the customer with none gets 1."""
    for _, scope in _row_counts_per_group(review):
        kept = [relation for relation in scope.relations if not relation.optional]
        if len(kept) == len(scope.relations):
            continue
        _, single = fixed_by(scope, rows=kept)
        # Whoever filters or groups by the optional side has seen that it can be empty.
        used = {one.relation for part in (*scope.filters, *scope.group_keys) for one in scope.fields_in(part)}
        for left, right, _ in equalities(scope):
            many = [one for one in (left, right) if right and one and one.relation not in single | used]
            if many and is_ever_true(review.probe, scope, over_rows(scope, f"{many[0].sql} IS NULL")):
                yield Doubt(
                    "empty_counted_as_one",
                    f"count(*) gives 1 where the outer join finds no match. Use count({many[0].sql}).",
                )


def counts_of_one(review: Review) -> Iterator[Doubt]:
    """Ranking by a count, with GROUP BY on what is unique."""
    for call, scope in _row_counts_per_group(review):
        grouped = grouped_fields(scope)
        if not grouped or any(relation.optional for relation in scope.relations):
            continue
        _, single = fixed_by(scope, grouped)
        if len(single) < len(scope.relations) or len(fixed_by(scope)[1]) == len(scope.relations):
            continue
        if any(
            scope.output_meant_by(unwrap(order.sort_by.node)) is call for order in scope.select.sort_clause
        ):
            yield Doubt(
                "count_always_one",
                f"Each group has one row, since {', '.join(key.sql for key in grouped)} is unique. "
                "Count the rows of the table that refers to it.",
            )
