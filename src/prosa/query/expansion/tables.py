"""Each mention of a defined table becomes a subquery, so that its filter is part of it in any join."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from prosa.catalog.binding import Binding
from prosa.catalog.model import Column, Table, TableKey, full_name
from prosa.catalog.references import table_references
from prosa.postgres.parsing import names
from prosa.postgres.quoting import quote_name
from prosa.postgres.splicing import Splice

_SYSTEM_COLUMNS = ("tableoid", "ctid")


@dataclass(eq=False)
class Rows:
    """What is read from one stored relation."""

    table: Table
    relation: TableKey
    """The table's own, or one of its partitions."""
    columns: Mapping[str, Column]
    """By the names that the query knows."""
    conditions: list[str] = field(default_factory=list)
    extras: dict[str, tuple[str, str]] = field(default_factory=dict)
    """What a metric needs beside the columns: each with its SQL and its type."""

    def select(
        self, wanted: Iterable[str], extras: Mapping[str, str], before: str = "", after: str = ""
    ) -> str:
        condition = self.table.filter
        outputs = {name: _value(self.columns.get(name), name, condition) for name in wanted}
        for name, type_name in extras.items():
            outputs[name] = self.extras[name][0] if name in self.extras else f"NULL::{type_name}"
        listed = (
            sql if sql == quote_name(name) else f"{sql} AS {quote_name(name)}"
            for name, sql in outputs.items()
        )
        stored = self.table.stored
        alias = "" if self.relation == stored.key else f" AS {quote_name(stored.name)}"
        parts = list(filter(None, [condition, *self.conditions]))
        where = parts[0] if len(parts) == 1 else " AND ".join(f"({part})" for part in parts)
        source = f"FROM {before}{full_name(self.relation)}{alias}{after}"
        if query := self.table.filtered_query:
            source = f"FROM ({query}) AS {quote_name(stored.name)}{after}"
        return " ".join(filter(None, ["SELECT", ", ".join(listed), source, where and f"WHERE {where}"]))


def _value(column: Column | None, name: str, condition: str) -> str:
    if column is None:
        return name
    # The planner is free to work a column out before it applies the filter.
    return (
        f"CASE WHEN {condition} THEN {column.sql} END"
        if column.needs_filter
        else column.sql or column.sql_name
    )


@dataclass(eq=False)
class Reading:
    """One mention of a table."""

    reference: Any
    rows: Rows
    added: list[Rows] = field(default_factory=list)
    """Those of other tables that a formula needs, which then go through the same joins and groups."""
    columns: list[str] | None = None
    """Set when only these exist in all of them."""

    @property
    def alias(self) -> str:
        return str(self.reference.alias.aliasname or self.reference.relname)

    @property
    def is_subquery(self) -> bool:
        return bool(self.rows.table.is_redefined or self.rows.extras or self.added)


class Readings(dict[int, Reading]):
    """By their place in the text."""

    def __init__(self, binding: Binding, splice: Splice) -> None:
        self._catalog = binding.catalog
        self._nodes = binding.statement.nodes
        self._splice = splice
        for reference in table_references(binding.statement) if self._catalog.has_definitions else ():
            table = self._catalog.resolve(reference.schemaname, reference.relname)
            if table and table.definition:
                self.of(reference, table)

    def of(self, reference: Any, table: Table) -> Reading:
        if reference.location not in self:
            key = self._catalog.locate(reference.schemaname, reference.relname)
            relation = key if key and key in self._catalog.partitions else table.stored.key
            self[reference.location] = Reading(reference, Rows(table, relation, table.columns))
        return self[reference.location]

    @cached_property
    def mentioned(self) -> set[str]:
        """Every name that may be a column's."""
        joined = (name for join in self._nodes["JoinExpr"] for name in names(join.using_clause))
        return {*(name for path in self._paths for name in path), *joined}

    def may_read_all_of(self, reading: Reading) -> bool:
        """Through a star, a whole-row value, or columns that go by their place."""
        alias, columns = reading.alias, reading.rows.table.columns
        return (
            bool(reading.reference.alias.colnames)
            or any(join.is_natural or join.HasField("alias") for join in self._nodes["JoinExpr"])
            or any(
                path in (("",), (alias,))
                or (path[-2:-1] == (alias,) and path[-1] not in columns and path[-1] not in _SYSTEM_COLUMNS)
                for path in self._paths
            )
        )

    def replace_tables(self) -> None:
        replaced = [reading for reading in self.values() if reading.is_subquery]
        for reading in replaced:
            self._splice.replace_table(reading.reference, partial(self._select, reading))
        # `schema.table.column` can only name a real table.
        bare = {reading.alias for reading in replaced if not reading.reference.HasField("alias")}
        for reference in self._nodes["ColumnRef"]:
            if len(reference.fields) > 2 and (path := names(reference.fields))[-2] in bare:
                first = self._splice.at(reference)
                column = quote_name(path[-1]) if path[-1] else "*"
                self._splice.replace(first, self._splice.name_end(first), f"{quote_name(path[-2])}.{column}")

    @cached_property
    def _paths(self) -> set[tuple[str, ...]]:
        return {tuple(names(reference.fields)) for reference in self._nodes["ColumnRef"]}

    def _select(self, reading: Reading, before: str, after: str) -> str:
        wanted, columns = reading.columns, reading.rows.columns
        if wanted is None and not reading.rows.extras and self.may_read_all_of(reading):
            wanted = list(columns)
        elif wanted is None:
            system = _SYSTEM_COLUMNS if reading.rows.table.kind != "view" else ()
            wanted = [name for name in (*columns, *system) if name in self.mentioned]
        every = (reading.rows, *reading.added)
        extras = {name: type_name for rows in every for name, (_, type_name) in rows.extras.items()}
        added = (rows.select(wanted, extras) for rows in reading.added)
        return " UNION ALL ".join([reading.rows.select(wanted, extras, before, after), *added])
