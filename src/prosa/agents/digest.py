"""What a model is told about a result: a few rows, and sums that it need not work out."""

import json
import re
from decimal import MAX_PREC, Decimal, localcontext
from typing import Any

from prosa.catalog.tokens import estimate_tokens
from prosa.formats import NUMBER_TYPES, is_key, is_period
from prosa.results import Result, Row
from prosa.text import words

_MAX_CELL_CHARS = 200
_MAX_COLUMNS = 40
# The sum of averages, rates or extremes means nothing.
_NOT_ADDITIVE_SQL = re.compile(r"(?i)\b(rollup|cube|grouping|union|over)\b")
_NOT_ADDITIVE_NAMES = frozenset(
    """
    avg average mean media medio mediana median min minimo minimum menor max maximo maximum maior pct percent
    percentage percentual porcentagem taxa rate ratio razao preco price unitario ticket rank posicao idade age
    nota score round
    """.split()  # noqa: SIM905
)


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit] + "…"


def outline(result: Result) -> dict[str, Any]:
    """What may be said with no stored value in it."""
    facts: dict[str, Any] = {"columns": [column.name for column in result.columns[:_MAX_COLUMNS]]}
    return facts | ({"truncated": True} if result.truncated else {})


def digest(result: Result, budget_tokens: int) -> dict[str, Any]:
    """The first rows that fit. A cut result has no count, so that the cap is never taken for one."""
    rows: list[Row] = []
    for row in result.rows:
        cells = [_cell(value) for value in row[:_MAX_COLUMNS]]
        budget_tokens -= estimate_tokens(compact_json(cells))
        if rows and budget_tokens < 0:
            break
        rows.append(cells)
    count = {} if result.truncated else {"row_count": len(result.rows)}
    return outline(result) | count | {"rows" if len(rows) == len(result.rows) else "first_rows": rows}


def totals(result: Result) -> dict[str, str]:
    """Exact sums of the columns that add up, over a whole result only."""
    if result.truncated or len(result.rows) < 2 or _NOT_ADDITIVE_SQL.search(result.sql):
        return {}
    sums = {}
    for index, column in enumerate(result.columns[:_MAX_COLUMNS]):
        is_quantity = column.type in NUMBER_TYPES and not is_key(column) and not is_period(column)
        if is_quantity and _NOT_ADDITIVE_NAMES.isdisjoint(words(column.name)):
            numbers = [Decimal(str(row[index])) for row in result.rows if row[index] is not None]
            if numbers and all(number.is_finite() for number in numbers):
                with localcontext(prec=MAX_PREC):
                    sums[column.name] = shorten(f"{sum(numbers):f}", _MAX_CELL_CHARS)
    return sums


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict) and len(text := compact_json(value)) > _MAX_CELL_CHARS:
        value = text
    return shorten(value, _MAX_CELL_CHARS) if isinstance(value, str) else value
