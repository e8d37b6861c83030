"""A measure as sums, which can be split among the parts of a dimension."""

import ast
import re
from typing import NamedTuple

from prosa.catalog.model import Catalog, Metric
from prosa.language.folding import fold
from prosa.postgres.quoting import quote_name
from prosa.semantic.errors import IndefiniteError
from prosa.semantic.logic import Measure

_ONE_CALL = re.compile(r"(?is)\s*(sum|count|avg)\s*\((.*)\)\s*")
_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*"}


class Sums(NamedTuple):
    value: str
    weight: str = ""
    """For a ratio, its denominator."""
    is_approximate: bool = False
    """Whether the sums of several groups only come near to those of their rows."""

    def add_up(self, catalog: Catalog) -> bool:
        """A count of distinct values does not: one may be in several parts."""
        sql = self.value + self.weight
        used = [metric.sql for metric in catalog.metrics if _call_of(metric) in sql]
        return not self.is_approximate and not re.search(r"(?i)\bdistinct\b", " ".join([sql, *used]))


def sums_of(measure: Measure, sql: str, catalog: Catalog) -> Sums:
    """`sql` is the measure's own. Raises `IndefiniteError`."""
    if metric := measure.metric:
        if metric.formula:
            return _of_formula(_parsed(metric), metric, catalog)
        if _function_of(metric) == "avg":
            # How many rows a metric averages is not known: its `where` and its nulls leave some out.
            return Sums(f"{sql} * count(*)", f"count(*) * ({sql} IS NOT NULL)::int", is_approximate=True)
        return Sums(_linear(ast.Name(metric.name), metric, catalog))
    if measure.function == "avg":
        return Sums(sql.replace("avg(", "sum(", 1), sql.replace("avg(", "count(", 1))
    if measure.function not in ("sum", "count"):
        raise IndefiniteError("only sums, counts and their ratios can be split")
    return Sums(sql)


def signed_terms(metric: Metric, catalog: Catalog) -> list[tuple[int, Metric]]:
    """The metrics that a formula adds and takes away. Raises `IndefiniteError` if it does anything else."""

    def of(node: ast.expr, sign: int) -> list[tuple[int, Metric]]:
        match node:
            case ast.Name(name) if found := _named(name, catalog):
                return of(_parsed(found), sign) if found.formula else [(sign, found)]
            case ast.BinOp(left, ast.Add() | ast.Sub() as operator, right):
                return of(left, sign) + of(right, sign if isinstance(operator, ast.Add) else -sign)
        raise IndefiniteError("across tables, only a sum or a difference of metrics can be split")

    return of(_parsed(metric), 1)


def _named(name: str, catalog: Catalog) -> Metric | None:
    return next((metric for metric in catalog.metrics if fold(metric.name) == fold(name)), None)


def _of_formula(node: ast.expr, metric: Metric, catalog: Catalog) -> Sums:
    match node:
        case ast.BinOp(left, ast.Div(), right) if not isinstance(right, ast.Constant):
            return Sums(_linear(left, metric, catalog), _linear(right, metric, catalog))
        case ast.BinOp(inner, ast.Mult(), ast.Constant(factor)) | ast.BinOp(
            ast.Constant(factor), ast.Mult(), inner
        ):
            sums = _of_formula(inner, metric, catalog)
            return sums._replace(value=f"{sums.value} * {factor!r}")
    return Sums(_linear(node, metric, catalog))


def _linear(node: ast.expr, whole: Metric, catalog: Catalog) -> str:
    match node:
        case ast.Name(name):
            metric = _named(name, catalog)
            if metric and metric.formula:
                return _linear(_parsed(metric), whole, catalog)
            if metric and metric.table == whole.table and _function_of(metric) in ("sum", "count"):
                return f"coalesce({_call_of(metric)}, 0)"
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
            return f"({_linear(left, whole, catalog)} {_SIGNS[type(sign)]} {_linear(right, whole, catalog)})"
        case ast.BinOp(inner, ast.Mult(), ast.Constant(factor)) | ast.BinOp(
            ast.Constant(factor), ast.Mult(), inner
        ):
            return f"({_linear(inner, whole, catalog)} * {factor!r})"
    raise IndefiniteError("only sums and counts of one table, and their ratios, can be split")


def _parsed(metric: Metric) -> ast.expr:
    try:
        return ast.parse(metric.formula.strip(), mode="eval").body
    except SyntaxError:
        raise IndefiniteError("a formula that cannot be split") from None


def _function_of(metric: Metric) -> str:
    """Empty unless it is one call: `sum(a) / sum(b)` only starts and ends like one."""
    call = _ONE_CALL.fullmatch(re.sub(r"(?is)^\s*round\s*\((.*),\s*\d+\s*\)\s*$", r"\1", metric.sql))
    return call[1].lower() if call and not re.search(r"(?i)\b(sum|count|avg|min|max)\s*\(", call[2]) else ""


def _call_of(metric: Metric) -> str:
    return f"MEASURE({quote_name(metric.name)})"
