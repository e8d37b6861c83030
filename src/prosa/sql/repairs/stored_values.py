"""Values that the data keeps in another form: a flag as S and N, a label behind its key, another spelling."""

from collections.abc import Iterator
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.model import Column, Table
from prosa.language.folding import fold
from prosa.postgres.expressions import is_comparison, number_literal, operands, operator, text_literal
from prosa.postgres.quoting import quote_name, quote_text
from prosa.sql.probes import finds_rows, is_stored, sample_of
from prosa.sql.repairs.failed_query import FailedQuery, UnrepairableError
from prosa.sql.repairs.text import Edit
from prosa.sql.spellings import is_no_and_yes, stored_spellings

# In a code or a number, punctuation tells values apart: A and A-, 1.5 and 15.
_MIN_LETTERS_OF_A_NAME = 4


def spell_yes_or_no(failure: FailedQuery) -> Iterator[Edit]:
    """`ativo = 1`, where the column holds S and N and nothing else."""
    for value, table, column in _compared_values(failure, list(failure.blamed("A_Expr"))):
        written = str(int(value.boolval.boolval)) if value.HasField("boolval") else number_literal(value)
        if column.kind != "text" or written not in ("0", "1"):
            continue
        rows = failure.probe(f"SELECT DISTINCT value FROM {sample_of(table, column)} LIMIT 3")
        pair = sorted(failure.reveal(stored for [stored] in rows or ()), key=fold)
        if not is_no_and_yes(pair):
            continue
        others = f"{column.sql_name} NOT IN ({', '.join(map(quote_text, pair))})"
        if finds_rows(failure.probe, f"SELECT FROM {table.sql_name} WHERE {others}") is False:
            yield failure.replace(value, quote_text(pair[int(written)]))


def look_up_key_by_label(failure: FailedQuery) -> Iterator[Edit]:
    """`pais_id = 'Chile'`, where one row of the table that the key refers to is called that."""
    blamed = list(failure.blamed("A_Const"))
    for value, table, column in _compared_values(failure, failure.nodes("A_Expr")):
        text = text_literal(value) or ""
        keys = [key for key in table.foreign_keys if key.columns == (column.name,)]
        if not any(value is one for one in blamed) or len(keys) != 1 or not any(map(str.isalpha, text)):
            continue
        if not (target := failure.catalog.tables.get(keys[0].target)):
            continue
        labels = [
            f"{label.sql_name} = {quote_text(spelling)}"
            for label in target.columns.values()
            if label.kind == "text" and (spelling := _only_spelling(text, target, label, failure))
        ]
        if len(labels) == 1:
            rows = f"FROM {target.sql_name} WHERE {labels[0]}"
            if failure.probe(f"SELECT count(*) {rows}") == [[1]]:
                yield failure.replace(value, f"(SELECT {quote_name(keys[0].target_columns[0])} {rows})")


def respell_literals(failure: FailedQuery) -> Iterator[Edit]:
    """`cidade = 'sao paulo'`, which no row has, where the data has one such value."""
    for value, table, column in _compared_values(failure, failure.nodes("A_Expr")):
        text = text_literal(value)
        if not text or column.kind != "text" or is_stored(failure.probe, table, column, text) is not False:
            continue
        if spelling := _only_spelling(text, table, column, failure):
            yield failure.replace(value, quote_text(spelling))


def _only_spelling(text: str, table: Table, column: Column, failure: FailedQuery) -> str | None:
    found = stored_spellings(failure.probe, table, column, text)
    if len(found) > 1:
        raise UnrepairableError
    if found != [text] and not failure.reveal(found):
        return None
    is_name = sum(map(str.isalpha, text)) >= _MIN_LETTERS_OF_A_NAME and not any(map(str.isdigit, text))
    return found[0] if is_name or fold(found[0]).strip() == fold(text).strip() else None


def _compared_values(failure: FailedQuery, operations: list[Any]) -> Iterator[tuple[Any, Table, Column]]:
    """Each literal that `=`, `<>` or IN compares with a stored column."""
    for operation in operations:
        if is_comparison(operation) and operator(operation) in ("=", "<>"):
            left, values = operands(operation)
            if origin := failure.binding.origin(left):
                yield from ((value, *origin) for value in values if type(value) is pg.A_Const)
