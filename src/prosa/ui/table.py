"""A result as a sortable table. The browser gets finished text and ranks, so it never rounds a number."""

from typing import Any

from prosa.core.messages import Language
from prosa.core.results import Result, ResultColumn
from prosa.presentation.formats import format_cell, heading
from prosa.presentation.sorting import sort_key
from prosa.semantic.roles import is_quantity


def table_data(result: Result, language: Language) -> list[dict[str, Any]]:
    """One entry for each column, as table.js takes them."""
    return [
        _column_data(column, [row[index] for row in result.rows], language, result.sql)
        for index, column in enumerate(result.columns)
    ]


def _column_data(column: ResultColumn, values: list[Any], language: Language, sql: str) -> dict[str, Any]:
    cells = [None if value is None else format_cell(value, column, language, sql) for value in values]
    keys = [None if value is None else sort_key(value, column) for value in values]
    ranks = {key: rank for rank, key in enumerate(sorted({key for key in keys if key is not None}))}
    return {
        "name": heading(column),
        "quantity": is_quantity(column),
        "cells": cells,
        "ranks": [None if key is None else ranks[key] for key in keys],
    }
