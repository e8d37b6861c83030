"""Clauses, operators and type names of other dialects."""

import re
from collections.abc import Iterator
from itertools import islice

from prosa.postgres.expressions import call_name, number_literal, operands, operator
from prosa.postgres.parsing import names
from prosa.sql.repairs.failed_query import FailedQuery
from prosa.sql.repairs.text import MAX_PLACES, Edit, find, own_level

TYPE_NAMES = {
    "datetime": "timestamp",
    "datetime2": "timestamp",
    "double": "double precision",
    "float64": "double precision",
    "int64": "bigint",
    "number": "numeric",
    "nvarchar": "varchar",
    "signed": "bigint",
    "string": "text",
    "tinyint": "smallint",
    "unsigned": "bigint",
    "varchar2": "varchar",
}
_UNIT = "second|minute|hour|day|week|month|year"

# Each applies everywhere, once the error lies in one of its matches.
_RESPELLINGS = {
    r"==": "=",
    r"\s?<=>\s?": " IS NOT DISTINCT FROM ",
    r"\bnot\s++(?:regexp|rlike)\b": "!~*",
    r"(?<!not\s)\b(?:regexp|rlike)\b": "~*",
    r"\bminus(?=\s*+\(?\s*+select\b)\s*+(\(?\s*+select)": r"EXCEPT \1",
    r"\b(?:sysdate|systimestamp)\b(?!\s*+\()": "LOCALTIMESTAMP",
    r"\bfrom\s++dual\b": "FROM (SELECT) AS dual",
    rf"\binterval\s++(-?\d+)\s++({_UNIT})\b": r"INTERVAL '\1 \2'",
    rf"\binterval\s++([a-z_][\w.]*+)\s++({_UNIT})\b": r"\1 * INTERVAL '1 \2'",
    r"\s++with\s*+\(\s*+nolock\s*+\)": "",
    r"\bn?varchar\s*+\(\s*+max\s*+\)": "text",
    r"(?<=[\w)])\s++mod\s++(?=\w)": " % ",
    r"\bcross\s++apply\b": "CROSS JOIN LATERAL",
    r"\bgroup\s++by\s++([\w.,\s]+?)\s++with\s++rollup\b": r"GROUP BY ROLLUP (\1)",
}
_SET_OPERATION = r"\b(?:union|intersect|except|minus)\b"


def respell(failure: FailedQuery) -> Iterator[Edit]:
    for pattern, replacement in _RESPELLINGS.items():
        matches = list(find(pattern, failure.masked))
        # The parser may take the word for an alias, and stumble only on the next.
        if any(failure.is_within(match.start(), match.end() + 2) for match in matches):
            yield from (Edit(*match.span(), match.expand(replacement)) for match in matches)


def rename_types(failure: FailedQuery) -> Iterator[Edit]:
    pattern = rf"(?:\bas\s|::)\s*+(({'|'.join(TYPE_NAMES)})(?:\s++int(?:eger)?)?)\b(?!\s++precision)"
    for match in find(pattern, failure.masked):
        if failure.is_within(*match.span(1)):
            yield Edit(*match.span(1), TYPE_NAMES[match[2].lower()])


def turn_top_into_limit(failure: FailedQuery) -> Iterator[Edit]:
    clause = r"top(?:\s++(\d++)|\s*+\((\d++)\))\s*+(with\s++ties\s++)?+"
    tops = find(rf"\bselect\s++(?:distinct\s++)?({clause})(?!percent\b)", failure.masked)
    for top in islice(tops, MAX_PLACES):
        rest = own_level(failure.masked, top.end()).partition(";")[0].rstrip()
        # In a UNION, TOP cuts one branch and LIMIT would cut the whole.
        if not re.search(_SET_OPERATION, rest + _before_at_own_level(failure.masked, top.start()), re.I):
            count, end = top[2] or top[3], top.end() + len(rest)
            yield Edit(*top.span(1), "")
            yield Edit(end, end, f" FETCH FIRST {count} ROWS WITH TIES" if top[4] else f" LIMIT {count}")


def _before_at_own_level(masked: str, end: int) -> str:
    return own_level(masked[:end][::-1].translate(str.maketrans("()[]", ")(][")))[::-1]


def split_limit_and_offset(failure: FailedQuery) -> Iterator[Edit]:
    for limit in find(r"\blimit\s++(\d++)\s*+,\s*+(\d++)", failure.masked):
        yield Edit(*limit.span(), f"LIMIT {limit[2]} OFFSET {limit[1]}")


def move_order_into_string_agg(failure: FailedQuery) -> Iterator[Edit]:
    for call in failure.blamed("FuncCall"):
        if call_name(call) == "string_agg" and call.agg_within_group:
            start, end = failure.span(call)
            for gap in find(r"\)\s*+within\s++group\s*+\(", failure.masked[start:end]):
                yield Edit(start + gap.start(), start + gap.end(), " ")


def turn_rownum_into_limit(failure: FailedQuery) -> Iterator[Edit]:
    """Oracle counts rows before it sorts or groups them, so only a SELECT that does neither."""
    for reference in failure.blamed("ColumnRef"):
        scope = failure.binding.scope_of(reference)
        if names(reference.fields) != ["rownum"] or scope.is_grouped:
            return
        for condition in (one for one in scope.filters if operator(one) in ("<", "<=", "=")):
            left, (right, *_) = operands(condition)
            count = number_literal(right) or ""
            start, end = failure.span(condition)
            after = own_level(failure.masked, end).partition(";")[0].rstrip()
            whole = _before_at_own_level(failure.masked, start) + after
            if re.search(rf"{_SET_OPERATION}|\b(?:order|distinct|over)\b", whole, re.IGNORECASE):
                return
            if left is reference and count.isdigit() and (operator(condition) != "=" or count == "1"):
                yield Edit(start, end, "true")
                yield Edit(
                    end + len(after), end + len(after), f" LIMIT {int(count) - (operator(condition) == '<')}"
                )


def cross_joins_without_condition(failure: FailedQuery) -> Iterator[Edit]:
    """SQLite and MySQL let the condition come later. With nothing after it, the text was cut off."""
    table = r"""[\w."#]++(?:\s++(?:as\s++)?(?!(?:inner|join|where|on|using)\b)\w++)?+"""
    for join in find(rf"\b(\w++)\s++(join)\s++(?={table}\s++(?:inner|join|where)\b)", failure.masked):
        if join[1].lower() not in ("left", "right", "full", "outer", "cross", "natural"):
            yield Edit(join.start(1 if join[1].lower() == "inner" else 2), join.end(2), "CROSS JOIN")
