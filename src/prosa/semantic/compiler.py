"""The SQL of a logical query. Only what is shown is joined to many; filters on many rows use EXISTS."""

from collections import defaultdict
from collections.abc import Sequence

from prosa.catalog.model import Aggregate, Table
from prosa.postgres.quoting import quote_name
from prosa.semantic.errors import IndefiniteError
from prosa.semantic.expressions import check_sql, field_sql
from prosa.semantic.joins import Aliases, Joins, link
from prosa.semantic.logic import Absent, Check, Either, Entity, Field, LogicalQuery, Measure, Related, Sort
from prosa.semantic.routes import Route, fans_out
from prosa.semantic.schema import Schema
from prosa.semantic.stored import undeleted_sql

Filter = Check | Either | Related
_TIME_PARTS = ("day", "week", "month", "quarter", "half", "year", "weekday")


def compile_query(query: LogicalQuery, schema: Schema, names: Sequence[str]) -> str:
    """`names` are for its fields, then its measures, then its summary if it has one."""
    return Compiler(query, schema).render(names)


class Compiler:
    def __init__(self, query: LogicalQuery, schema: Schema) -> None:
        self._query = query
        self._schema = schema
        self._aliases = Aliases()
        self._joins = Joins(query.base.table, self._aliases, self._undeleted)
        measured = [measure.field for measure in query.measures if measure.field]
        parts = (*query.fields, *measured, *(sort.key for sort in query.order), *query.conditions)
        entities = [c.entity for part in parts for c in (part.checks if isinstance(part, Either) else [part])]
        self._has_one_table = all(entity == query.base for entity in entities)
        group = query.groups[0] if query.keeps_empty_groups else None
        self._kept = self._route(group) if isinstance(group, Entity) else ()

    def render(self, names: Sequence[str]) -> str:
        query = self._query
        shown = [self._field(field, keep_unmatched=self._keeps_unmatched(field)) for field in query.fields]
        outputs = [*shown, *map(self._measure, query.measures)]
        names, summary_names = names[: len(outputs)], names[len(outputs) :]
        keys = dict.fromkeys([*map(self._field, self._group_keys()), *shown]) if query.groups else {}
        order = [self._sort(sort, names) for sort in query.order or self._usual_order()]
        having = [check_sql(check, self._measure(check.subject)) for check in query.thresholds]
        conditions = self._conditions()
        where = [sql for route, sql in conditions if route[: len(self._kept)] == self._kept]
        joining = [sql for _, sql in conditions if sql not in where]
        if query.ranked and isinstance(ranked := query.order[0].key, Measure) and self._may_be_null(ranked):
            having.append(f"{self._measure(ranked)} IS NOT NULL")
        having = list(dict.fromkeys([*having, self._something_measured()]))
        listed = (
            sql if sql.endswith(f".{name}") or sql == name else f"{sql} AS {name}"
            for sql, name in zip(outputs, map(quote_name, names), strict=True)
        )
        lines = [
            f"SELECT {'DISTINCT ' * query.distinct}{', '.join(listed)}",
            *(self._joins.lines_keeping(self._kept, joining) if self._kept else self._joins.lines()),
            *_clause("WHERE", where, "\n  AND "),
            *_clause("GROUP BY", list(keys), ", "),
            *_clause("HAVING", having, " AND "),
        ]
        if query.summary:
            figure = "count(*)" if query.summary == "count" else f"avg({quote_name(names[-1])})"
            inner = "\n  ".join(lines)
            name = quote_name(summary_names[0])
            return f"SELECT {figure} AS {name}\nFROM (\n  {inner}\n) AS grouped"
        lines += _clause("ORDER BY", order, ", ")
        if query.limit:
            lines.append(
                f"FETCH FIRST {query.limit} ROWS WITH TIES" if query.ranked else f"LIMIT {query.limit}"
            )
        return "\n".join(lines)

    def _route(self, entity: Entity, start: Entity | None = None) -> Route:
        return self._schema.route(self._query, entity, start)

    def _undeleted(self, table: Table, alias: str) -> str:
        return undeleted_sql(table, alias, self._query, self._schema.forms)

    def _keeps_unmatched(self, field: Field) -> bool:
        """A list loses no row for want of a parent, nor a breakdown for a stale key, nor a sum for a null."""
        query, route = self._query, self._route(field.entity)
        is_upward = all(step.forward for step in route)
        adds_up = any(measure.starts_at_zero for measure in query.measures)
        may_lack_parent = is_upward and any(
            step.key.origin != "declared" or (step.optional and adds_up) for step in route
        )
        is_breakdown = not (query.ranked or query.thresholds or query.summary)
        return (may_lack_parent and is_breakdown) if query.measures else not query.distinct

    def _alias(self, route: Route, *, keep_unmatched: bool = False) -> str:
        return "" if self._has_one_table else self._joins.alias(route, keep_unmatched=keep_unmatched)

    def _field(self, field: Field, *, keep_unmatched: bool = False) -> str:
        return field_sql(field, self._alias(self._route(field.entity), keep_unmatched=keep_unmatched))

    def _group_keys(self) -> list[Field]:
        entities = [key for key in self._query.groups if isinstance(key, Entity)]
        sorted_by = [sort.key for sort in self._query.order if isinstance(sort.key, Field)]
        return [*(field for entity in entities for field in self._identity(entity)), *sorted_by]

    def _identity(self, entity: Entity) -> list[Field]:
        if not (fields := self._schema.identity(entity)):
            raise IndefiniteError("rows that cannot be told apart")
        return fields

    def _measure(self, measure: Measure | Field) -> str:
        assert isinstance(measure, Measure)
        base, alias = self._query.base, self._alias(())
        # After an outer join a row of nulls must not count, and the key that led away is null only there.
        first = self._kept[0] if self._kept else None
        key = first and (first.key.columns if first.forward else first.key.target_columns)[0]
        present = f"{alias}.{quote_name(key)}" if key else ""
        if metric := measure.metric:
            sql = f"MEASURE({quote_name(metric.name)})"
            return f"coalesce({sql}, 0)" if self._kept and measure.is_total else sql
        if measure.function == "median" and measure.field:
            sql = f"percentile_cont(0.5) WITHIN GROUP (ORDER BY {self._field(measure.field)})"
        elif measure.field:
            distinct = "DISTINCT " * (measure.function == "count")
            factors = " * ".join(map(self._field, filter(None, (measure.field, measure.times))))
            sql = f"{measure.function}({distinct}{factors})"
        elif any(fans_out(self._route(field.entity)) for field in self._query.fields):
            keys = [self._field(field) for field in self._identity(base)]
            if len(keys) > 1 and self._kept:
                raise IndefiniteError("a composite key of nulls would be counted")
            sql = f"count(DISTINCT {keys[0] if len(keys) == 1 else '(' + ', '.join(keys) + ')'})"
        else:
            sql = f"count({present or '*'})"
        return f"coalesce({sql}, 0)" if self._kept and measure.function != "count" else sql

    def _something_measured(self) -> str:
        """A group whose rows the metrics all leave out is no group."""
        measures = self._query.measures
        if self._kept or not self._query.groups or not all(measure.is_filtered for measure in measures):
            return ""
        parts = dict.fromkeys(part for m in measures if m.metric for part in m.metric.parts)
        if any(part.table != self._query.base.table.key for part in parts):
            return ""
        tests = [
            f"MEASURE({quote_name(part.name)}) {'> 0' if _is_count(part) else 'IS NOT NULL'}"
            for part in parts
        ]
        return f"({' OR '.join(tests)})" if len(tests) > 1 else "".join(tests)

    def _may_be_null(self, measure: Measure) -> bool:
        if measure.metric:
            return not (self._kept and measure.is_total)
        is_nullable = measure.field is not None and measure.field.column.nullable
        return is_nullable and measure.function != "count" and not self._kept

    def _usual_order(self) -> list[Sort]:
        query = self._query
        times = [f for f in query.fields if f.part in _TIME_PARTS or f in self._schema.dates(f.entity)]
        if query.groups:
            first = [Sort(field, False) for field in times if field in query.groups]
            rest = [Sort(field, False) for field in query.fields if Sort(field, False) not in first]
            return [*first, *([Sort(query.measures[0], True), *rest] if rest else [])]
        return [Sort(field, False) for field in query.fields] if query.distinct else []

    def _sort(self, sort: Sort, names: Sequence[str]) -> str:
        if isinstance(sort.key, Measure):
            key = quote_name(names[len(self._query.fields) + self._query.measures.index(sort.key)])
        else:
            key = self._field(sort.key, keep_unmatched=not self._query.ranked and not self._query.measures)
        return f"{key} DESC NULLS LAST" if sort.descending else key

    def _conditions(self) -> list[tuple[Route, str]]:
        """Each with the route of the table that it is about."""
        query = self._query
        found: list[tuple[Route, str]] = []
        branches: dict[Route, list[Filter]] = defaultdict(list)
        for condition in (*query.conditions, *self._known_values()):
            if isinstance(condition, Absent):
                owner = self._route(condition.owner)
                branch = self._route(condition.entity, condition.owner)[:1]
                filters = [Related(condition.entity), *condition.conditions]
                found.append(
                    (owner, "NOT " + self._exists(self._alias(owner), branch, filters, condition.owner))
                )
            elif branch := self._branch(condition):
                branches[branch].append(condition)
            else:
                found.append(
                    (self._route(condition.entity), self._filter(condition, self._joins, 0, query.base))
                )
        for branch, filters in branches.items():
            found.append((branch[:-1], self._exists(self._alias(branch[:-1]), branch, filters, query.base)))
        for route in dict.fromkeys([(), self._kept]):
            if undeleted := self._undeleted(
                route[-1].target if route else query.base.table, self._alias(route)
            ):
                found.append((route, undeleted))
        return found

    def _known_values(self) -> list[Check]:
        """An unknown value wins no ranking, and is no value in a list of them."""
        query = self._query
        keys = (
            [*query.groups, *(sort.key for sort in query.order)] if query.ranked or query.thresholds else []
        )
        keys += query.fields if query.distinct and len(query.fields) == 1 else ()
        fields = dict.fromkeys(key for key in keys if isinstance(key, Field) and key.column.nullable)
        return [Check(field, "missing", negated=True) for field in fields]

    def _branch(self, condition: Filter) -> Route:
        """The route up to the first step that must not be joined. Empty if there is none."""

        def of(route: Route) -> Route:
            for size, step in enumerate(route, 1):
                if route[:size] not in self._joins and (
                    step.to_many or (isinstance(condition, Related) and step.optional)
                ):
                    return route[:size]
            return ()

        parts = condition.checks if isinstance(condition, Either) else [condition]
        branches = {of(self._route(part.entity)) for part in parts}
        if len(branches) > 1:
            raise IndefiniteError("'or' across related rows")
        return branches.pop()

    def _exists(self, outer: str, branch: Route, filters: list[Filter], start: Entity) -> str:
        joins = Joins(branch[-1].target, self._aliases, self._undeleted)
        tests = [self._filter(condition, joins, len(branch), start) for condition in filters]
        tests.append(self._undeleted(branch[-1].target, joins.alias(())))
        where = " AND ".join([link(branch[-1], outer, joins.alias(())), *filter(None, tests)])
        return f"EXISTS (SELECT 1 {' '.join(joins.lines())} WHERE {where})"

    def _filter(self, condition: Filter, joins: Joins, depth: int, start: Entity) -> str:
        """`joins` starts `depth` steps along the routes from `start`."""
        if isinstance(condition, Related):
            joins.alias(self._route(condition.entity, start)[depth:])
            return ""
        tests = []
        for check in condition.checks if isinstance(condition, Either) else [condition]:
            assert isinstance(check.subject, Field)
            route = self._route(check.entity, start)[depth:]
            holds_for_no_row = check.negated != (check.operator == "missing") or isinstance(condition, Either)
            alias = "" if self._has_one_table else joins.alias(route, keep_unmatched=holds_for_no_row)
            tests.append(
                check_sql(check, field_sql(check.subject, alias), any(step.optional for step in route))
            )
        return tests[0] if len(tests) == 1 else f"({' OR '.join(tests)})"


def _is_count(part: Aggregate) -> bool:
    return part.adds_up and part.sql.startswith("count(") and not {"+", "-"} & set(part.sql.split())


def _clause(keyword: str, parts: list[str], separator: str) -> list[str]:
    parts = list(filter(None, parts))
    return [f"{keyword} {separator.join(parts)}"] if parts else []
