"""One entity kept in two tables that share a primary key."""

import re
from collections.abc import Iterator
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import BoundColumn, Scope
from prosa.catalog.model import Catalog, Table
from prosa.postgres.expressions import walk
from prosa.postgres.parsing import names, unwrap
from prosa.postgres.quoting import quote_name
from prosa.sql.repairs.failed_query import FailedQuery, UnrepairableError
from prosa.sql.repairs.names import name_span, spelled_like, squeezed, unknown_columns
from prosa.sql.repairs.text import Edit

_ALIAS = re.compile(r'\s*(?:as\s+)?(?:"#*"|[\w$]+)', re.IGNORECASE)


def join_the_other_half(failure: FailedQuery) -> Iterator[Edit]:
    """`SELECT cpf FROM pessoa`, where `pessoa_fisica` has it and shares the primary key.

    Every SELECT gets its join in the same round, or a subquery would take the column of the outer one.
    """
    unknown = unknown_columns(failure)
    for scope in {failure.binding.scope_of(reference) for reference in unknown}:
        own = [reference for reference in unknown if failure.binding.scope_of(reference) is scope]
        yield from _join_for(own, scope, failure)


def _join_for(references: list[Any], scope: Scope, failure: FailedQuery) -> Iterator[Edit]:
    # An author who joined tables, and still lacks the column, has some other plan.
    if len(scope.relations) != 1 or not (table := scope.relations[0].table) or scope.has_star:
        raise UnrepairableError
    [relation] = scope.relations
    halves = _other_halves(table, failure.catalog)
    needed = set()
    for reference in references:
        *path, name = names(reference.fields)
        found = [(half, column) for half in halves for column in spelled_like(name, half.columns, str)]
        # `nome` may well mean the table's own `nome_fantasia`.
        is_near_its_own = any(squeezed(name) in squeezed(column) for column in table.columns)
        if len(found) != 1 or is_near_its_own or path not in ([], [relation.alias]):
            raise UnrepairableError
        [(half, column)] = found
        if column in half.primary_key:
            raise UnrepairableError
        needed.add(half)
        yield Edit(*name_span(failure, reference), f"{quote_name(half.name)}.{quote_name(column)}")
    end = _end_of_table(unwrap(scope.select.from_clause[0]), failure)
    for half in needed:
        pairs = (
            f"{quote_name(half.name)}.{quote_name(b)} = {BoundColumn(relation, a).sql}"
            for a, b in halves[half]
        )
        # LEFT, so that the rows are those that the author asked for.
        yield Edit(end, end, f" LEFT JOIN {half.sql_name} ON {' AND '.join(pairs)}")
        yield from _keep_names_bound(half, scope, failure)


def _end_of_table(item: Any, failure: FailedQuery) -> int:
    if type(item) is not pg.RangeVar:
        raise UnrepairableError
    end = name_span(failure, item)[1]
    alias = _ALIAS.match(failure.masked, end) if item.HasField("alias") else None
    return alias.end() if alias else end


def _other_halves(table: Table, catalog: Catalog) -> dict[Table, list[tuple[str, str]]]:
    """The tables whose primary key is this one's, each with the pairs of columns, this table's first."""
    halves = {}
    for holder in catalog.tables.values():
        for key in holder.foreign_keys:
            target = catalog.tables.get(key.target)
            if not target or holder is target or table not in (holder, target):
                continue
            if ({*key.columns}, {*key.target_columns}) == ({*holder.primary_key}, {*target.primary_key}):
                pairs = list(zip(key.columns, key.target_columns, strict=True))
                if holder is table:
                    halves[target] = pairs
                else:
                    halves[holder] = [(b, a) for a, b in pairs]
    return halves


def _keep_names_bound(half: Table, scope: Scope, failure: FailedQuery) -> Iterator[Edit]:
    """The new table must not take over a name that already meant something."""
    if scope.relations[0].alias == half.name or any(target.name in half.columns for target in scope.targets):
        raise UnrepairableError
    for reference in (node for node in walk(scope.select, stop_at=()) if type(node) is pg.ColumnRef):
        *path, name = names(reference.fields)
        if path[-1:] == [half.name] and failure.binding.scope_of(reference) is scope:
            raise UnrepairableError
        if not path and name in half.columns and (column := failure.binding.field(reference)):
            yield Edit(*name_span(failure, reference), column.sql)
