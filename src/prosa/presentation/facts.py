"""What the writer is told about a result: its digest, and the figures that it must not work out itself."""

from collections.abc import Iterator
from decimal import MAX_PREC, Decimal, localcontext

from prosa.core.results import Result, Row
from prosa.core.text import shorten
from prosa.presentation.shape import Shape
from prosa.query.digest import MAX_CELL_CHARS, MAX_COLUMNS, brief_row, compact_json, digest
from prosa.semantic.additivity import additive_columns
from prosa.semantic.roles import is_quantity

_WHOLE_TOKENS = 210
_SAMPLE_TOKENS = 60
_COLUMNS_OF_A_BREAKDOWN = 3


def summary(result: Result) -> str:
    told = digest(result, _WHOLE_TOKENS)
    if "first_rows" in told:
        told = digest(result, _SAMPLE_TOKENS) | _extremes(result)
    extras = {"column_sums": totals(result), "warnings": [w.message for w in result.warnings]}
    return compact_json(told | {name: part for name, part in extras.items() if part})


def labels_of(result: Result) -> Iterator[str]:
    """What names each row, in order."""
    names = Shape(result).labels[:_COLUMNS_OF_A_BREAKDOWN]
    for row in result.rows if names else ():
        yield compact_json(brief_row([row[index] for index in names]))[1:-1]


def totals(result: Result) -> dict[str, str]:
    """Exact sums of the columns that add up."""
    if not (quantities := _quantities(result)):
        return {}
    additive = additive_columns(result)
    sums = {}
    for index, numbers in quantities.items():
        name = result.columns[index].name
        if index in additive:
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
