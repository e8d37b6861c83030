"""Dates that are stored as text, as numbers or in UTC, and read as if they were not."""

import re
from collections.abc import Iterator
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.forms import StoredDate
from prosa.catalog.forms.dates import is_named_as_date, may_hold_dates
from prosa.catalog.forms.model import EPOCH_UNITS
from prosa.catalog.model import Column, Table
from prosa.postgres.expressions import (
    arguments,
    call_name,
    cast_type,
    expression_sql,
    is_comparison,
    is_pattern_match,
    number_literal,
    operands,
    operator,
    text_literal,
)
from prosa.postgres.parsing import unwrap
from prosa.sql.checks.review import Doubt, Review, quoted
from prosa.sql.value_kinds import TEMPORAL, kind_of

_YEAR = re.compile(r"(?:19|20)\d\d")
_ORDERINGS = ("<", "<=", ">", ">=", "BETWEEN", "NOT BETWEEN")
_TRIMS = ("btrim", "rtrim", "ltrim")
_CUTS = ("left", "substr", "substring")
# 1980 and 2200. A bound beyond them is in another unit, or no epoch at all.
_EPOCH_SECONDS = (315_532_800, 7_258_118_400)


def misread_dates(review: Review) -> Iterator[Doubt]:
    has_a_year = _YEAR.search(review.result.sql)
    for reference in review.nodes("ColumnRef"):
        for table, column in review.binding.origins(reference):
            if not may_hold_dates(column):
                continue
            if not (has_a_year or is_named_as_date(column.name) or column.base_type.endswith("(8)")):
                continue
            value, user = _outermost(reference, review)
            if type(user) is pg.ResTarget:
                continue
            form = review.knowledge.forms.of(table).get(column.name)
            if isinstance(form, StoredDate) and (fault := _fault(value, user, form, (table, column), review)):
                fix = f"Keep to that form, or use {form.decoded(quoted(reference))}."
                yield Doubt("date_form", f"{quoted(reference)} is stored as {form.pattern}, {fault}. {fix}")


def _outermost(node: Any, review: Review) -> tuple[Any, Any]:
    """The value beneath any trimming and casts to text, and what uses it."""
    for user in review.binding.ancestors(node):
        if call_name(user) in _TRIMS or cast_type(user) in ("text", "varchar"):
            node = user
        elif type(user) is not pg.List:
            return node, user
    return node, None


def _fault(value: Any, user: Any, form: StoredDate, origin: tuple[Table, Column], review: Review) -> str:
    if call_name(user) in _CUTS:
        cut, user = _outermost(user, review)
        texts = (text_literal(other) or "" for other in _compared_with(cut, user))
        foreign = any(set(re.findall(r"[-/.]", text)) - set(form.pattern) for text in texts)
        return f"which {quoted(user)} cannot match" if foreign else ""
    if call_name(user) in ("to_date", "to_timestamp") and arguments(user)[0] is value:
        written = text_literal(arguments(user)[-1]) if len(user.args) > 1 else "epoch seconds"
        if written and written.upper()[:6] != form.pattern.upper()[:6]:
            return f"not as {written}"
        if written == "epoch seconds" != form.pattern:
            return "not in seconds"
    is_ranked = type(user) is pg.SortBy or call_name(user) in ("min", "max")
    if not form.sorts and (is_ranked or operator(user) in _ORDERINGS):
        return "which does not sort by time"
    if any(not _fits(other, user, form, review) for other in _compared_with(value, user)):
        return f"so {quoted(user)} compares unlike things"
    if operator(user) == "-" and all(review.binding.field(unwrap(s)) for s in (user.lexpr, user.rexpr) if s):
        return "" if form.pattern in EPOCH_UNITS else "so a difference is no number of days"
    if form.blanks and _takes_blank_for_a_date(value, user) and not _heeds_blanks(origin, review):
        return "with a blank or zero for none, which is not NULL and comes before any date"
    return ""


def _compared_with(value: Any, user: Any) -> list[Any]:
    if not (is_comparison(user) or is_pattern_match(user)):
        return []
    left, others = operands(user)
    return others if left is value else [left]


def _fits(other: Any, user: Any, form: StoredDate, review: Review) -> bool:
    if cast_type(other) and kind_of(unwrap(other.arg), review.binding) in TEMPORAL:
        return form.pattern.startswith("YYYY-")
    if call_name(other) == "to_char" and (pattern := text_literal(arguments(other)[-1])):
        return form.pattern.startswith(pattern.upper()) or pattern.upper().startswith(form.pattern)
    written = (text_literal(other) or number_literal(other) or "").strip()
    if not written.strip("0%"):
        return True
    if unit := EPOCH_UNITS.get(form.pattern):
        return not written.isdigit() or _EPOCH_SECONDS[0] < int(written) / unit < _EPOCH_SECONDS[1]
    mask = re.sub(r"[A-Z0-9]", "9", form.pattern.replace("HH24", "HH"))
    shape = re.sub(r"\d", "9", written.replace("T", " "))
    if is_pattern_match(user):
        return all(part in mask for part in re.split("[%_]", shape)) and (
            "%" in shape or len(shape) == len(mask)
        )
    # As text, '2026' comes before every day of 2026: right for where a range starts, or stops short.
    is_edge = operator(user) in ("<", ">=") or (operator(user) == "BETWEEN" and operands(user)[1][0] is other)
    if form.is_text and is_edge:
        return mask.startswith(shape) or shape.startswith(mask)
    return shape.startswith(mask) if form.is_text else shape == mask


def _takes_blank_for_a_date(value: Any, user: Any) -> bool:
    is_below = operator(user) in ("<", "<=") and unwrap(user.lexpr) is value
    return is_below or type(user) is pg.NullTest or call_name(user) in ("min", "count", "to_date")


def _heeds_blanks(origin: tuple[Table, Column], review: Review) -> bool:
    """Whether the query compares it with a blank, or bounds it from below."""
    for reference in review.nodes("ColumnRef"):
        if origin in review.binding.origins(reference):
            value, user = _outermost(reference, review)
            is_plain = type(user) in (pg.NullTest, pg.ResTarget, pg.SortBy, pg.SelectStmt)
            if not is_plain and not _takes_blank_for_a_date(value, user):
                return True
    return False


def utc_read_as_local(review: Review) -> Iterator[Doubt]:
    for reference in review.nodes("ColumnRef"):
        in_utc = any(column.in_utc for _, column in review.binding.origins(reference))
        if in_utc and _needs_a_zone(reference, review) and review.probe(_IS_ELSEWHERE) == [[True]]:
            yield Doubt(
                "utc_as_local",
                f"{quoted(reference)} is in UTC, and is read as local time. "
                f"Write {quoted(reference)} AT TIME ZONE 'UTC'.",
            )


_IS_ELSEWHERE = (
    "SELECT extract(timezone FROM now()) <> 0 OR extract(timezone FROM now() - interval '6 months') <> 0"
)


def _needs_a_zone(value: Any, review: Review) -> bool:
    """To be cut into days or held against a clock. Order and differences are the same in any zone."""
    user = next(node for node in review.binding.ancestors(value) if type(node) is not pg.List)
    if call_name(user) == "timezone":
        return not _speaks_of_utc(arguments(user)[0])
    if others := _compared_with(value, user):
        return not all(review.binding.field(other) or _speaks_of_utc(other) for other in others)
    if call_name(user) in ("min", "max"):
        return _needs_a_zone(user, review)
    is_cut = call_name(user) in ("date_trunc", "extract", "date_part", "to_char", "date")
    return is_cut or cast_type(user) in ("date", "time", "timestamptz")


def _speaks_of_utc(node: Any) -> bool:
    return bool(re.search(r"(?i)'(etc/)?(utc|gmt)'", expression_sql(node)))
