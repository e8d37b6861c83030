"""A worksheet with real numbers and dates, wherever Excel can hold them without loss."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import IO, Any

from xlsxwriter import Workbook

from prosa.cancellation import Cancellation
from prosa.exports.cells import DECIMAL_MARKS, ExportTooLargeError, as_text, is_finite, local_moment
from prosa.formats import MOMENT_TYPES, NUMBER_TYPES
from prosa.messages import Language
from prosa.results import Result

MAX_ROWS = 1_048_575
MAX_CELL_CHARS = 32_767

_EXCEL_DIGITS = 15
_MAX_DECIMALS = 30
_EPOCH = datetime.fromisoformat("1899-12-30")
# Excel has no days before 1900, and believes in 29 February of that year.
_FIRST_SAFE_DAY = "1900-03-01"
_DATE_FORMATS: dict[Language, str] = {"pt-BR": "dd/mm/yyyy", "en": "yyyy-mm-dd"}
_MIN_WIDTH, _MAX_WIDTH = 10, 60

WriteCell = Callable[[int, int, Any], object]


class _Exact(float):
    """XlsxWriter prints 16 digits of a number, and a double may need 17."""

    def __format__(self, _spec: str) -> str:
        return repr(self)


def write_xlsx(
    batches: Iterable[Result], file: IO[bytes], language: Language, scratch: Path, cancellation: Cancellation
) -> None:
    """Rows go through a folder made in `scratch`, not through memory. Raises `ExportTooLargeError`."""
    with tempfile.TemporaryDirectory(prefix="export-", dir=scratch) as folder:
        book = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet = _Sheet(book, language)
        try:
            for batch in _counted_first(batches, folder):
                cancellation.check()
                sheet.append(batch)
        except BaseException:
            sheet.discard()
            raise
        book.close()


def _counted_first(batches: Iterable[Result], folder: str) -> Iterator[Result]:
    """Reading is ten times faster than writing cells: the query ends early, and so does a refusal."""
    with tempfile.TemporaryFile(dir=folder) as waiting:
        rows = 0
        for batch in batches:
            if (rows := rows + len(batch.rows)) > MAX_ROWS:
                raise ExportTooLargeError
            pickle.dump(batch, waiting)
        end = waiting.tell()
        waiting.seek(0)
        while waiting.tell() < end:
            yield pickle.load(waiting)


class _Sheet:
    def __init__(self, book: Any, language: Language) -> None:
        self._sheet = book.add_worksheet()
        self._decimal_mark = DECIMAL_MARKS[language]
        self._bold = book.add_format({"bold": True})
        self._day = book.add_format({"num_format": _DATE_FORMATS[language]})
        self._moment = book.add_format({"num_format": f"{_DATE_FORMATS[language]} hh:mm:ss"})
        # Excel's general format shows twelve digits and more as 1,23E+11.
        patterns = ["0", *(f"#,##0.{'0' * decimals}" for decimals in range(1, _MAX_DECIMALS + 1))]
        self._by_decimals = [book.add_format({"num_format": pattern}) for pattern in patterns]
        self._writers: list[WriteCell] | None = None
        self._rows = 0

    def append(self, batch: Result) -> None:
        if self._writers is None:
            self._write_header(batch)
            self._writers = [self._writer_for(column.type) for column in batch.columns]
        for row, values in enumerate(batch.rows, self._rows + 1):
            for column, value in enumerate(values):
                if value is not None:
                    self._writers[column](row, column, value)
        self._rows += len(batch.rows)

    def discard(self) -> None:
        self._sheet.row_data_fh.close()

    def _write_header(self, batch: Result) -> None:
        self._sheet.freeze_panes(1, 0)
        for position, column in enumerate(batch.columns):
            # A number or a date in too narrow a column shows as ####.
            longest = max(len(str(row[position])) for row in batch.rows) if batch.rows else 0
            width = max(_MIN_WIDTH, len(column.name), longest) + 6
            self._sheet.set_column(position, position, min(width, _MAX_WIDTH))
            self._write_text(0, position, column.name, self._bold)

    def _writer_for(self, column_type: str) -> WriteCell:
        if column_type in NUMBER_TYPES:
            return self._write_number
        if column_type in MOMENT_TYPES:
            return self._write_moment
        return self._sheet.write_boolean if column_type == "boolean" else self._write_text

    def _write_text(self, row: int, column: int, value: Any, style: object = None) -> None:
        text = as_text(value)
        # Excel counts in UTF-16, where an emoji is two characters.
        if len(text) * 2 > MAX_CELL_CHARS and len(text.encode("utf-16-le")) > MAX_CELL_CHARS * 2:
            raise ExportTooLargeError
        if not (text.startswith("<r>") and text.endswith("</r>")):
            self._sheet.write_string(row, column, text, style)
        # XlsxWriter would take this for its own markup, and put it in the file unescaped.
        elif self._sheet.write_rich_string(row, column, text[0], text[1], text[2:]):
            raise ExportTooLargeError

    def _write_number(self, row: int, column: int, number: int | float | str) -> None:
        if isinstance(number, float):
            self._sheet.write_number(row, column, _Exact(number))
            return
        whole, _, fraction = str(number).lstrip("-").partition(".")
        decimals = max(len(fraction.rstrip("0")), min(len(fraction), 2))
        digits = len((whole + fraction.rstrip("0")).lstrip("0"))
        if is_finite(number) and digits <= _EXCEL_DIGITS and decimals <= _MAX_DECIMALS:
            self._sheet.write_number(row, column, float(number), self._by_decimals[decimals])
        else:
            self._write_text(row, column, str(number).replace(".", self._decimal_mark))

    def _write_moment(self, row: int, column: int, value: str) -> None:
        moment = local_moment(value)
        if moment and moment >= _FIRST_SAFE_DAY:
            days = (datetime.fromisoformat(moment) - _EPOCH) / timedelta(days=1)
            self._sheet.write_number(row, column, _Exact(days), self._moment if " " in moment else self._day)
        else:
            self._write_text(row, column, moment or value)
