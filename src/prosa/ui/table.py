"""A result as a sortable table. The browser gets finished text and ranks, so it never rounds a number."""

import re
from decimal import Decimal
from typing import Any

from prosa.core.messages import Language
from prosa.core.results import Result, ResultColumn
from prosa.language.folding import fold
from prosa.presentation.formats import format_cell, interval_parts
from prosa.semantic.roles import NUMBER_TYPES, is_quantity

# As PostgreSQL compares intervals: a month is 30 days.
_SECONDS = {"year": 31_104_000, "month": 2_592_000, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}


def table_data(result: Result, language: Language) -> list[dict[str, Any]]:
    """One entry for each column, as table.js takes them."""
    return [
        _column_data(column, [row[index] for row in result.rows], language)
        for index, column in enumerate(result.columns)
    ]


def _column_data(column: ResultColumn, values: list[Any], language: Language) -> dict[str, Any]:
    cells = [None if value is None else format_cell(value, column, language) for value in values]
    keys = [None if value is None else _sort_key(value, column) for value in values]
    ranks = {key: rank for rank, key in enumerate(sorted({key for key in keys if key is not None}))}
    return {
        "name": column.name,
        "quantity": is_quantity(column),
        "cells": cells,
        "ranks": [None if key is None else ranks[key] for key in keys],
    }


def _sort_key(value: Any, column: ResultColumn) -> tuple[Any, ...]:
    text = str(value)
    if column.type in NUMBER_TYPES:
        # As in PostgreSQL, NaN comes after every number.
        return (1, 0) if text == "NaN" else (0, Decimal(text))
    if column.type == "interval":
        seconds = sum(amount * _SECONDS[unit] for unit, amount in interval_parts(text).items())
        return (Decimal(text) if text.endswith("infinity") else seconds,)
    if column.type == "money":
        return (int(re.sub(r"\D", "", text)) * (-1 if "-" in text or "(" in text else 1),)
    return (fold(text), text)
