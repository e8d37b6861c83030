"""Which columns of a result add up, by their names and by the SQL that made them."""

import re
from typing import Any

from prosa.core.results import Result
from prosa.language.folding import words
from prosa.postgres.expressions import call_name, is_aggregate, operator, walk
from prosa.postgres.parsing import parse_statement
from prosa.semantic.roles import adds_up, is_quantity

_SUBTOTALS = re.compile(r"(?i)\b(rollup|cube|grouping|union|over)\b")


def additive_columns(result: Result) -> set[int]:
    """The sum of subtotals, averages, rates or extremes means nothing."""
    if _SUBTOTALS.search(result.sql):
        return set()
    targets = parse_statement(result.sql).nodes["ResTarget"]
    computed = {target.name or _name_of(target) for target in targets if not _is_summable(target)}
    return {
        index
        for index, column in enumerate(result.columns)
        if is_quantity(column) and column.name not in computed and adds_up(words(column.name)) is not False
    }


def _is_summable(target: Any) -> bool:
    return not any(
        (is_aggregate(part) and (call_name(part) not in ("sum", "count") or part.agg_distinct))
        or (operator(part) == "/" and not part.rexpr.HasField("a_const"))
        for part in walk(target, stop_at=())
    )


def _name_of(target: Any) -> str:
    """A call with no alias names its column."""
    return next(filter(None, map(call_name, walk(target))), "")
