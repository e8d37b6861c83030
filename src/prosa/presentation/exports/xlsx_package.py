"""The parts of an XLSX file (ECMA-376) around the rows of its worksheets."""

import re
import shutil
from collections.abc import Sequence
from typing import IO, NamedTuple
from xml.sax.saxutils import quoteattr
from zipfile import ZIP_DEFLATED, ZipFile

BOLD_STYLE = 1
FIRST_NUMBER_STYLE = 2

_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_KINDS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPES = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_NOT_IN_A_NAME = re.compile(r"[\\/?*\[\]:'\x00-\x1f\U00010000-\U0010ffff]")
_MAX_NAME_CHARS = 31
# Lower ids are those of Excel's own formats.
_FIRST_FORMAT_ID = 164


class Worksheet(NamedTuple):
    name: str
    rows: IO[bytes]
    """The `<row>` elements. Their styles count the number formats from `FIRST_NUMBER_STYLE`."""
    last_cell: str
    widths: Sequence[int]


def write_package(file: IO[bytes], sheets: Sequence[Worksheet], number_formats: Sequence[str]) -> None:
    paths = [f"worksheets/sheet{number}.xml" for number in range(1, len(sheets) + 1)]
    listed = "".join(
        f'<sheet name={quoteattr(name)} sheetId="{number}" r:id="rId{number}"/>'
        for number, name in enumerate(_names(sheets), 1)
    )
    kinds = [*(("worksheet", path) for path in paths), ("styles", "styles.xml")]
    parts = {
        "[Content_Types].xml": _content_types([("sheet.main", "workbook.xml"), *kinds]),
        "_rels/.rels": _relationships([("officeDocument", "xl/workbook.xml")]),
        "xl/_rels/workbook.xml.rels": _relationships(kinds),
        "xl/workbook.xml": (
            f'<workbook {_MAIN} xmlns:r="{_KINDS}"><bookViews><workbookView/></bookViews>'
            f"<sheets>{listed}</sheets></workbook>"
        ),
        "xl/styles.xml": _styles(number_formats),
    }
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as package:
        for name, xml in parts.items():
            package.writestr(name, _DECLARATION + xml)
        for path, sheet in zip(paths, sheets, strict=True):
            with package.open(f"xl/{path}", "w") as part:
                part.write((_DECLARATION + _sheet_start(sheet.last_cell, sheet.widths)).encode())
                shutil.copyfileobj(sheet.rows, part)
                part.write(b"</sheetData></worksheet>")


def _names(sheets: Sequence[Worksheet]) -> list[str]:
    """Excel refuses a file with a long, odd or repeated one."""
    names: dict[str, str] = {}
    for number, sheet in enumerate(sheets, 1):
        name = _NOT_IN_A_NAME.sub(" ", sheet.name)[:_MAX_NAME_CHARS].strip()
        while not name or name.lower() in names:
            name = f"{number} {name}"[:_MAX_NAME_CHARS].strip()
        names[name.lower()] = name
    return list(names.values())


def _content_types(kinds: Sequence[tuple[str, str]]) -> str:
    overrides = "".join(
        f'<Override PartName="/xl/{path}" ContentType="{_TYPES}.{kind}+xml"/>' for kind, path in kinds
    )
    return (
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{overrides}</Types>'
    )


def _relationships(targets: Sequence[tuple[str, str]]) -> str:
    links = "".join(
        f'<Relationship Id="rId{number}" Type="{_KINDS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'


def _styles(number_formats: Sequence[str]) -> str:
    codes = dict(enumerate(number_formats, _FIRST_FORMAT_ID))
    formats = "".join(
        f'<numFmt numFmtId="{number}" formatCode={quoteattr(code)}/>' for number, code in codes.items()
    )
    styles = "".join(
        f'<xf numFmtId="{number}" fontId="{font}" fillId="0" borderId="0" xfId="0" '
        'applyNumberFormat="1" applyFont="1"/>'
        for number, font in [(0, 0), (0, 1), *((number, 0) for number in codes)]
    )
    font = '<sz val="11"/><name val="Calibri"/>'
    return (
        f'<styleSheet {_MAIN}><numFmts count="{len(codes)}">{formats}</numFmts>'
        f'<fonts count="2"><font>{font}</font><font><b/>{font}</font></fonts>'
        '<fills count="2"><fill><patternFill patternType="none"/></fill>'
        '<fill><patternFill patternType="gray125"/></fill></fills>'
        '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
        '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
        f'<cellXfs count="{FIRST_NUMBER_STYLE + len(codes)}">{styles}</cellXfs>'
        '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
    )


def _sheet_start(last_cell: str, widths: Sequence[int]) -> str:
    columns = "".join(
        f'<col min="{number}" max="{number}" width="{width}" customWidth="1"/>'
        for number, width in enumerate(widths, 1)
    )
    return (
        f'<worksheet {_MAIN}><dimension ref="A1:{last_cell}"/><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
        f"{columns and f'<cols>{columns}</cols>'}<sheetData>"
    )
