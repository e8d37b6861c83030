"""Output aliases and ungrouped columns, which other dialects allow."""

from collections.abc import Iterator
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import BoundColumn, Scope
from prosa.postgres.expressions import arguments, call_name, has_aggregate, is_aggregate, walk
from prosa.postgres.parsing import names, unwrap
from prosa.sql.dependencies import fixed_by, grouped_fields, unique_keys
from prosa.sql.probes import over_groups, with_ctes
from prosa.sql.repairs.failed_query import FailedQuery
from prosa.sql.repairs.names import name_span
from prosa.sql.repairs.text import Edit, atom
from prosa.sql.value_kinds import may_be_null


def expand_output_alias(failure: FailedQuery) -> Iterator[Edit]:
    """`HAVING total > 1`, `ORDER BY a / b`."""
    for reference in failure.blamed("ColumnRef"):
        scope = failure.binding.scope_of(reference)
        found = [unwrap(target.val) for target in scope.targets if [target.name] == names(reference.fields)]
        if len(found) == 1 and _may_stand_at(reference, found[0], scope):
            yield Edit(*name_span(failure, reference), atom(failure.text(found[0])))


def _may_stand_at(reference: Any, value: Any, scope: Scope) -> bool:
    parts = list(walk(value, stop_at=()))
    # In `sum(total) AS total` the column is invented, and a second random() would be another number.
    if any(part is reference or call_name(part) == "random" for part in parts):
        return False
    enclosing = [reference, *scope.binding.ancestors(reference)]
    before_grouping = any(
        is_aggregate(node) or node is unwrap(scope.select.where_clause) for node in enclosing
    )
    has_window = any(type(part) is pg.WindowDef for part in parts)
    return not (before_grouping and (has_window or has_aggregate(value)))


def group_by_determined_column(failure: FailedQuery) -> Iterator[Edit]:
    """A column with one value in each group joins GROUP BY, which then leaves the groups as they were."""
    for reference in failure.blamed("ColumnRef"):
        column, scope = failure.binding.field(reference), failure.binding.scope_of(reference)
        keys = [unwrap(key) for key in scope.select.group_clause]
        if not column or not keys or any(type(key) is pg.GroupingSet for key in keys):
            return
        if column in grouped_fields(scope) or column.relation not in scope.relations:
            return
        if _is_fixed_by_keys(column, scope) or _is_fixed_in_the_data(column, scope, failure):
            yield failure.replace(keys[-1], f"{failure.text(keys[-1])}, {failure.text(reference)}")


def _is_fixed_by_keys(column: BoundColumn, scope: Scope) -> bool:
    # A unique column still has many rows in its NULL group.
    grouped = [
        key
        for key in grouped_fields(scope)
        if not (may_be_null(key, scope.binding) and any(key.name in one for one in unique_keys(key.relation)))
    ]
    return fixed_by(scope, grouped, outer_joins=False).includes(column)


def _is_fixed_in_the_data(column: BoundColumn, scope: Scope, failure: FailedQuery) -> bool:
    """For keys that nobody declared."""
    groups = over_groups(
        scope, f"count(DISTINCT ROW({column.sql}))", without=unwrap(scope.select.having_clause)
    )
    return failure.probe(with_ctes(scope, f"SELECT max(n) FROM ({groups}) AS counted(n)")) == [[1]]


def aggregate_over_the_groups(failure: FailedQuery) -> Iterator[Edit]:
    """Oracle's `SELECT max(count(*)) ... GROUP BY`, which gives one row."""
    for inner in failure.blamed("FuncCall"):
        scope = failure.binding.scope_of(inner)
        select, outputs = scope.select, [unwrap(target.val) for target in scope.targets]
        is_plain = not (select.distinct_clause or select.sort_clause or select.HasField("limit_count"))
        are_nested = all(is_aggregate(one) and any(map(has_aggregate, arguments(one))) for one in outputs)
        if select.group_clause and is_plain and are_nested:
            for output in outputs:
                distinct = "DISTINCT " if output is outputs[0] else ""
                yield failure.replace(output, f"{distinct}{failure.text(output)} OVER ()")
