"""A metric written as if it were a column."""

from collections.abc import Iterator
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.model import Metric
from prosa.postgres.expressions import call_name, is_aggregate
from prosa.postgres.parsing import names, unwrap
from prosa.postgres.quoting import quote_name
from prosa.sql.repairs.failed_query import FailedQuery
from prosa.sql.repairs.text import Edit


def measure_a_metric(failure: FailedQuery) -> Iterator[Edit]:
    """`sum(faturamento)` and `sum(MEASURE(faturamento))`, of a metric that is a total already."""
    for node in failure.blamed("ColumnRef", "FuncCall"):
        metric, parent = _meant(node, failure), next(failure.binding.ancestors(node))
        if not metric or metric.formula or not metric.parts[0].adds_up:
            continue
        # Beside groups or the metric itself, the sum may be meant as the total of all groups.
        scope, calls = failure.binding.scope_of(node), failure.nodes("FuncCall")
        if scope.select.group_clause and any(failure.binding.metric(call) is metric for call in calls):
            continue
        if call_name(parent) == "sum" and is_aggregate(parent) and not parent.agg_distinct:
            only = (
                f" FILTER (WHERE {failure.text(unwrap(parent.agg_filter))})"
                if parent.HasField("agg_filter")
                else ""
            )
            yield failure.replace(parent, f"MEASURE({quote_name(metric.name)}){only}")


def _meant(node: Any, failure: FailedQuery) -> Metric | None:
    if type(node) is pg.ColumnRef:
        return None if failure.binding.field(node) else failure.catalog.metric(names(node.fields)[-1])
    return None if node.HasField("agg_filter") else failure.binding.metric(node)
