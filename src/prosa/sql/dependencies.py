"""Which columns fix which others, by keys and by the equalities of a query."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import BoundColumn, Relation, Scope
from prosa.postgres.expressions import conjuncts, number_literal, operands, operator
from prosa.postgres.parsing import names, unwrap


class Equality(NamedTuple):
    left: BoundColumn
    right: BoundColumn | None
    """None for a value that is the same for every row."""
    always: bool
    """False in an outer join, where rows without a match stay."""


class Fixed(NamedTuple):
    columns: set[BoundColumn]
    relations: set[Relation]
    """Those that are left one row, and so one value in every column."""

    def includes(self, column: BoundColumn) -> bool:
        return column in self.columns or column.relation in self.relations


def equalities(scope: Scope) -> list[Equality]:
    return scope.binding.remember("equalities", scope, lambda: list(_equalities(scope)))


def _equalities(scope: Scope) -> Iterator[Equality]:
    for condition in scope.filters:
        yield from _stated_by(condition, scope, always=True)
    for join, left, right in scope.joins:
        always = join.jointype == pg.JOIN_INNER
        for condition in conjuncts(unwrap(join.quals)):
            yield from _stated_by(condition, scope, always)
        shared = [name for relation in right for name in relation.columns] if join.is_natural else []
        for name in shared or names(join.using_clause):
            for one in (relation for relation in left if name in relation.columns):
                for other in (relation for relation in right if name in relation.columns):
                    yield Equality(BoundColumn(one, name), BoundColumn(other, name), always)


def _stated_by(condition: Any, scope: Scope, always: bool) -> Iterator[Equality]:
    if operator(condition) != "=" or condition.kind not in (pg.AEXPR_OP, pg.AEXPR_IN):
        return
    left, (right, *more) = operands(condition)
    for one, other in () if more else ((left, right), (right, left)):
        if (column := scope.binding.field(one)) and column.relation in scope.relations:
            if not scope.fields_in(other):
                yield Equality(column, None, always)
            elif one is left and (partner := scope.binding.field(other)):
                yield Equality(column, partner, always)


def equal_to(column: BoundColumn, scope: Scope) -> set[BoundColumn]:
    """The columns that hold the same value in every row, itself included."""
    same = {column}
    pairs = [{left, right} for left, right, always in equalities(scope) if right and always]
    while linked := [pair for pair in pairs if pair & same and not pair <= same]:
        same.update(*linked)
    return same


def fixed_by(
    scope: Scope,
    columns: Iterable[BoundColumn] = (),
    rows: Iterable[Relation] = (),
    *,
    outer_joins: bool = True,
) -> Fixed:
    """All that has one value, given these columns and a row of these relations."""
    fixed = Fixed(set(columns), set(rows))
    links = [equality for equality in equalities(scope) if outer_joins or equality.always]
    fixed.columns.update(left for left, right, _ in links if right is None)
    while True:
        size_before = len(fixed.columns) + len(fixed.relations)
        for left, right, _ in links:
            if right and (fixed.includes(left) or fixed.includes(right)):
                fixed.columns.update((left, right))
        for relation in scope.relations:
            keys = unique_keys(relation)
            if any(all(BoundColumn(relation, name) in fixed.columns for name in key) for key in keys):
                fixed.relations.add(relation)
        if len(fixed.columns) + len(fixed.relations) == size_before:
            return fixed


def grouped_fields(scope: Scope) -> list[BoundColumn]:
    return [column for key in scope.group_keys if (column := scope.binding.field(key))]


def unique_keys(relation: Relation) -> Sequence[tuple[str, ...]]:
    """The empty key means that there is one row at most."""
    if not (query := relation.query):
        return relation.table.unique_keys if relation.table else ()
    return query.binding.remember("keys", relation, lambda: list(_keys_of_query(relation, query)))


def _keys_of_query(relation: Relation, query: Scope) -> Iterator[tuple[str, ...]]:
    select = query.select
    if select.HasField("larg") or select.values_lists:
        return
    if number_literal(unwrap(select.limit_count)) == "1":
        yield ()
    distinct_on = [
        query.output_meant_by(key) for key in map(unwrap, select.distinct_clause) if key is not None
    ]
    if distinct_on or query.is_grouped:
        keys = [query.binding.field(key) or key for key in distinct_on or query.group_keys]
        yield from _named(relation, keys)
    if select.distinct_clause:
        yield tuple(relation.columns)
    for inner in query.relations:
        if query.is_grouped or len(fixed_by(query, rows=[inner]).relations) == len(query.relations):
            for key in unique_keys(inner):
                columns = [BoundColumn(inner, name) for name in key]
                if not query.is_grouped or _fix_the_group(columns, query):
                    yield from _named(relation, columns)


def _fix_the_group(columns: list[BoundColumn], query: Scope) -> bool:
    read = (column for key in query.group_keys for column in query.fields_in(key))
    return all(map(fixed_by(query, columns).includes, read))


def _named(relation: Relation, parts: list[Any]) -> Iterator[tuple[str, ...]]:
    """The outputs that show these fields or expressions, if all are shown."""
    labels = [
        next(
            (name for name, shown in relation.columns.items() if type(shown) is type(part) and shown == part),
            "",
        )
        for part in parts
    ]
    if all(labels):
        yield tuple(labels)
