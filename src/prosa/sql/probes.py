"""Small queries that ask the data whether a suspicion holds."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import Scope
from prosa.catalog.model import Column, Table
from prosa.core.results import Row
from prosa.postgres.expressions import expression_sql, from_sql, with_sql
from prosa.postgres.parsing import unwrap
from prosa.postgres.quoting import quote_text

SAMPLE_ROWS = 50_000


Reveal = Callable[[Iterable[str]], list[str]]
"""Of some stored values, those that the author of the SQL may read."""


class Probe(Protocol):
    unanswered: int
    """How many ran out of time so far."""

    def __call__(self, sql: str, seconds: float = ...) -> list[Row] | None:
        """Runs a query as the caller would; None when it failed or took too long."""


def finds_rows(probe: Probe, sql: str) -> bool | None:
    rows = probe(f"SELECT FROM ({sql}) AS found LIMIT 1")
    return None if rows is None else bool(rows)


def is_stored(probe: Probe, table: Table, column: Column, text: str) -> bool | None:
    return finds_rows(probe, f"SELECT FROM {table.sql_name} WHERE {column.sql_name} = {quote_text(text)}")


def sample_of(table: Table, column: Column) -> str:
    """A FROM item with one column of text, `value`."""
    name = column.sql_name
    rows = f"SELECT {name}::text AS value FROM {table.sql_name} WHERE {name} IS NOT NULL LIMIT {SAMPLE_ROWS}"
    return f"({rows}) AS sample"


def over_rows(scope: Scope, outputs: str, also: Sequence[str] = (), without: Any = None) -> str:
    """`outputs` for each row that a SELECT reads, with `also` added to its conditions and one left out."""
    conditions = [expression_sql(one) for one in scope.filters if one is not without] + list(also)
    where = " AND ".join(f"({condition})" for condition in conditions) or "true"
    return f"SELECT {outputs} {from_sql(map(unwrap, scope.select.from_clause))} WHERE {where}"


def over_groups(scope: Scope, outputs: str, without: Any = None) -> str:
    """`outputs` for each row that a SELECT gives, before DISTINCT and LIMIT."""
    sql = over_rows(scope, outputs)
    if scope.is_grouped:
        sql += f" GROUP BY {', '.join(group_keys_sql(scope)) or '()'}"
    having = unwrap(scope.select.having_clause)
    return sql if having is None or having is without else f"{sql} HAVING {expression_sql(having)}"


def group_keys_sql(scope: Scope) -> list[str]:
    """With ROLLUP and the like opened up: their finest groups are the ones that matter here."""
    keys, pending = [], list(scope.group_keys)
    while pending:
        key = pending.pop()
        if type(key) is pg.GroupingSet:
            pending += map(unwrap, key.content)
        elif type(key) is not pg.A_Const:
            keys.append(expression_sql(key))
    return keys


def with_ctes(scope: Scope, sql: str) -> str:
    """Make the CTEs that a SELECT can read available to a query derived from it."""
    for select in (scope.select, *scope.binding.ancestors(scope.select)):
        if type(select) is pg.SelectStmt and select.HasField("with_clause"):
            sql = f"{with_sql(select)} SELECT * FROM ({sql}) AS probed"
    return sql


def is_ever_true(probe: Probe, scope: Scope, rows: str) -> bool | None:
    """Whether the first output of `rows`, a query derived from the scope, is true in some row."""
    return finds_rows(probe, with_ctes(scope, f"SELECT FROM ({rows}) AS tested(holds) WHERE holds"))
