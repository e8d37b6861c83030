"""`real` holds seven digits: it equals few decimals, and its sums drift."""

from collections.abc import Iterator
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.postgres.expressions import call_name, is_comparison, number_literal, operands
from prosa.sql.checks.review import Doubt, Review, quoted
from prosa.sql.probes import finds_rows, is_ever_true, over_groups


def inexact_reals(review: Review) -> Iterator[Doubt]:
    for reference in review.nodes("ColumnRef"):
        for table, column in review.binding.origins(reference):
            if column.base_type != "real":
                continue
            user = next(review.binding.ancestors(reference))
            name, fix = column.sql_name, f"Write {quoted(reference)}::text::numeric."
            for number in _decimals(user):
                missed = (
                    f"{name} = ({number})::real AND {name}::text::numeric = {number} AND {name} <> {number}"
                )
                if finds_rows(review.probe, f"SELECT FROM {table.sql_name} WHERE {missed}"):
                    yield Doubt("inexact_number", f"As a real, {number} is not exactly {number}. {fix}")
            if call_name(user) == "sum" and not user.HasField("over") and _drifts(user, reference, review):
                yield Doubt("inexact_number", f"{quoted(user)} adds up in single precision. {fix}")


def _decimals(user: Any) -> list[str]:
    if not is_comparison(user):
        return []
    left, others = operands(user)
    # A list of several is cast to the column's type, and so matches.
    if user.kind == pg.AEXPR_IN and len(others) > 1:
        return []
    return [number for number in map(number_literal, (left, *others)) if number and "." in number]


def _drifts(total: Any, reference: Any, review: Review) -> bool:
    scope, value = review.binding.scope_of(total), quoted(reference)
    differs = f"abs(sum({value})::text::numeric - sum({value}::text::numeric)) >= 0.005"
    return is_ever_true(review.probe, scope, over_groups(scope, differs)) is not False
