"""What runs on PostgreSQL too, but means something else in the dialect that the query gave away."""

import re
from collections.abc import Iterator

from postgast import pg_query_pb2 as pg

from prosa.postgres.expressions import arguments, call_name, cast_type, is_pattern_match, number_literal
from prosa.postgres.parsing import unwrap
from prosa.sql.repairs.failed_query import FailedQuery
from prosa.sql.repairs.text import Edit, find
from prosa.sql.value_kinds import kind_of, may_be_null

_SQL_SERVER = r"\bselect\s+(?:distinct\s+)?top\b|\b(?:getdate|datepart|charindex)\s*\(|\bconvert\s*\(\s*int\b"
# A sign of a dialect, with what has no one translation there.
_UNSETTLED = (
    (f"`|{_SQL_SERVER}", r"\^|\blog\s*\("),
    (r"\b(?:iff|zeroifnull|div0|to_varchar|dateadd)\s*\(", r"\bdayofweek\s*\("),
)
_TRUNCATES_IN_A_CAST = re.compile(rf"{_SQL_SERVER}|\b(?:julianday|strftime)\s*\(", re.IGNORECASE)


def has_no_one_meaning(written: FailedQuery) -> bool:
    """`^` is XOR and `log` natural in MySQL; Snowflake's week starts at 0; SQL Server's LIKE has `[a-c]`."""
    masked = written.masked
    if any(any(find(sign, masked)) and any(find(construct, masked)) for sign, construct in _UNSETTLED):
        return True
    patterns = (written.sql[slice(*like.span(1))] for like in find(r"\blike\s*+n?('#*')", masked))
    return any(find(_SQL_SERVER, masked)) and any("[" in pattern for pattern in patterns)


def truncates_in_a_cast(written: FailedQuery) -> bool:
    return bool(_TRUNCATES_IN_A_CAST.search(written.masked))


def truncate_casts(failure: FailedQuery) -> Iterator[Edit]:
    """SQLite and SQL Server drop the fraction, where PostgreSQL rounds."""
    for cast in failure.nodes("TypeCast"):
        value = unwrap(cast.arg)
        is_written = failure.masked[failure.binding.statement.position_of(cast)] != ":"
        is_whole = call_name(value) in ("trunc", "floor")
        has_fraction = not is_whole and kind_of(value, failure.binding) == "number"
        if is_written and has_fraction and cast_type(cast).startswith("int"):
            yield failure.replace(value, f"trunc({failure.text(value)})")


def count_from_the_end(failure: FailedQuery) -> Iterator[Edit]:
    """`substr(cpf, -2)`, which here would be the whole text."""
    for call in (call for call in failure.nodes("FuncCall") if call_name(call) in ("substr", "substring")):
        given = arguments(call)
        if len(given) > 1 and (start := number_literal(given[1]) or "").startswith("-"):
            end = f"right({failure.text(given[0])}, {start[1:]})"
            yield failure.replace(call, f"left({end}, {failure.text(given[2])})" if given[2:] else end)


def keep_case_and_null_rules(failure: FailedQuery) -> Iterator[Edit]:
    """In SQLite, MySQL and SQL Server alike, LIKE ignores case and DESC puts NULL last."""
    binding = failure.binding
    for match in filter(is_pattern_match, failure.nodes("A_Expr")):
        start = binding.statement.position_of(match)
        if like := re.compile(r"(?:not\s+)?(like)", re.IGNORECASE).match(failure.masked, start):
            yield Edit(*like.span(1), "ILIKE")
    for bare_char in find(r"\bas\s++(char)\s*+\)", failure.masked):
        yield Edit(*bare_char.span(1), "text")
    for order in failure.nodes("SortBy"):
        if order.sortby_dir == pg.SORTBY_DESC and order.sortby_nulls == pg.SORTBY_NULLS_DEFAULT:
            key = binding.scope_of(order).output_meant_by(unwrap(order.node))
            if (type(key) is not pg.ColumnRef or binding.field(key)) and may_be_null(key, binding):
                end = failure.masked.lower().index("desc", failure.span(unwrap(order.node))[1]) + len("desc")
                yield Edit(end, end, " NULLS LAST")
