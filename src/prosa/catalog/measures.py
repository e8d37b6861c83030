"""Telling `MEASURE(name)` from other calls."""

from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.model import Catalog, Metric, metric_key
from prosa.postgres.expressions import MEASURE, call_name, text_literal
from prosa.postgres.parsing import Statement, names, unwrap


def measure_calls(statement: Statement, catalog: Catalog) -> list[Any]:
    return [call for call in statement.nodes["FuncCall"] if is_measure(call, catalog)]


def is_measure(node: Any, catalog: Catalog) -> bool:
    """A database may have a function of that name, which keeps the calls that name no metric."""
    if call_name(node) != MEASURE or len(node.funcname) > 1:
        return False
    return MEASURE not in catalog.functions or metric_of(node, catalog) is not None


def metric_of(call: Any, catalog: Catalog) -> Metric | None:
    if call_name(call) != MEASURE or len(call.funcname) > 1 or len(call.args) != 1:
        return None
    argument = unwrap(call.args[0])
    name = names(argument.fields)[-1] if type(argument) is pg.ColumnRef else text_literal(argument)
    return catalog.metric(name or "") or _by_synonym(name or "", catalog)


def _by_synonym(name: str, catalog: Catalog) -> Metric | None:
    found = [metric for metric in catalog.metrics if metric_key(name) in map(metric_key, metric.synonyms)]
    return found[0] if len(found) == 1 else None


def qualifier_of(call: Any) -> str:
    """The alias in `MEASURE(alias.name)`."""
    return "".join(names(call.args[0].column_ref.fields)[-2:-1])
