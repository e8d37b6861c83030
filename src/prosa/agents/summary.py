"""What the writer is told about a result: its digest, and the figures that it must not work out itself."""

import re
from decimal import MAX_PREC, Decimal, localcontext
from typing import Any

from prosa.agents.digest import MAX_CELL_CHARS, MAX_COLUMNS, brief_row, compact_json, digest
from prosa.formats import is_quantity
from prosa.postgres.parsing import parse_statement
from prosa.results import Result, Row
from prosa.sql.expressions import call_name, is_aggregate, operator, walk
from prosa.text import shorten, words

_WHOLE_TOKENS = 210
_SAMPLE_TOKENS = 60
_COLUMNS_OF_A_BREAKDOWN = 3
# The sum of subtotals, averages, rates or extremes means nothing.
_SUBTOTALS = re.compile(r"(?i)\b(rollup|cube|grouping|union|over)\b")
_NOT_ADDITIVE_NAMES = frozenset(
    """
    avg average mean media medio mediana median min minimo minimum menor max maximo maximum maior pct percent
    percentage percentual porcentagem taxa rate ratio razao preco price unitario ticket rank posicao idade age
    nota score round
    """.split()  # noqa: SIM905
)


def summary(result: Result) -> str:
    told = digest(result, _WHOLE_TOKENS)
    if "first_rows" in told:
        told = digest(result, _SAMPLE_TOKENS) | _extremes(result)
    extras = {"column_sums": totals(result), "warnings": [w.message for w in result.warnings]}
    return compact_json(told | {name: part for name, part in extras.items() if part})


def totals(result: Result) -> dict[str, str]:
    """Exact sums of the columns that add up."""
    if _SUBTOTALS.search(result.sql) or not (quantities := _quantities(result)):
        return {}
    targets = parse_statement(result.sql).nodes["ResTarget"]
    not_additive = {target.name or _name_of(target) for target in targets if not _adds_up(target)}
    sums = {}
    for index, numbers in quantities.items():
        name = result.columns[index].name
        if name not in not_additive and _NOT_ADDITIVE_NAMES.isdisjoint(words(name)):
            with localcontext(prec=MAX_PREC):
                sums[name] = shorten(f"{sum(numbers.values()):f}", MAX_CELL_CHARS)
    return sums


def _extremes(result: Result) -> dict[str, Row]:
    """A breakdown's peak and trough, which its first rows may not hold."""
    if len(result.columns) > _COLUMNS_OF_A_BREAKDOWN or not (quantities := _quantities(result)):
        return {}
    index, numbers = quantities.popitem()
    name = result.columns[index].name
    return {
        f"highest {name}": brief_row(result.rows[max(numbers, key=numbers.__getitem__)]),
        f"lowest {name}": brief_row(result.rows[min(numbers, key=numbers.__getitem__)]),
    }


def _quantities(result: Result) -> dict[int, dict[int, Decimal]]:
    """By column and then row. Only a whole result of several rows has any."""
    if result.truncated or len(result.rows) < 2:
        return {}
    quantities = {}
    for index, column in enumerate(result.columns[:MAX_COLUMNS]):
        if is_quantity(column):
            cells = enumerate(row[index] for row in result.rows)
            numbers = {row: Decimal(str(cell)) for row, cell in cells if cell is not None}
            if numbers and all(number.is_finite() for number in numbers.values()):
                quantities[index] = numbers
    return quantities


def _adds_up(target: Any) -> bool:
    return not any(
        (is_aggregate(part) and (call_name(part) not in ("sum", "count") or part.agg_distinct))
        or (operator(part) == "/" and not part.rexpr.HasField("a_const"))
        for part in walk(target, stop_at=())
    )


def _name_of(target: Any) -> str:
    """A call with no alias names its column."""
    return next(filter(None, map(call_name, walk(target))), "")
