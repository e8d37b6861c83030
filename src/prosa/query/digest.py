"""What a model is told about a result: its columns, and the rows that fit."""

import json
import re
from typing import Any

from prosa.catalog.tokens import estimate_tokens
from prosa.core.results import Result, Row
from prosa.core.text import shorten

MAX_CELL_CHARS = 200
MAX_COLUMNS = 40
_MIDNIGHT = re.compile(r"(?<=^\d{4}-\d\d-\d\d)T00:00:00(?:[-+]\d\d:\d\d)?$")


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def outline(result: Result) -> dict[str, Any]:
    """What may be said with no stored value in it."""
    facts: dict[str, Any] = {"columns": [column.name for column in result.columns[:MAX_COLUMNS]]}
    return facts | ({"truncated": True} if result.truncated else {})


def digest(result: Result, budget_tokens: int) -> dict[str, Any]:
    """The first rows that fit. A cut result has no count, so that the cap is never taken for one."""
    rows: list[Row] = []
    for row in result.rows:
        cells = brief_row(row)
        budget_tokens -= estimate_tokens(compact_json(cells))
        if rows and budget_tokens < 0:
            break
        rows.append(cells)
    count = {} if result.truncated else {"row_count": len(result.rows)}
    return outline(result) | count | {"rows" if len(rows) == len(result.rows) else "first_rows": rows}


def brief_row(row: Row) -> Row:
    return [_cell(value) for value in row[:MAX_COLUMNS]]


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict) and len(text := compact_json(value)) > MAX_CELL_CHARS:
        value = text
    return shorten(_MIDNIGHT.sub("", value), MAX_CELL_CHARS) if isinstance(value, str) else value
