"""NULL where it changes the answer without a sign."""

from collections.abc import Iterator
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import BoundColumn, Relation, Scope
from prosa.postgres.expressions import (
    arguments,
    call_name,
    column_references,
    expression_sql,
    from_sql,
    select_sql,
)
from prosa.postgres.parsing import names, unwrap
from prosa.sql.checks.review import Doubt, Review, quoted
from prosa.sql.probes import finds_rows, is_ever_true, over_groups, over_rows, with_ctes
from prosa.sql.value_kinds import may_be_null

_RANKINGS = ("row_number", "rank", "dense_rank", "first_value", "ntile")


def nulls_ranked_first(review: Review) -> Iterator[Doubt]:
    for order in review.nodes("SortBy"):
        if order.sortby_dir != pg.SORTBY_DESC or order.sortby_nulls != pg.SORTBY_NULLS_DEFAULT:
            continue
        scope = review.binding.scope_of(order)
        if _decides_a_ranking(order, scope, review) and _has_null_on_top(order, scope, review):
            yield Doubt(
                "null_ranked_first",
                f"ORDER BY {quoted(unwrap(order.node))} DESC puts NULL first. Add NULLS LAST.",
            )


def _decides_a_ranking(order: Any, scope: Scope, review: Review) -> bool:
    select = scope.select
    keys = [unwrap(key) for key in select.sort_clause]
    if any(key is order for key in keys):
        deciding = sum(unwrap(key) is not None for key in select.distinct_clause)
        is_cut = deciding > 0 or select.HasField("limit_count")
        return is_cut and any(key is order for key in keys[deciding : deciding + 1])
    owner, user, *_ = review.binding.ancestors(order)
    if type(owner) is not pg.WindowDef:
        # `(array_agg(nome ORDER BY nota DESC))[1]`
        return type(user) is pg.A_Indirection and unwrap(owner.agg_order[0]) is order
    users = (
        [call for call in review.nodes("FuncCall") if call.over.name == owner.name] if owner.name else [user]
    )
    return unwrap(owner.order_clause[0]) is order and any(call_name(one) in _RANKINGS for one in users)


def _has_null_on_top(order: Any, scope: Scope, review: Review) -> bool:
    key = scope.output_meant_by(unwrap(order.node))
    if scope.targets and not may_be_null(key, review.binding):
        return False
    place = shown_at(order, review)
    if place is not None and not scope.select.distinct_clause:
        return any(row[place] is None for row in review.result.rows[:1])
    is_of_rows = type(next(review.binding.ancestors(order))) is pg.FuncCall
    rows = (over_rows if is_of_rows else over_groups)(scope, f"({expression_sql(key)}) IS NULL")
    found = is_ever_true(review.probe, scope, rows)
    return _comes_from_nulls(key, scope, review) if found is None else found


def _comes_from_nulls(value: Any, scope: Scope, review: Review) -> bool:
    """For a query that is too slow to ask again, or cannot run apart from the one around it."""
    if call_name(value) in ("sum", "avg", "min", "max"):
        value = arguments(value)[0]
    field = value if isinstance(value, BoundColumn) else review.binding.field(value)
    if not field or field.relation.item is None:
        return False
    own = [one for one in scope.filters if _reads_only(field.relation, one, review)]
    if field.relation.optional and not own:
        return True
    where = " AND ".join([f"{field.sql} IS NULL", *(f"({expression_sql(one)})" for one in own)])
    found = finds_rows(
        review.probe, with_ctes(scope, f"SELECT {from_sql([field.relation.item])} WHERE {where}")
    )
    return review.found_nothing if found is None else found


def _reads_only(relation: Relation, condition: Any, review: Review) -> bool:
    fields = map(review.binding.field, column_references(condition))
    return all(field and field.relation is relation for field in fields)


def shown_at(order: Any, review: Review) -> int | None:
    """The column of the result that shows what the result is first sorted by."""
    scope = review.binding.top
    if not scope.select.sort_clause or unwrap(scope.select.sort_clause[0]) is not order:
        return None
    key = scope.output_meant_by(unwrap(order.node))
    field = review.binding.field(key)
    headers = [column.name for column in review.result.columns]
    if not scope.targets and type(key) is pg.A_Const:
        return int(key.ival.ival) - 1
    if scope.has_star or not scope.targets:
        name = names(key.fields)[-1] if type(key) is pg.ColumnRef else ""
        is_shown = headers.count(name) == 1 and (not scope.targets or len(scope.relations) == 1)
        return headers.index(name) if is_shown else None
    for place, value in enumerate(unwrap(target.val) for target in scope.targets):
        if value is key or (review.binding.field(value) == field if field else _is_same(value, key)):
            return place
    return None


def _is_same(one: Any, other: Any) -> bool:
    return type(one) is type(other) and expression_sql(one) == expression_sql(other)


def not_in_over_null(review: Review) -> Iterator[Doubt]:
    for link in review.nodes("SubLink"):
        if not _excludes(link, review):
            continue
        inner = review.binding.scope_of(unwrap(link.subselect))
        # Over a NULL, no row would have passed.
        conditions = (link, next(review.binding.ancestors(link)))
        is_required = any(one is own for one in review.binding.top.filters for own in conditions)
        if is_required and not review.found_nothing and not review.binding.top.fields_in(inner.select):
            continue
        if not any(may_be_null(output, review.binding) for output in inner.outputs.values()):
            continue
        nulls = f"SELECT value IS NULL FROM ({select_sql(inner.select)}) AS listed(value)"
        found = is_ever_true(review.probe, review.binding.scope_of(link), nulls)
        if found is None:
            found = any(_comes_from_nulls(output, inner, review) for output in inner.outputs.values())
        if found:
            yield Doubt(
                "not_in_null",
                f"The subquery after {quoted(unwrap(link.testexpr))} NOT IN gives a NULL, so no row passes. "
                "Use NOT EXISTS.",
            )


def _excludes(link: Any, review: Review) -> bool:
    if link.sub_link_type == pg.ALL_SUBLINK:
        return names(link.oper_name) == ["<>"]
    if link.sub_link_type != pg.ANY_SUBLINK:
        return False
    parent = next(review.binding.ancestors(link))
    return type(parent) is pg.BoolExpr and bool(parent.boolop == pg.NOT_EXPR)
