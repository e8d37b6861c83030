"""Rows put into words by code, where no model may or need see them."""

from collections.abc import Sequence

from prosa.core.messages import Language, chat
from prosa.core.results import Result, Row
from prosa.core.text import one_line, shorten
from prosa.presentation.formats import at_a_glance, format_cell, format_value
from prosa.semantic.roles import is_quantity

_ROWS_NAMED = 5
_COLUMNS_NAMED = 3
_COLUMNS_OF_ONE_ROW = 8
_CELL_CHARS = 80


def word_results(results: Sequence[Result], language: Language) -> str:
    return "\n\n".join(_word(result, language) for result in results)


def _word(result: Result, language: Language) -> str:
    count = format_value(len(result.rows), "integer", language)
    if result.truncated:
        return chat.CUT_ROWS.say(language, count=count)
    if not result.rows:
        return chat.NO_ROWS.say(language)
    if len(result.rows) == 1:
        return chat.ONE_ROW.say(language, row=_only_row(result, language))
    if not 0 < len(result.columns) <= _COLUMNS_NAMED:
        return chat.ROW_COUNT.say(language, count=count)
    whole = len(result.rows) <= _ROWS_NAMED
    rows = "; ".join(_in_brief(result, row, language) for row in result.rows[: _ROWS_NAMED if whole else 3])
    return (chat.FEW_ROWS if whole else chat.MANY_ROWS).say(language, count=count, rows=rows)


def _only_row(result: Result, language: Language) -> str:
    cells = _cells(result, result.rows[0], language)
    if len(cells) == 1:
        return cells[0]
    named = [
        f"{column.name.replace('_', ' ')} = {cell}"
        for column, cell in zip(result.columns, cells, strict=True)
    ]
    return "; ".join(named[:_COLUMNS_OF_ONE_ROW] + (["…"] if len(named) > _COLUMNS_OF_ONE_ROW else []))


def _in_brief(result: Result, row: Row, language: Language) -> str:
    """What names the row, then its figures. The table has their every digit."""
    names, figures = [], []
    for cell, column in zip(_cells(result, row, language), result.columns, strict=True):
        if is_quantity(column):
            figures.append(at_a_glance(cell, language))
        else:
            names.append(cell)
    first, *rest = [", ".join(names), *figures] if names and figures else names or figures
    # A comma between numbers would be read as part of one.
    return f"{first} ({' · '.join(rest)})" if rest else first


def _cells(result: Result, row: Row, language: Language) -> list[str]:
    return [
        shorten(one_line(format_cell(value, column, language)), _CELL_CHARS) or chat.NO_VALUE.say(language)
        for value, column in zip(row, result.columns, strict=True)
    ]
