"""CSV as Excel expects it in each language."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from typing import IO, Any

from prosa.core.messages import Language
from prosa.core.results import Result
from prosa.presentation.exports.cells import DECIMAL_MARKS, as_text, is_finite, local_moment
from prosa.semantic.roles import MOMENT_TYPES, NUMBER_TYPES

_DELIMITERS: dict[Language, str] = {"pt-BR": ";", "en": ","}
_BOOLEANS: dict[Language, tuple[str, str]] = {"pt-BR": ("FALSO", "VERDADEIRO"), "en": ("FALSE", "TRUE")}
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
# With no name and no operator but a hyphen, it can call nothing.
_AMOUNT_OR_PHONE = re.compile(r"[+-] ?([A-Z]{0,2}[$€£] ?)?[0-9(][0-9 ().,-]*%?")


def write_csv(batches: Iterable[Result], file: IO[bytes], language: Language) -> None:
    """The first batch gives the header. The file stays open."""
    for number, batch in enumerate(batches):
        text = io.StringIO()
        writer = csv.writer(text, delimiter=_DELIMITERS[language])
        if number == 0:
            # Without the byte order mark, Excel reads the file in the machine's own code page.
            text.write("\ufeff")
            writer.writerow(_inert_text(column.name) for column in batch.columns)
        formats = [_format_for(column.type, language) for column in batch.columns]
        writer.writerows(
            [None if value is None else format(value) for format, value in zip(formats, row, strict=True)]
            for row in batch.rows
        )
        file.write(text.getvalue().encode())


def _format_for(column_type: str, language: Language) -> Callable[[Any], str]:
    if column_type in NUMBER_TYPES:
        mark = DECIMAL_MARKS[language]
        return lambda number: str(number).replace(".", mark) if is_finite(number) else _inert_text(number)
    if column_type in MOMENT_TYPES:
        return lambda moment: local_moment(moment) or _inert_text(moment)
    if column_type == "boolean":
        return _BOOLEANS[language].__getitem__
    return _inert_text


def _inert_text(value: Any) -> str:
    text = as_text(value)
    return f"'{text}" if _FORMULA.match(text) and not _AMOUNT_OR_PHONE.fullmatch(text) else text
