"""What each name in a statement stands for. All of it is worked out only when asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from postgast import pg_query_pb2 as pg

from prosa.catalog.measures import metric_of
from prosa.catalog.model import Catalog, Column, Metric, Table
from prosa.catalog.references import cte_references
from prosa.postgres.expressions import call_name, children, conjuncts, has_aggregate, walk
from prosa.postgres.parsing import Statement, names, unwrap
from prosa.postgres.quoting import quote_name

T = TypeVar("T")


@dataclass(eq=False)
class Relation:
    """One item of a FROM clause: a table, a query, or something that is not looked into."""

    alias: str
    columns: Mapping[str, Any] = field(default_factory=dict)
    """A table's `Column`s, or what a query's outputs are made of."""
    table: Table | None = None
    query: Scope | None = None
    item: Any = None
    """Its node in the FROM clause."""
    optional: bool = False
    """Whether an outer join may fill it with NULLs."""

    @property
    def opaque(self) -> bool:
        """Whether it may have columns that are not listed."""
        return not self.table and (not self.query or self.query.has_unknown_outputs)


class BoundColumn(NamedTuple):
    relation: Relation
    name: str

    @property
    def sql(self) -> str:
        prefix = f"{quote_name(self.relation.alias)}." if self.relation.alias else ""
        return prefix + quote_name(self.name)

    @property
    def definition(self) -> Any:
        """A `Column`, or the `BoundColumn` or expression that a subquery gives this name to."""
        return self.relation.columns[self.name]

    @property
    def origin(self) -> tuple[Table, Column] | None:
        """The stored column that it shows unchanged, through any CTEs and subqueries."""
        current = self
        while isinstance(current.definition, BoundColumn):
            current = current.definition
        return (current.relation.table, current.definition) if current.relation.table else None

    @property
    def branches(self) -> list[Any]:
        """What each branch of a UNION makes it of. Without one, its only definition."""
        if not (query := self.relation.query) or not query.select.HasField("larg"):
            return [self.definition]
        place, width = list(self.relation.columns).index(self.name), len(self.relation.columns)
        return [list(one.outputs.values())[place] for one in query.branches if len(one.outputs) == width]

    @property
    def origins(self) -> list[tuple[Table, Column]]:
        """As `origin`, and through each branch of a UNION."""
        if not (query := self.relation.query):
            return [(self.relation.table, self.definition)] if self.relation.table else []

        def beneath() -> list[tuple[Table, Column]]:
            shown = (one for one in self.branches if isinstance(one, BoundColumn))
            return list(dict.fromkeys(origin for one in shown for origin in one.origins))

        return query.binding.remember(f"origins of {self.name}", self.relation, beneath)


class Binding:
    """A whole statement. Nodes are told apart by identity, which holds while the statement lives."""

    def __init__(self, statement: Statement, catalog: Catalog) -> None:
        self.statement = statement
        self.catalog = catalog
        self._remembered: dict[tuple[str, int], Any] = {}
        self._fields: dict[int, BoundColumn | None] = {}
        self._origins: dict[int, list[tuple[Table, Column]]] = {}

    def remember(self, fact: str, subject: object, work_out: Callable[[], T]) -> T:
        """CTEs that read one another twice would otherwise take exponential time."""
        if (key := (fact, id(subject))) not in self._remembered:
            self._remembered[key] = work_out()
        return self._remembered[key]  # type: ignore[no-any-return]

    def ancestors(self, node: Any) -> Iterator[Any]:
        """Nearest first."""
        while node is not self.statement.tree:
            yield (node := self._parents[id(node)])

    @property
    def top(self) -> Scope:
        return self.scope_of(self.statement.tree)

    def scope_of(self, node: Any) -> Scope:
        """The SELECT that a node is, or stands in."""
        if len(self.statement.nodes["SelectStmt"]) == 1:
            node = self.statement.tree
        elif type(node) is not pg.SelectStmt:
            node = next(ancestor for ancestor in self.ancestors(node) if type(ancestor) is pg.SelectStmt)
        return self.remember("scope", node, lambda: Scope(node, self))

    def field(self, node: Any) -> BoundColumn | None:
        """The one column that a reference stands for."""
        if type(node) is not pg.ColumnRef:
            return None
        if id(node) not in self._fields and id(node) not in self._metric_names:
            scope = self.scope_of(node)
            found = scope.candidates(node)
            merged = len(found) > 1 and found[0].name in scope.merged_columns
            self._fields[id(node)] = found[0] if len(found) == 1 or merged else None
        return self._fields.get(id(node))

    def metric(self, node: Any) -> Metric | None:
        """The one that a `MEASURE(name)` stands for."""
        return metric_of(node, self.catalog)

    @cached_property
    def _metric_names(self) -> set[int]:
        """A metric may have the name of a column, and is not one."""
        calls = self.statement.nodes["FuncCall"] if self.catalog.metrics else ()
        return {id(unwrap(call.args[0])) for call in calls if self.metric(call)}

    def origin(self, node: Any) -> tuple[Table, Column] | None:
        return found.origin if (found := self.field(node)) else None

    def origins(self, node: Any) -> list[tuple[Table, Column]]:
        if type(node) is not pg.ColumnRef:
            return []
        if id(node) not in self._origins:
            self._origins[id(node)] = found.origins if (found := self.field(node)) else []
        return self._origins[id(node)]

    @cached_property
    def ctes(self) -> dict[int, Any]:
        return cte_references(self.statement)

    @cached_property
    def _parents(self) -> dict[int, Any]:
        nodes = (node for same_type in list(self.statement.nodes.values()) for node in same_type)
        return {id(child): node for node in nodes for child in children(node)}


class Scope:
    """One SELECT, with what its FROM clause offers."""

    def __init__(self, select: Any, binding: Binding) -> None:
        self.select = select
        self.binding = binding
        self.joins: list[tuple[Any, list[Relation], list[Relation]]] = []
        """Each join, with the relations on its left and on its right."""
        self.relations = [found for item in select.from_clause for found in self._read(unwrap(item))]

    def candidates(self, reference: Any) -> list[BoundColumn]:
        """The columns that a reference could be, in the nearest scope that may have one."""
        *path, name = names(reference.fields)
        named = [relation for relation in self.relations if not path or relation.alias == path[-1]]
        found = [BoundColumn(relation, name) for relation in named if name in relation.columns]
        if found or (path and named) or any(relation.opaque for relation in named) or not self.outer:
            return found
        return self.outer.candidates(reference)

    @cached_property
    def outer(self) -> Scope | None:
        """The scope whose columns this one may also name."""
        for ancestor in self.binding.ancestors(self.select):
            if type(ancestor) is pg.SubLink or (type(ancestor) is pg.RangeSubselect and ancestor.lateral):
                return self.binding.scope_of(ancestor)
        return None

    @cached_property
    def branches(self) -> list[Scope]:
        """The plain SELECTs that a UNION or the like is made of. A plain one is its own."""
        if not self.select.HasField("larg"):
            return [self]
        sides = map(self.binding.scope_of, (self.select.larg, self.select.rarg))
        return [branch for side in sides for branch in side.branches]

    @cached_property
    def targets(self) -> list[Any]:
        return [unwrap(target) for target in self.select.target_list]

    @cached_property
    def outputs(self) -> dict[str, Any]:
        """Each output's `BoundColumn` or expression, by name; None under UNION and the like."""
        if self.select.HasField("larg"):
            return dict.fromkeys(self.binding.scope_of(self.select.larg).outputs)
        outputs: dict[str, Any] = {}
        for place, target in enumerate(self.targets):
            value = unwrap(target.val)
            *path, name = names(value.fields) if type(value) is pg.ColumnRef else [self._named(value) or None]
            if name == "":
                starred = (found for found in self.relations if not path or found.alias == path[-1])
                outputs |= {
                    column: BoundColumn(found, column) for found in starred for column in found.columns
                }
            else:
                outputs[target.name or name or f"?{place}"] = self.binding.field(value) or value
        return outputs

    @cached_property
    def has_unknown_outputs(self) -> bool:
        if self.select.HasField("larg"):
            return self.binding.scope_of(self.select.larg).has_unknown_outputs
        return bool(self.select.values_lists) or (self.has_star and any(r.opaque for r in self.relations))

    @cached_property
    def has_star(self) -> bool:
        return any(names(target.val.column_ref.fields)[-1:] == [""] for target in self.targets)

    @cached_property
    def merged_columns(self) -> set[str]:
        return {name for join, _, _ in self.joins for name in names(join.using_clause)}

    @cached_property
    def filters(self) -> list[Any]:
        """The conditions of WHERE."""
        return conjuncts(unwrap(self.select.where_clause))

    @cached_property
    def group_keys(self) -> list[Any]:
        keys = map(unwrap, self.select.group_clause)
        return [key if self.binding.field(key) else self.output_meant_by(key) for key in keys]

    @cached_property
    def is_grouped(self) -> bool:
        select = self.select
        return bool(select.group_clause or select.HasField("having_clause")) or has_aggregate(select)

    def output_meant_by(self, key: Any) -> Any:
        """The expression that a position or alias in ORDER BY stands for; any other key is itself."""
        if type(key) is pg.A_Const and 0 < key.ival.ival <= len(self.targets) and not self.has_star:
            return unwrap(self.targets[key.ival.ival - 1].val)
        if type(key) is pg.ColumnRef and len(key.fields) == 1:
            for target in self.targets:
                if (target.name or self._named(unwrap(target.val))) == names(key.fields)[0]:
                    return unwrap(target.val)
        return key

    def fields_in(self, node: Any) -> set[BoundColumn]:
        """The columns of this scope that an expression reads, in its subqueries too."""
        parts = [node] if type(node) in (pg.ColumnRef, pg.A_Const) else walk(node, stop_at=())
        found = map(self.binding.field, parts)
        return {column for column in found if column and column.relation in self.relations}

    def _named(self, value: Any) -> str:
        """What a call's output is called when it has no alias."""
        return metric.name if (metric := self.binding.metric(value)) else call_name(value)

    def _read(self, item: Any) -> list[Relation]:
        if type(item) is pg.RangeTableSample:
            return self._read(unwrap(item.relation))
        alias = item.alias.aliasname
        if type(item) is pg.JoinExpr and not alias:
            left, right = self._read(unwrap(item.larg)), self._read(unwrap(item.rarg))
            optional = {pg.JOIN_LEFT: right, pg.JOIN_RIGHT: left, pg.JOIN_FULL: left + right}
            for relation in optional.get(item.jointype, []):
                relation.optional = True
            self.joins.append((item, left, right))
            return left + right
        if type(item) is pg.RangeSubselect and not item.lateral:
            return [self._derived(item, alias, unwrap(item.subquery), item.alias.colnames)]
        if type(item) is not pg.RangeVar:
            return [Relation(alias)]
        alias = alias or item.relname
        if cte := self.binding.ctes.get(item.location):
            # Following a recursive reference would never end.
            if cte.location > item.location or any(cte is above for above in self.binding.ancestors(item)):
                return [Relation(alias)]
            return [
                self._derived(item, alias, unwrap(cte.ctequery), item.alias.colnames or cte.aliascolnames)
            ]
        table = self.binding.catalog.resolve(item.schemaname, item.relname)
        if not table or item.alias.colnames:
            return [Relation(alias)]
        return [Relation(alias, table.columns, table, item=item)]

    def _derived(self, item: Any, alias: str, select: Any, renamed: Any) -> Relation:
        query = self.binding.scope_of(select)
        labels = [*names(renamed), *list(query.outputs)[len(renamed) :]]
        return Relation(
            alias, dict(zip(labels, query.outputs.values(), strict=False)), query=query, item=item
        )
