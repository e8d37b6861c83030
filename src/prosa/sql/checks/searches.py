"""The places where a query looks for a text in a stored column."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import BoundColumn, Scope
from prosa.catalog.model import Column, Table
from prosa.postgres.expressions import arguments, call_name, expression_sql, operands, operator, text_literal
from prosa.postgres.parsing import unwrap
from prosa.postgres.quoting import quote_name, quote_text
from prosa.sql.checks.review import Review
from prosa.sql.probes import finds_rows

# Each with the operator that finds what it looks for, or leaves out.
_MATCHERS = {"=": "=", "<>": "=", "~~": "LIKE", "!~~": "LIKE", "~~*": "ILIKE", "!~~*": "ILIKE"}
_WITH_ONE_VALUE = (pg.AEXPR_OP, pg.AEXPR_LIKE, pg.AEXPR_ILIKE)
_CASES = {"lower": str.lower, "upper": str.upper}


@dataclass(frozen=True, slots=True)
class Search:
    condition: Any
    subject: Any
    """The column, or an expression such as `lower(column)`."""
    field: BoundColumn
    table: Table
    column: Column
    matcher: str
    text: str

    @property
    def is_plain(self) -> bool:
        return type(self.subject) is pg.ColumnRef and self.matcher == "="

    def has_rows(self, review: Review) -> bool | None:
        """The result often tells, and then the table is not read again."""
        top = review.binding.top
        is_required = any(self.condition is one for one in top.filters) and (
            operator(self.condition) in ("=", "~~", "~~*") and self.condition.kind in _WITH_ONE_VALUE
        )
        if is_required and not review.found_nothing:
            return True
        if is_required and not review.result.rows and _has_no_other_sieve(top):
            return False
        return self.finds(review, self.text)

    def finds(self, review: Review, text: str) -> bool | None:
        """In the whole table: the other filters may rightly leave nothing."""
        rows = f"SELECT {self.column.sql_name} AS {quote_name(self.field.name)} FROM {self.table.sql_name}"
        condition = f"{expression_sql(self.subject)} {self.matcher} {quote_text(text)}"
        alias = quote_name(self.field.relation.alias or "stored")
        return finds_rows(review.probe, f"SELECT FROM ({rows}) AS {alias} WHERE {condition}")


def _has_no_other_sieve(scope: Scope) -> bool:
    is_cut = scope.select.HasField("limit_offset") or scope.select.HasField("having_clause")
    return len(scope.filters) == len(scope.relations) == 1 and bool(scope.relations[0].table) and not is_cut


def searches_in(review: Review) -> Iterator[Search]:
    for condition, subject, matcher, values in _comparisons(review):
        if not (texts := [text for text in map(_text_of, values) if text and text.strip("% ")]):
            continue
        field = review.binding.field(_column_beneath(subject))
        for origin in field.origins if field else ():
            if field and origin[1].kind == "text":
                yield from (Search(condition, subject, field, *origin, matcher, text) for text in texts)


def _comparisons(review: Review) -> Iterator[tuple[Any, Any, str, list[Any]]]:
    for operation in review.nodes("A_Expr"):
        if (matcher := _MATCHERS.get(operator(operation))) and operation.kind != pg.AEXPR_NULLIF:
            subject, values = operands(operation)
            if type(values[0]) is pg.A_ArrayExpr:
                values = [unwrap(element) for element in values[0].elements]
            elif text_literal(subject) is not None and operation.kind == pg.AEXPR_OP:
                subject, values = values[0], [subject]
            yield operation, subject, matcher, values
    for case in review.nodes("CaseExpr"):
        yield case, unwrap(case.arg), "=", [unwrap(branch.expr) for branch in arguments(case)]


def _text_of(value: Any) -> str | None:
    if change_case := _CASES.get(call_name(value)):
        return change_case(text_literal(arguments(value)[0]) or "")
    return text_literal(value)


def _column_beneath(subject: Any) -> Any:
    if type(subject) is pg.TypeCast and subject.type_name.names[-1].string.sval in ("text", "varchar"):
        return _column_beneath(unwrap(subject.arg))
    if type(subject) is pg.CoalesceExpr or call_name(subject) in (*_CASES, "btrim"):
        return _column_beneath(arguments(subject)[0])
    return subject
