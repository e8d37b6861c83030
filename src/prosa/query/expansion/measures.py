"""`MEASURE(name)`: a metric over the rows of a group, each counted once. The right number, or an error."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import Binding, Relation, Scope
from prosa.catalog.measures import measure_calls, metric_of, qualifier_of
from prosa.catalog.model import Aggregate, Metric, Table
from prosa.core.errors import ErrorKind, ToolError
from prosa.postgres.expressions import column_references, expression_sql, is_aggregate, walk
from prosa.postgres.parsing import names, parse_statement, unwrap
from prosa.postgres.quoting import quote_name
from prosa.postgres.splicing import Splice
from prosa.query.expansion.across import refuse_uneven_sides, rows_beside
from prosa.query.expansion.repeats import doubtful_keys, may_repeat
from prosa.query.expansion.tables import Reading, Readings, Rows

_COUNTED, _COLUMN = "prosa_counted_rows", "prosa_column_{}_"
_MAX_EXTRA_NAME_BYTES = 48


def expand_measures(binding: Binding, splice: Splice, readings: Readings) -> list[str]:
    """The names of the metrics used."""
    used: dict[str, None] = {}
    for call in sorted(measure_calls(binding.statement, binding.catalog), key=lambda call: call.location):
        metric = metric_of(call, binding.catalog) or _refuse_unknown(binding)
        _Measure(call, metric, binding.scope_of(call), splice, readings).replace()
        used[metric.name] = None
    return list(used)


def _refuse_unknown(binding: Binding) -> Metric:
    known = ", ".join(quote_name(metric.name) for metric in binding.catalog.metrics)
    raise _error(f"MEASURE takes the name of one metric: {known}"[:600] if known else "There is no metric")


def _error(advice: str) -> ToolError:
    return ToolError(ErrorKind.INVALID_QUERY, f"{advice}.")


class _Measure:
    def __init__(self, call: Any, metric: Metric, scope: Scope, splice: Splice, readings: Readings) -> None:
        self._call = call
        self._metric = metric
        self._scope = scope
        self._splice = splice
        self._readings = readings
        self._tables = scope.binding.catalog.tables
        self._written = f"MEASURE({quote_name(metric.name)})"

    def replace(self) -> None:
        call, splice = self._call, self._splice
        if call.HasField("over") or call.agg_distinct or call.agg_order:
            raise _error(
                f"{self._written} takes no DISTINCT, ORDER BY or OVER. "
                f"For a share or a running total, write sum({self._written}) OVER (...)"
            )
        first = splice.at(call)
        last = closed = splice.closing(splice.name_end(first) + 1)
        if call.HasField("agg_filter"):
            last = splice.closing(closed + 2)
        self._refuse_uneven_sides()
        parts = list(map(self._part, self._metric.parts))
        is_output = any(not target.name and unwrap(target.val) is call for target in self._scope.targets)
        has_brackets = splice.kind(last + 1) == pg.ASCII_41 and splice.kind(first - 1) == pg.ASCII_40
        alias = f" AS {quote_name(self._metric.name)} " if is_output and not has_brackets else ""

        def wording() -> str:
            also = f" AND ({splice.text(closed + 4, last - 1)})" if last > closed else ""
            sql = self._metric.template.format(*(part(also) for part in parts))
            return f"({sql}){alias.rstrip() if splice.has_space_after(last) else alias}"

        splice.replace(first, last, wording)

    def _refuse_uneven_sides(self) -> None:
        tables = dict.fromkeys(self._tables[part.table] for part in self._metric.parts)
        if len(sides := list(filter(None, map(self._relation_of, tables)))) > 1:
            refuse_uneven_sides(sides, self._scope, self._written)

    def _part(self, part: Aggregate) -> Callable[[str], str]:
        """Its SQL, given what the call's own FILTER adds."""
        table, scope = self._tables[part.table], self._scope
        if not scope.relations and len(scope.binding.statement.nodes["SelectStmt"]) == 1:
            return self._over_the_whole_table(part, table)
        own = self._relation_of(table)
        relation = own or self._anchor(table)
        assert relation.table
        reading = self._readings.of(relation.item, relation.table)
        self._refuse_whole_rows(relation)
        rows = reading.rows if own else rows_beside(reading, relation, table, scope, self._written)

        def extra(hint: str, sql: str, type_name: str) -> str:
            return f"{quote_name(reading.alias)}.{quote_name(self._add(reading, rows, hint, sql, type_name))}"

        stored = table.stored.columns
        counted = extra(f"in_{part.name}", part.where or "true", "boolean")
        columns = [extra(name, quote_name(name), stored[name].base_type) for name in part.columns]
        if (template := _in_place(part.sql, part.columns)) and not may_repeat(relation, scope):
            return lambda also: template.format(*columns, counted=counted + also)
        if any(stored[name].base_type.endswith("]") for name in part.columns):
            raise _error(
                f"{self._written} reads an array, so it cannot follow these joins. Use EXISTS instead"
            )
        if _compares_groups(part.sql):
            raise _error(
                f"{self._written} compares groups, so it cannot follow these joins. Use EXISTS instead"
            )
        identity = [extra(*one) for one in self._identity(table)]
        if not template or not (keys := doubtful_keys(relation, scope)):
            return lambda also: _each_once(part, table, identity, columns, counted + also)
        # Gathering millions of rows is slow, so it is done only if a key turns out to have duplicates.
        repeats = extra("repeats", " OR ".join(_has_duplicates(*one) for one in keys), "boolean")
        return lambda also: (
            f"CASE WHEN bool_or({repeats}) "
            f"THEN {_each_once(part, table, identity, columns, f'{repeats} AND {counted}{also}')} "
            f"ELSE {template.format(*columns, counted=counted + also)} END"
        )

    def _over_the_whole_table(self, part: Aggregate, table: Table) -> Callable[[str], str]:
        if self._call.HasField("agg_filter") or self._scope.filters:
            raise _error(f"{self._written} needs {table.sql_name} in FROM")
        rows = Rows(table, table.stored.key, table.stored.columns, [part.where] if part.where else [])
        sql = f"(SELECT {part.sql} FROM ({rows.select(part.columns, {})}) AS {quote_name(table.stored.name)})"
        return lambda _: sql

    def _relation_of(self, table: Table) -> Relation | None:
        found = [
            one for one in self._scope.relations if one.table and one.table.stored.key == table.stored.key
        ]
        if len(found) > 1:
            found = [one for one in found if one.alias == qualifier_of(self._call)]
            if len(found) != 1:
                raise _error(
                    f"{table.sql_name} is in FROM more than once. "
                    f"Write MEASURE(alias.{quote_name(self._metric.name)})"
                )
        return found[0] if found else None

    def _anchor(self, absent: Table) -> Relation:
        """One that FROM does have, and that a formula of this SELECT sets beside the absent one."""
        metrics = filter(None, map(self._scope.binding.metric, walk(self._scope.select)))
        for metric in (self._metric, *metrics):
            tables = [self._tables[part.table] for part in metric.parts]
            if absent in tables and (relation := next(filter(None, map(self._relation_of, tables)), None)):
                return relation
        raise _error(
            f"{self._written} needs the table {absent.sql_name} itself in the FROM of its own SELECT"
        )

    def _refuse_whole_rows(self, relation: Relation) -> None:
        """They would show the columns that the metric adds."""
        scope = self._scope
        for reference in scope.binding.statement.nodes["ColumnRef"]:
            *path, name = names(reference.fields)
            if path:
                is_whole = path[-1] == relation.alias and not name
            elif name:
                is_whole = name == relation.alias and not scope.binding.field(reference)
                is_whole &= all(target.name != name for target in scope.targets)
                is_whole &= not scope.binding.catalog.metric(name)
            else:
                is_whole = scope.binding.scope_of(reference) is scope
            if is_whole or any(join.is_natural for join, _, _ in scope.joins):
                raise _error(
                    f"Beside {self._written}, name each column of {relation.alias}, and join with ON"
                )

    def _add(self, reading: Reading, rows: Rows, hint: str, sql: str, type_name: str) -> str:
        """Under a name that the query does not mention, and so cannot read."""
        if known := next((name for name, extra in rows.extras.items() if extra[0] == sql), None):
            return known
        name = "_" + hint.encode()[:_MAX_EXTRA_NAME_BYTES].decode(errors="ignore")
        taken = {
            *self._readings.mentioned,
            *(n for one in (reading.rows, *reading.added) for n in one.extras),
        }
        candidates = (name + f"_{number}" * (number > 1) for number in range(1, len(taken) + 2))
        name = next(candidate for candidate in candidates if candidate not in taken)
        rows.extras[name] = sql, type_name
        return name

    def _identity(self, table: Table) -> list[tuple[str, str, str]]:
        """What tells stored rows apart. The notes' key may have duplicates, which all count."""
        stored, catalog = table.stored, self._scope.binding.catalog
        hidden = catalog.hidden_columns.get(stored.key, frozenset())
        if (
            stored.primary_key
            and hidden.isdisjoint(stored.primary_key)
            and stored.key not in catalog.inherited
        ):
            columns = [stored.columns[name] for name in stored.primary_key]
            return [(column.name, column.sql_name, column.base_type) for column in columns]
        # A role that is granted only some columns may not read these.
        if stored.kind in ("table", "materialized view") and hidden <= stored.columns.keys():
            return [("table", "tableoid", "oid"), ("row", "ctid", "tid")]
        return [("row", "row_number() OVER ()", "bigint")]


@lru_cache(maxsize=4096)
def _compares_groups(sql: str) -> bool:
    """With a window, which over one group's gathered rows would see no other group."""
    parts = walk(parse_statement(f"SELECT {sql}").tree)
    return any(type(part) is pg.FuncCall and part.HasField("over") for part in parts)


def _has_duplicates(table: Table, key: tuple[str, ...]) -> str:
    rows = Rows(table, table.stored.key, table.columns).select(key, {})
    columns = ", ".join(map(quote_name, key))
    return f"EXISTS (SELECT FROM ({rows}) AS keyed GROUP BY {columns} HAVING count(*) > 1)"


def _each_once(part: Aggregate, table: Table, identity: list[str], columns: list[str], counted: str) -> str:
    """The group's rows are gathered and made a table again, without the copies that joins made."""
    arrays = ", ".join(f"array_agg({value}) FILTER (WHERE {counted})" for value in (*identity, *columns))
    keys = ", ".join(f"prosa_row_{place}" for place in range(1, len(identity) + 1))
    listed = ", ".join([keys, *map(quote_name, part.columns)])
    rows = f"SELECT DISTINCT ON ({keys}) * FROM unnest({arrays}) AS gathered({listed})"
    return f"(SELECT {part.sql} FROM ({rows}) AS {quote_name(table.stored.name)})"


@lru_cache(maxsize=4096)
def _in_place(sql: str, columns: tuple[str, ...]) -> str | None:
    """A template with a FILTER on each aggregate. None unless all its columns are in well-known ones."""
    statement = parse_statement(f"SELECT {sql}")
    root = unwrap(statement.tree.target_list[0].res_target.val)
    calls, references = list(filter(is_aggregate, walk(root))), column_references(root)
    inside = sum(len(column_references(call)) for call in calls)
    has_other_star = any(call.agg_star and not is_aggregate(call) for call in statement.nodes["FuncCall"])
    if not calls or statement.nodes["SubLink"] or inside != len(references) or has_other_star:
        return None
    for reference in references:
        name = _COLUMN.format(columns.index(names(reference.fields)[-1]))
        del reference.fields[:]
        reference.fields.add().string.sval = name
    for call in calls:
        condition = pg.Node()
        condition.column_ref.fields.add().string.sval = _COUNTED
        if call.HasField("agg_filter"):
            condition = pg.Node(bool_expr=pg.BoolExpr(boolop=pg.AND_EXPR, args=[condition, call.agg_filter]))
        call.agg_filter.CopyFrom(condition)
    template = expression_sql(root).replace("{", "{{").replace("}", "}}").replace(_COUNTED, "{counted}")
    for place in range(len(columns)):
        template = template.replace(_COLUMN.format(place), f"{{{place}}}")
    return template
