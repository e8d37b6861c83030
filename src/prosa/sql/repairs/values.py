"""Values written as another dialect lets them be."""

from collections.abc import Iterator
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import Binding
from prosa.postgres.expressions import (
    call_name,
    column_references,
    is_aggregate,
    is_comparison,
    is_pattern_match,
    operands,
    operator,
    walk,
)
from prosa.postgres.parsing import names, unwrap
from prosa.postgres.quoting import quote_text
from prosa.sql.repairs.failed_query import FailedQuery
from prosa.sql.repairs.names import name_span, spelled_like, unknown_columns
from prosa.sql.repairs.text import Edit
from prosa.sql.value_kinds import NUMERIC, kind_of


def turn_quoted_word_into_text(failure: FailedQuery) -> Iterator[Edit]:
    """Only as the value compared with a real column, so that an invented column stays an error."""
    binding = failure.binding
    for reference in unknown_columns(failure):
        start, end = name_span(failure, reference)
        if len(names(reference.fields)) > 1 or failure.sql[start] != '"':
            continue
        # From the text, since the parser cuts a name at 63 bytes.
        word = failure.sql[start + 1 : end - 1].replace('""', '"')
        subject = _compared_with(reference, binding)
        if subject is None or not any(map(binding.field, column_references(subject))):
            continue
        if kind_of(subject, binding) not in NUMERIC or word.strip("-%").replace(".", "", 1).isdigit():
            yield Edit(start, end, quote_text(word))


def _compared_with(value: Any, binding: Binding) -> Any:
    """The left side of the comparison that has this value on its right."""
    for parent in binding.ancestors(value):
        if type(parent) is pg.CaseWhen and unwrap(parent.expr) is value:
            return unwrap(next(binding.ancestors(parent)).arg)
        if is_comparison(parent) or is_pattern_match(parent):
            left, _ = operands(parent)
            return None if any(part is value for part in walk(left)) else left
        if type(parent) is not pg.List and call_name(parent) not in ("lower", "upper"):
            break
    return None


def respell_enum_label(failure: FailedQuery) -> Iterator[Edit]:
    for literal in failure.blamed("A_Const"):
        origin = failure.binding.origin(_compared_with(literal, failure.binding))
        labels = spelled_like(literal.sval.sval, origin[1].enum_labels if origin else (), str)
        if len(labels) == 1:
            yield failure.replace(literal, quote_text(labels[0]))


def turn_empty_name_into_text(failure: FailedQuery) -> Iterator[Edit]:
    """`nome <> ""`, which does not even parse."""
    start = failure.error.position or 0
    if failure.masked.startswith('""', start) and failure.masked[:start].rstrip().endswith(("=", "<>")):
        yield Edit(start, start + 2, "''")


def match_any_key_of_a_lookup(failure: FailedQuery) -> Iterator[Edit]:
    """`cliente_id = (SELECT id FROM clientes WHERE ...)` stands for a join, however many it finds."""
    binding = failure.binding
    for link in failure.nodes("SubLink"):
        equality, lookup = next(binding.ancestors(link)), binding.scope_of(unwrap(link.subselect))
        if operator(equality) != "=" or not any(one is equality for one in binding.scope_of(link).filters):
            continue
        # With ORDER BY, it is LIMIT 1 that is missing.
        is_filtered = lookup.filters and not (lookup.is_grouped or lookup.select.sort_clause)
        origin = binding.origin(unwrap(lookup.targets[0].val)) if is_filtered else None
        if origin and (origin[1].name,) == origin[0].primary_key and unwrap(equality.rexpr) is link:
            start = binding.statement.position_of(equality)
            yield Edit(start, start + 1, "IN" if failure.sql[start - 1].isspace() else " IN")


def leave_undefined_ratios_empty(failure: FailedQuery) -> Iterator[Edit]:
    """Division by zero is NULL in SQLite and MySQL. Inside an aggregate, it would leave rows out unseen."""
    binding = failure.binding
    for division in (node for node in failure.nodes("A_Expr") if operator(node) == "/"):
        divisor = unwrap(division.rexpr)
        varies = any(type(part) is pg.ColumnRef or is_aggregate(part) for part in walk(divisor, stop_at=()))
        is_guarded = type(divisor) is pg.A_Expr and divisor.kind == pg.AEXPR_NULLIF
        if varies and not is_guarded and not any(map(is_aggregate, binding.ancestors(division))):
            yield failure.replace(divisor, f"NULLIF({failure.text(divisor)}, 0)")
