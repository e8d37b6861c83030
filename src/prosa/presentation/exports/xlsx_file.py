"""A worksheet with real numbers and dates, wherever Excel can hold them without loss.

The cells are written here because the libraries take several times as long, all of it holding the GIL.
"""

import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from babel.numbers import get_currency_symbol

from prosa.core.messages import Language
from prosa.core.messages import results as says
from prosa.core.results import Result, ResultColumn
from prosa.core.text import shorten
from prosa.presentation.exports.cells import (
    DECIMAL_MARKS,
    ExportTooLargeError,
    as_text,
    is_finite,
    local_moment,
)
from prosa.presentation.exports.xlsx_package import BOLD_STYLE, FIRST_NUMBER_STYLE, Worksheet, write_package
from prosa.presentation.formats import LOCALES, interval_parts, money_amount
from prosa.semantic.roles import MOMENT_TYPES, NUMBER_TYPES

MAX_ROWS = 1_048_575
MAX_CELL_CHARS = 32_767

# A larger part would need ZIP64, which not every spreadsheet reads.
_MAX_SHEET_BYTES = 2 * 10**9
_EXCEL_DIGITS = 15
_MAX_DECIMALS = 30
_EPOCH, _DAY = datetime.fromisoformat("1899-12-30"), timedelta(days=1)
# Excel has no days before 1900, and believes in 29 February of that year.
_FIRST_SAFE_DAY = "1900-03-01"
_MIN_WIDTH, _MAX_WIDTH = 10, 60

_DATE_FORMATS: dict[Language, str] = {"pt-BR": "dd/mm/yyyy", "en": "yyyy-mm-dd"}
# Excel's general format shows twelve digits and more as 1,23E+11.
_BY_DECIMALS = ["0", *(f"#,##0.{'0' * decimals}" for decimals in range(1, _MAX_DECIMALS + 1))]
_DAY_STYLE = FIRST_NUMBER_STYLE + len(_BY_DECIMALS)
_MOMENT_STYLE = _DAY_STYLE + 1
_DURATION_STYLE = _DAY_STYLE + 2
_NOTED_FORMATS = {"percent": "0.0%", "integer": "#,##0"}
_IN_A_DAY = {"day": 1, "hour": 24, "minute": 1440, "second": 86_400}
_ABOUT_CHARS = 16_000

# What XML cannot hold is written _x0001_, so text that looks like that has its underscore so written.
_SPECIAL = re.compile("[&<>\r\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}

Cell = Callable[[Any, Language], str]
"""Gives a `<c>` element from its second attribute on."""


class Sheet(NamedTuple):
    name: str
    batches: Iterable[Result]
    question: str
    sql: str


def write_xlsx(
    sheets: Sequence[Sheet], file: IO[bytes], language: Language, scratch: Path, now: datetime
) -> None:
    """A last sheet says where the others came from. Raises `ExportTooLargeError`."""
    formats = [*_BY_DECIMALS, _DATE_FORMATS[language], f"{_DATE_FORMATS[language]} hh:mm:ss", "[h]:mm:ss"]
    about = Result(
        sql="",
        columns=[
            ResultColumn(name=says.QUESTION.say(language), type="text"),
            ResultColumn(name=says.DATE.say(language), type="timestamp without time zone"),
            ResultColumn(name="SQL", type="text"),
        ],
        rows=[
            [
                shorten(sheet.question, _ABOUT_CHARS),
                f"{now:%Y-%m-%dT%H:%M:%S}",
                shorten(sheet.sql, _ABOUT_CHARS),
            ]
            for sheet in sheets
        ],
    )
    named = [*((sheet.name, sheet.batches) for sheet in sheets), (says.ABOUT_SHEET.say(language), [about])]
    # Rows go through files, not through memory.
    with ExitStack() as files:
        parts = [
            _write_rows(
                name, batches, files.enter_context(tempfile.TemporaryFile(dir=scratch)), formats, language
            )
            for name, batches in named
        ]
        write_package(file, parts, formats)


def _write_rows(
    name: str, batches: Iterable[Result], rows: IO[bytes], formats: list[str], language: Language
) -> Worksheet:
    widths: list[int] = []
    cells: list[Cell] = []
    written = 0
    for batch in batches:
        if not written:
            widths = list(_widths(batch))
            cells = [_cell_for(column, formats, language) for column in batch.columns]
            rows.write(
                _rows([[column.name for column in batch.columns]], 1, [_heading] * len(widths), language)
            )
            written = 1
        rows.write(_rows(batch.rows, written + 1, cells, language))
        written += len(batch.rows)
        if written > MAX_ROWS + 1 or rows.tell() > _MAX_SHEET_BYTES:
            raise ExportTooLargeError
    rows.seek(0)
    return Worksheet(name, rows, f"{_letters(max(len(widths) - 1, 0))}{max(written, 1)}", widths)


def _widths(batch: Result) -> Iterator[int]:
    """A number or a date in too narrow a column shows as ####."""
    for position, column in enumerate(batch.columns):
        longest = max((len(str(row[position])) for row in batch.rows), default=0)
        yield min(max(_MIN_WIDTH, len(column.name), longest) + 6, _MAX_WIDTH)


def _letters(position: int) -> str:
    before, last = divmod(position, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)


def _rows(rows: list[list[Any]], first_number: int, cells: list[Cell], language: Language) -> bytes:
    columns = [(_letters(position), cell) for position, cell in enumerate(cells)]
    xml = []
    for number, row in enumerate(rows, first_number):
        xml.append(f'<row r="{number}">')
        for (letters, cell), value in zip(columns, row, strict=True):
            if value is not None:
                xml.append(f'<c r="{letters}{number}"{cell(value, language)}</c>')
        xml.append("</row>")
    return "".join(xml).encode()


def _cell_for(column: ResultColumn, formats: list[str], language: Language) -> Cell:
    """Adds to `formats` the one that the column needs."""
    if column.type == "money":
        return _money
    if column.type in NUMBER_TYPES and column.format:
        symbol = get_currency_symbol(column.format, LOCALES[language])
        code = _NOTED_FORMATS.get(column.format) or f'"{symbol}" #,##0.00'
        formats += [code] * (code not in formats)
        return partial(_number, style=FIRST_NUMBER_STYLE + formats.index(code))
    if column.type in NUMBER_TYPES:
        return _number
    if column.type in MOMENT_TYPES:
        return _moment
    by_type: dict[str, Cell] = {"boolean": _boolean, "interval": _duration}
    return by_type.get(column.type, _text)


def _money(text: str, language: Language) -> str:
    return _number(f"{money_amount(text):f}", language)


def _duration(value: str, language: Language) -> str:
    """A month has no one length, and Excel shows no time below zero: those stay text."""
    parts = interval_parts(value)
    if not parts or not parts.keys() <= _IN_A_DAY.keys() or min(parts.values()) < 0:
        return _text(value, language)
    return f' s="{_DURATION_STYLE}"><v>{sum(float(n) / _IN_A_DAY[unit] for unit, n in parts.items())!r}</v>'


def _heading(name: str, language: Language) -> str:
    return f' s="{BOLD_STYLE}"{_text(name, language)}'


def _text(value: Any, _language: Language) -> str:
    text = as_text(value)
    # Excel counts in UTF-16, where an emoji is two characters.
    if len(text) * 2 > MAX_CELL_CHARS and len(text.encode("utf-16-le")) > MAX_CELL_CHARS * 2:
        raise ExportTooLargeError
    return f' t="inlineStr"><is><t xml:space="preserve">{_SPECIAL.sub(_escape, text)}</t></is>'


def _escape(special: re.Match[str]) -> str:
    return _ENTITIES.get(special[0]) or f"_x{ord(special[0]):04X}_"


def _boolean(value: bool, _language: Language) -> str:
    return f' t="b"><v>{value:d}</v>'


def _number(number: int | float | str, language: Language, style: int = 0) -> str:
    if isinstance(number, float):
        return f' s="{style}"><v>{number!r}</v>'
    whole, _, fraction = str(number).lstrip("-").partition(".")
    telling = fraction.rstrip("0")
    decimals = max(len(telling), min(len(fraction), 2))
    if (
        is_finite(number)
        and len((whole + telling).lstrip("0")) <= _EXCEL_DIGITS
        and decimals <= _MAX_DECIMALS
    ):
        return f' s="{style or FIRST_NUMBER_STYLE + decimals}"><v>{number}</v>'
    # A quotient has more decimals than Excel holds, and more than its format shows.
    if style and is_finite(number) and len(whole) + 2 <= _EXCEL_DIGITS:
        return f' s="{style}"><v>{number}</v>'
    return _text(str(number).replace(".", DECIMAL_MARKS[language]), language)


def _moment(value: str, language: Language) -> str:
    moment = local_moment(value)
    if not moment or moment < _FIRST_SAFE_DAY:
        return _text(moment or value, language)
    days = (datetime.fromisoformat(moment) - _EPOCH) / _DAY
    return f' s="{_MOMENT_STYLE if " " in moment else _DAY_STYLE}"><v>{days!r}</v>'
