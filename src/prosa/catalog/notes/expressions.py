"""The SQL inside definitions, checked once by the guard and by the server, so that queries can rely on it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.model import Catalog, Column, Table, TableKey, full_name
from prosa.catalog.notes.entries import Text
from prosa.catalog.notes.names import NoteError
from prosa.catalog.notes.queries import check_query
from prosa.catalog.references import table_references
from prosa.core.errors import ErrorKind, ToolError
from prosa.core.text import one_line
from prosa.postgres.expressions import column_references, expression_sql, select_sql
from prosa.postgres.parsing import names, parse_statement, unwrap
from prosa.postgres.quoting import quote_name, quote_text
from prosa.postgres.splicing import Splice

NOT_THE_NOTES_FAULT = (ErrorKind.UNAVAILABLE, ErrorKind.TIMEOUT)


@dataclass(frozen=True, slots=True)
class Judges:
    """Each raises `ToolError`."""

    guard: Callable[[str, Catalog], object]
    type_of: Callable[[str], str]
    """The type of a query's first column."""
    expand: Callable[[str, Catalog], str]
    view_query: Callable[[int], str]
    """By the view's oid, with the schema before every name."""


@dataclass(frozen=True, slots=True)
class Expression:
    sql: str
    """As PostgreSQL prints it: one expression, with no comment in it."""
    note: Text
    names: frozenset[str]
    """Of every column that it mentions."""
    own_names: frozenset[str]
    """Those outside its subqueries."""
    is_qualified: bool
    has_subquery: bool


def parse_expression(note: Text) -> Any:
    try:
        statement = parse_statement(f"SELECT (\n{_without_alias(note.text)}\n)")
    except ToolError as error:
        raise NoteError(note.place, f"The SQL is not valid ({_reason(error)}).") from None
    # `schema.table.column` can only name a real table, and these are read from subqueries.
    for reference in statement.nodes["ColumnRef"]:
        del reference.fields[:-2]
    select = statement.tree
    node = unwrap(select.target_list[0].res_target.val) if select.target_list else None
    if node is None or select_sql(select) != f"SELECT {expression_sql(node)}":
        raise NoteError(note.place, "This is not one SQL expression. Check its brackets.")
    return node


def _without_alias(sql: str) -> str:
    """As it is when copied from a query: `sum(valor) AS total`."""
    return re.sub(r'\s+AS\s+(\w+|"[^"]+")\s*$', "", sql, flags=re.IGNORECASE)


def _reason(error: ToolError) -> str:
    return one_line(error.detail or str(error.kind)).rstrip(".")


class Expressions:
    def __init__(self, stored: Catalog, judges: Judges) -> None:
        """`stored` still has all that the notes hide: a definition may read it."""
        self.filters: dict[TableKey, list[Expression]] = {}
        self.view_queries: Mapping[TableKey, Callable[[], str]] = {}
        self._stored = stored
        self._judges = judges
        self._types: dict[str, str] = {}

    def read(self, note: Text) -> Expression:
        node = parse_expression(note)
        statement = parse_statement(f"SELECT {(sql := expression_sql(node))}")
        references = [names(reference.fields) for reference in statement.nodes["ColumnRef"]]
        try:
            self._judges.guard(statement.text, self._stored)
        except ToolError as error:
            raise NoteError(note.place, f"The SQL cannot be used ({_reason(error)}).") from None
        return Expression(
            sql,
            note,
            names=frozenset(parts[-1] for parts in references),
            own_names=frozenset(names(reference.fields)[-1] for reference in column_references(node)),
            is_qualified=any(len(parts) > 1 for parts in references),
            has_subquery=bool(statement.nodes["SubLink"]),
        )

    def type_of(self, expression: Expression, table: Table, *, aggregate: bool = False) -> str:
        """Asked of a stand-in with the same columns, which needs no lock and reads no row."""
        read = (column for column in table.columns.values() if column.name in expression.names)
        row = ", ".join(f"NULL::{column.base_type} AS {column.sql_name}" for column in read)
        # WHERE turns down aggregates and sets of rows, and GROUP BY () turns down bare columns.
        clause = "GROUP BY ()" if aggregate else f"WHERE ({expression.sql}) IS NULL"
        alias = quote_name(table.name) if expression.is_qualified else "stored"
        sql = f"SELECT {expression.sql} FROM (SELECT {row} LIMIT 0) AS {alias} {clause} LIMIT 0"
        if sql not in self._types:
            try:
                self._types[sql] = self._judges.type_of(sql)
            except ToolError as error:
                if error.kind in NOT_THE_NOTES_FAULT:
                    raise
                place = expression.note.place
                check_query(Text(f"SELECT {expression.sql} FROM {table.sql_name}", place), self._stored)
                raise NoteError(place, f"PostgreSQL turns this SQL down ({_reason(error)}).") from None
        return self._types[sql]

    def require_condition(self, expression: Expression, table: Table) -> None:
        if self.type_of(expression, table) != "boolean":
            raise NoteError(expression.note.place, "This is not a condition. Compare it with something.")

    def bound(self, expression: Expression, within: Sequence[Expression] = ()) -> str:
        """With the tables of its subqueries filtered, and named so that no CTE can take their place."""
        if not expression.has_subquery:
            return expression.sql
        statement = parse_statement(f"SELECT {expression.sql}")
        splice = Splice(statement)
        for reference in table_references(statement):
            key = self._stored.locate(reference.schemaname, reference.relname)
            assert key
            condition = self.filter_of(self._stored.partitions.get(key, key), [*within, expression])
            query = self.view_queries[key]() if key in self.view_queries else ""
            source = f"({query}) AS {quote_name(key[1])}" if query else full_name(key)
            splice.replace_table(reference, _rows_of(source, condition))
        return splice.edited().removeprefix("SELECT ")

    def tables_of(self, expression: Expression) -> Iterator[TableKey]:
        for reference in table_references(parse_statement(f"SELECT {expression.sql}")):
            if key := self._stored.locate(reference.schemaname, reference.relname):
                yield self._stored.partitions.get(key, key)

    def filter_of(self, key: TableKey, within: Sequence[Expression] = ()) -> str:
        """A filter that reads its own table does not apply to itself."""
        parts = [self.bound(one, within) for one in self.filters.get(key, ()) if one not in within]
        return parts[0] if len(parts) == 1 else " AND ".join(f"({part})" for part in parts)


def _rows_of(source: str, condition: str) -> Callable[[str, str], str]:
    where = f" WHERE {condition}" if condition else ""
    return lambda before, after: f"SELECT * FROM {before}{source}{after}{where}"


_HARMLESS_CALLS = frozenset({"btrim", "ltrim", "rtrim", "upper", "lower", "initcap", "concat", "concat_ws"})


def may_fail(expression: Expression) -> bool:
    """Whether some stored value could make it raise an error. In doubt, yes."""
    nodes = parse_statement(f"SELECT {expression.sql}").nodes
    return (
        expression.has_subquery
        or any(names(call.funcname)[-1] not in _HARMLESS_CALLS for call in nodes["FuncCall"])
        or any(names(cast.type_name.names) != ["text"] for cast in nodes["TypeCast"])
        or any(
            one.kind not in (pg.AEXPR_OP, pg.AEXPR_IN, pg.AEXPR_NULLIF)
            or names(one.name)[-1] not in ("=", "<>", "||")
            for one in nodes["A_Expr"]
        )
    )


def decoded(sql: str, column: Column, values: Sequence[tuple[str, str]]) -> str:
    """The word for each code. Any other code stays as it is stored."""
    value = sql if sql == quote_name(column.name) else f"({sql})"
    compares_itself = column.kind in ("integer", "number", "boolean") or column.base_type.startswith(
        "character("
    )
    cases = " ".join(f"WHEN {quote_text(code)} THEN {quote_text(word)}" for code, word in values)
    return f"CASE {value if compares_itself else f'rtrim({value}::text)'} {cases} ELSE {value}::text END"
