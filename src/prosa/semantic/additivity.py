"""Which columns of a result add up, by their names and by the SQL that made them."""

import re
from typing import Any

from prosa.catalog.measures import metric_of
from prosa.catalog.model import Catalog
from prosa.core.results import Result
from prosa.language.folding import words
from prosa.language.word_lists import listed, listed_nouns
from prosa.postgres.expressions import call_name, column_references, is_aggregate, operator, walk
from prosa.postgres.parsing import names, parse_statement
from prosa.semantic.roles import adds_up, is_quantity

_SUBTOTALS = re.compile(r"(?i)\b(rollup|cube|grouping|union)\b")


def additive_columns(result: Result, catalog: Catalog | None, *, over_time: bool) -> set[int]:
    """The sum of subtotals, averages, rates, extremes or currencies means nothing.

    Nor does that of a level, such as a balance or a stock, `over_time`.
    """
    has_units = any(
        not listed("units_of_measure").isdisjoint(words(column.name)) and not is_quantity(column)
        for column in result.columns
    )
    if has_units or _SUBTOTALS.search(result.sql):
        return set()
    nodes = parse_statement(result.sql).nodes
    tables = [word for table in nodes["RangeVar"] for word in words(table.relname)]
    additive = set()
    for index, column in enumerate(result.columns):
        sources, makers = _lineage(column.name, nodes["ResTarget"], catalog)
        about = [word for name in sources for word in words(name)]
        is_counted = any(call_name(part) == "count" for maker in makers for part in walk(maker))
        levels = about if is_counted else about + tables
        if not is_quantity(column) or column.format == "percent" or adds_up(words(column.name)) is False:
            continue
        if over_time and not listed_nouns("levels").isdisjoint(levels):
            continue
        is_total = any(
            call_name(p) in ("sum", "count", "measure") for maker in makers for p in walk(maker, ())
        )
        if (is_total or adds_up(about)) and all(_is_summable(maker, catalog) for maker in makers):
            additive.add(index)
    return additive


def is_cut_by_limit(result: Result) -> bool:
    """Whether the rows are only the first of more, as a top five is."""
    select = parse_statement(result.sql).tree
    limit = select.limit_count.a_const.ival.ival
    return bool(
        select.HasField("limit_offset") or (select.HasField("limit_count") and len(result.rows) >= limit)
    )


def _lineage(name: str, targets: list[Any], catalog: Catalog | None) -> tuple[set[str], list[Any]]:
    """The names that a column comes from, through any subqueries, and the outputs that have those names."""
    sources, makers, others = {name}, list[Any](), list(targets)
    while found := [target for target in others if _name_of(target, catalog) in sources]:
        makers += found
        others = [target for target in others if all(target is not one for one in found)]
        sources |= {names(reference.fields)[-1] for one in found for reference in column_references(one)}
    return sources, makers


def _is_summable(target: Any, catalog: Catalog | None) -> bool:
    return all(_keeps_sums(part, catalog) for part in walk(target, stop_at=()))


def _keeps_sums(part: Any, catalog: Catalog | None) -> bool:
    if call_name(part) == "measure":
        metric = metric_of(part, catalog) if catalog else None
        return bool(
            metric and not re.search("[*/]", metric.template) and all(p.adds_up for p in metric.parts)
        )
    if is_aggregate(part):
        return call_name(part) in ("sum", "count") and not part.agg_distinct
    if call_name(part):
        return not part.HasField("over")
    return operator(part) != "/" or bool(part.rexpr.HasField("a_const"))


def _name_of(target: Any, catalog: Catalog | None) -> str:
    """With no alias, a call or its metric names the column."""
    call = next((part for part in walk(target) if call_name(part)), None)
    metric = metric_of(call, catalog) if catalog else None
    return str(target.name or (metric.name if metric else call_name(call)))
