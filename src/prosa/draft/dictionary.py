"""What the database says of itself: in comments, and in a dictionary table."""

import re
from collections import defaultdict
from contextlib import closing

from prosa.catalog.model import Table
from prosa.core.caller import OWNER
from prosa.core.errors import SetupError, ToolError
from prosa.core.text import one_line
from prosa.draft.outline import Draft
from prosa.language.folding import fold, words
from prosa.query.source import Source

_FIELDS = ("table", "column", "name", "description", "values")
_CODE = re.compile(r"(?:^|[;,|(:/.]\s*|\s)['\"]?([A-Za-z0-9*]{1,4})['\"]?\s*(?:=|\s-\s|-(?=[^\W\d]))\s*")
_MAX_TITLE_WORDS = 4
_SHORT_NAME = 5


def add_comments(draft: Draft) -> None:
    """Prosa shows comments as they are. Here they name what is cryptic, and spell out codes."""
    for table in draft.tables.values():
        if _is_title(table.comment) and _is_cryptic(table.name):
            draft.name_table(table, table.comment, guess=True)
        for name, column in table.columns.items():
            title, codes = split_codes(column.comment)
            if _is_title(title) and _is_cryptic(name):
                draft.name_column(table, name, title, guess=True)
            if codes and column.kind in ("text", "integer"):
                draft.column(table, name).put("values", codes)


def split_codes(text: str) -> tuple[str, dict[str, str]]:
    """ "Situação: A=Aberto; B=Baixado" is a title and two codes."""
    title, *rest = _CODE.split(text.strip())
    codes = {code: word.strip(" ;,|.)'\"") for code, word in zip(rest[::2], rest[1::2], strict=True)}
    return (title, codes) if len(codes) > 1 and all(codes.values()) else (text, {})


def _is_cryptic(name: str) -> bool:
    """`sa1010`, `a1_nome` and `tgfcab`, but not `hire_date`."""
    letters = "".join(words(name))
    is_tagged = re.match(r"[a-z]{1,3}\d", letters) is not None
    return is_tagged or (
        len(letters) > _SHORT_NAME and len(re.findall("[aeiouy]", letters)) < len(letters) * 0.3
    )


def _is_title(text: str) -> bool:
    return 0 < len(words(text)) <= _MAX_TITLE_WORDS


def add_dictionary(draft: Draft, source: Source, sql: str) -> None:
    entries = _read(source, sql)
    by_name: dict[str, list[Table]] = defaultdict(list)
    for table in draft.tables.values():
        # Protheus lists SA1, and keeps each company's rows in SA1010, SA1020...
        names = {table.name, table.qualified_name, re.sub(r"(?<=^...)\w\w0$", "", table.name)}
        for name in map(fold, names):
            by_name[name].append(table)
    columns = {table: {fold(name): name for name in table.columns} for table in draft.tables.values()}
    matched = 0
    for entry in entries:
        tables = by_name.get(fold(entry["table"]), []) if entry["table"] else draft.tables.values()
        for table in tables:
            if name := columns[table].get(fold(entry["column"]), ""):
                title, codes = split_codes(entry["description"])
                draft.name_column(table, name, entry["name"])
                draft.column(table, name).put("description", title.strip())
                draft.column(table, name).put("values", split_codes(entry["values"])[1] or codes)
            elif entry["table"] and not entry["column"]:
                draft.name_table(table, entry["name"])
                draft.table(table).put("description", entry["description"])
            else:
                continue
            matched += 1
    if not matched:
        draft.left_out.append(f"None of the dictionary's {len(entries)} rows names a table or column.")


def _read(source: Source, sql: str) -> list[dict[str, str]]:
    entries = []
    try:
        with closing(source.export(sql, OWNER)) as batches:
            for batch in batches:
                names = [column.name for column in batch.columns]
                if set(names) - set(_FIELDS) or not {"table", "column"} & set(names):
                    raise SetupError(
                        f"The dictionary query gives {', '.join(names)}. Name its outputs with AS: "
                        '"table" or "column" or both, and any of name, description and "values".'
                    )
                cells = ([one_line(str(cell or "")).strip() for cell in row] for row in batch.rows)
                entries += [dict.fromkeys(_FIELDS, "") | dict(zip(names, row, strict=True)) for row in cells]
    except ToolError as error:
        raise SetupError(
            f"The dictionary query failed on {source.name}: {error.detail or error.kind}"
        ) from None
    return entries
