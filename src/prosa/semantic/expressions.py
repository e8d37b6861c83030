"""SQL for one field or one check."""

from datetime import date
from decimal import Decimal

from prosa.language.calendar import Period
from prosa.language.folding import fold
from prosa.postgres.quoting import quote_text
from prosa.semantic.logic import Check, Field, Measure, Value
from prosa.semantic.stored import value_sql

_ACCENTED = "áàâãäéèêíóôõöúüçñÁÀÂÃÄÉÈÊÍÓÔÕÖÚÜÇÑ"
_PATTERNS = {"contains": "%{}%", "starts": "{}%", "ends": "%{}"}
_PARTS = {
    None: "{}",
    "age": "extract(year FROM age({}))::integer",
    "day": "{}::date",
    "week": "date_trunc('week', {})::date",
    "month": "date_trunc('month', {})::date",
    "quarter": "date_trunc('quarter', {})::date",
    "half": "to_char({0}, 'YYYY') || CASE WHEN extract(month FROM {0}) <= 6 THEN '-1' ELSE '-2' END",
    "year": "extract(year FROM {})::integer",
    "weekday": "extract(isodow FROM {})::integer",
}


def field_sql(field: Field, alias: str) -> str:
    """`alias` is empty when the statement has one table."""
    column = value_sql(field.column, f"{alias}.{field.column.sql_name}" if alias else field.column.sql_name)
    return column if (field.part, field.column.kind) == ("day", "date") else _PARTS[field.part].format(column)


def check_sql(check: Check, subject: str, is_optional: bool = False) -> str:
    """`is_optional` says that the subject may be null for want of a row, whatever its column allows."""
    column = check.subject.column if isinstance(check.subject, Field) else None
    if check.operator == "missing":
        if column and column.kind == "text":
            return f"coalesce({subject}, '') {'<>' if check.negated else '='} ''"
        return f"{subject} IS {'NOT ' * check.negated}NULL"
    may_be_null = is_optional or (column is not None and column.nullable)
    if check.values[0] is True:
        return subject + " IS NOT TRUE" * check.negated
    if check.negated and check.operator == "in" and len(check.values) == 1:
        return f"{subject} {'IS DISTINCT FROM' if may_be_null else '<>'} {_literal(check.values[0])}"
    sql = _affirmed(check, subject, column.kind if column else "number")
    # What is unknown is not the thing denied, so it stays.
    return (f"({sql}) IS NOT TRUE" if may_be_null else f"NOT ({sql})") if check.negated else sql


def _affirmed(check: Check, subject: str, kind: str) -> str:
    first = check.values[0]
    if isinstance(first, Period):
        return _period_sql(first, subject, kind)
    if check.operator in _PATTERNS:
        text = "".join("\\" + c if c in "\\%_" else c for c in fold(str(first)))
        plain = f"translate({subject}{'::text' * (kind == 'enum')}, '{_ACCENTED}', '{fold(_ACCENTED)}')"
        return f"{plain} ILIKE {quote_text(_PATTERNS[check.operator].format(text))}"
    literals = [_literal(value) for value in check.values]
    if check.operator == "between":
        return f"{subject} BETWEEN {literals[0]} AND {literals[1]}"
    if check.operator == "in":
        return f"{subject} = {literals[0]}" if len(literals) == 1 else f"{subject} IN ({', '.join(literals)})"
    return f"{subject} {check.operator} {literals[0]}"


def _period_sql(period: Period, subject: str, kind: str) -> str:
    def bound(day: date) -> str:
        return {"text": f"'{day.year}'", "integer": str(day.year), "number": str(day.year)}.get(
            kind, f"DATE '{day}'"
        )

    start, end = period.start, period.end
    if start and end and kind not in ("date", "timestamp") and end.year == start.year + 1:
        return f"{subject} = {bound(start)}"
    return " AND ".join(f"{subject} {sign} {bound(day)}" for sign, day in ((">=", start), ("<", end)) if day)


def _literal(value: Value) -> str:
    if isinstance(value, Measure):
        assert value.field
        return f"(SELECT {value.function}({field_sql(value.field, '')}) FROM {value.entity.table.sql_name})"
    return f"{value:f}" if isinstance(value, Decimal) else quote_text(str(value))
