"""Tables matched on the wrong columns, or on none."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import BoundColumn, Relation, Scope
from prosa.catalog.model import Column, ForeignKey, Table, TableKey
from prosa.language.folding import words
from prosa.postgres.expressions import conjuncts, operator, uncast
from prosa.postgres.parsing import unwrap
from prosa.postgres.quoting import quote_name
from prosa.sql.checks.review import Doubt, Review
from prosa.sql.dependencies import equalities, fixed_by
from prosa.sql.probes import finds_rows

Origin = tuple[Table, Column]
KeysOf = Callable[[TableKey], Sequence[ForeignKey]]

_MAX_SUGGESTED_KEYS = 3


def unrelated_keys(review: Review) -> Iterator[Doubt]:
    tables = review.knowledge.catalog.tables

    def stated_keys(table: TableKey) -> Sequence[ForeignKey]:
        return tables[table].foreign_keys if table in tables else ()

    if len(review.nodes("RangeVar")) < 2:
        return
    for left, right in dict.fromkeys(_matched_fields(review)):
        if left.relation is right.relation:
            continue
        one, other = left.origin, right.origin
        # Inferred keys may take a moment, so they are asked for only when the stated ones do not explain it.
        if not one or not other or _are_related(one, other, stated_keys) or _are_named_alike(one, other):
            continue
        keys_of = review.knowledge.joins.keys_of
        if _are_related(one, other, keys_of):
            continue
        paths = review.knowledge.joins.paths(one[0].key, other[0].key)
        if _are_keys_of_other_things(one, other, paths, review) or (
            review.found_nothing and _never_match(one, other, review)
        ):
            path = paths[0] if paths and len(paths[0]) <= _MAX_SUGGESTED_KEYS else ()
            known = f" The known link is {_describe(path, review)}." if path else ""
            yield Doubt("unrelated_join", f"No key relates {left.sql} to {right.sql}.{known}")


def _matched_fields(review: Review) -> Iterator[tuple[BoundColumn, BoundColumn]]:
    binding = review.binding
    for select in review.nodes("SelectStmt"):
        yield from ((left, right) for left, right, _ in equalities(binding.scope_of(select)) if right)
    # Also beneath casts, and between a subquery and the query around it.
    for operation in review.nodes("A_Expr"):
        if operator(operation) == "=" and operation.kind == pg.AEXPR_OP:
            one, other = (binding.field(uncast(unwrap(side))) for side in (operation.lexpr, operation.rexpr))
            if one and other:
                yield one, other
    for link in review.nodes("SubLink"):
        if link.sub_link_type == pg.ANY_SUBLINK and (tested := binding.field(unwrap(link.testexpr))):
            outputs = binding.scope_of(unwrap(link.subselect)).outputs.values()
            yield from ((tested, output) for output in outputs if isinstance(output, BoundColumn))


def _referred_to(origin: Origin, keys_of: KeysOf) -> set[tuple[TableKey, str]]:
    """The column, and those that it leads to through foreign keys."""
    reached, pending = set(), [(origin[0].key, origin[1].name)]
    while pending:
        if (place := pending.pop()) not in reached:
            reached.add(place)
            keys = [key for key in keys_of(place[0]) if place[1] in key.columns]
            pending += [(key.target, key.target_columns[key.columns.index(place[1])]) for key in keys]
    return reached


def _are_related(one: Origin, other: Origin, keys_of: KeysOf) -> bool:
    return bool(_referred_to(one, keys_of) & _referred_to(other, keys_of))


def _are_named_alike(one: Origin, other: Origin) -> bool:
    """`cpf` and `cpf`, or `pedido_id` and the `id` of `pedidos`. Every table has an `id`."""
    if one[1].name == other[1].name:
        return words(one[1].name) not in (["id"], ["codigo"], ["cod"], ["code"])
    return any(
        words(key.name) == ["id"]
        and any(table.name.lower().startswith(word) for word in words(column.name) if len(word) > 3)
        for (_, column), (table, key) in ((one, other), (other, one))
    )


def _are_keys_of_other_things(
    one: Origin, other: Origin, paths: Sequence[Sequence[ForeignKey]], review: Review
) -> bool:
    joins = review.knowledge.joins
    are_neighbours = any(len(path) == 1 for path in paths)

    def is_key(table: Table, column: Column) -> bool:
        is_own = column.name in table.primary_key and (len(table.primary_key) == 1 or are_neighbours)
        is_foreign = any(column.name in key.columns for key in joins.keys_of(table.key))
        return (is_own or is_foreign) and column.kind not in ("date", "timestamp")

    def has_stated_links(table: Table) -> bool:
        return any(key.origin != "inferred" for key in joins.keys_of(table.key) + joins.keys_to(table.key))

    # Where keys are declared, two counters that no key relates meet by chance.
    are_counters = all(table.kind == "table" and column.kind == "integer" for table, column in (one, other))
    is_known = paths or (are_counters and (has_stated_links(one[0]) or has_stated_links(other[0])))
    return bool(is_known) and is_key(*one) and is_key(*other)


def _never_match(one: Origin, other: Origin, review: Review) -> bool:
    first, second = (f"SELECT {column.sql_name} FROM {table.sql_name}" for table, column in (one, other))
    shared = f"{first} WHERE {one[1].sql_name} IN ({second})"
    return finds_rows(review.probe, shared) is False and all(
        finds_rows(review.probe, sql) for sql in (first, second)
    )


def _describe(path: Sequence[ForeignKey], review: Review) -> str:
    def name(table: TableKey, column: str) -> str:
        return f"{review.knowledge.catalog.tables[table].sql_name}.{quote_name(column)}"

    pairs = ((key, *pair) for key in path for pair in zip(key.columns, key.target_columns, strict=True))
    return " AND ".join(f"{name(key.table, own)} = {name(key.target, target)}" for key, own, target in pairs)


def missing_joins(review: Review) -> Iterator[Doubt]:
    """Two tables that have a key between them, and no condition. A CROSS JOIN says that it is meant."""
    for select in review.nodes("SelectStmt") if len(review.nodes("RangeVar")) > 1 else ():
        scope = review.binding.scope_of(select)
        if len(scope.relations) < 2 or any(relation.opaque for relation in scope.relations):
            continue
        if _is_a_chain_of_equalities(scope):
            continue
        group_of = _linked_groups(scope)
        for one, other in combinations(scope.relations, 2):
            if (
                one.table
                and other.table
                and one.table is not other.table
                and group_of[one] is not group_of[other]
            ):
                keys = review.knowledge.joins.between(
                    _listed(one.table, review), _listed(other.table, review)
                )
                if keys and not {one, other} & fixed_by(scope).relations:
                    detail = (
                        f"Nothing links {one.alias} to {other.alias}. Join on {_describe(keys[:1], review)}."
                    )
                    yield Doubt("missing_join", detail)


def _listed(table: Table, review: Review) -> TableKey:
    """Joins are known by business names."""
    tables = review.knowledge.catalog.tables
    if table.key in tables:
        return table.key
    return next((key for key, listed in tables.items() if listed.stored.key == table.key), table.key)


def _is_a_chain_of_equalities(scope: Scope) -> bool:
    """The usual query, which needs no closer look."""
    linked = {scope.relations[0]}
    for left, right, _ in equalities(scope):
        if right and (left.relation in linked or right.relation in linked):
            linked |= {left.relation, right.relation}
    return linked.issuperset(scope.relations)


def _linked_groups(scope: Scope) -> dict[Relation, set[Relation]]:
    conditions: list[Any] = [*scope.filters]
    links = [{left.relation, right.relation} for left, right, _ in equalities(scope) if right]
    for join, left, right in scope.joins:
        conditions += conjuncts(unwrap(join.quals))
        if not join.HasField("quals") and not join.using_clause:
            links.append({*left, *right})
    links += [{column.relation for column in scope.fields_in(one)} for one in conditions]
    group_of = {relation: {relation} for relation in scope.relations}
    for link in links:
        merged = set().union(*(group_of.get(relation, ()) for relation in link))
        group_of |= dict.fromkeys(merged, merged)
    return group_of


def captured_columns(review: Review) -> Iterator[Doubt]:
    """In `id IN (SELECT id FROM t)`, where t has no `id`, the inner one is the outer one: all rows pass."""
    for link in review.nodes("SubLink"):
        if link.sub_link_type != pg.ANY_SUBLINK:
            continue
        inner = review.binding.scope_of(unwrap(link.subselect))
        for output in inner.outputs.values():
            if isinstance(output, BoundColumn) and inner.relations and output.relation not in inner.relations:
                yield Doubt(
                    "missing_join",
                    f"The subquery after IN has no column {quote_name(output.name)}, "
                    f"so it selects the outer {output.sql}. Select the column that refers to it.",
                )
