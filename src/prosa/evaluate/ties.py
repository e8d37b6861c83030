"""A gold query rewritten to show where its ORDER BY leaves a choice."""

from collections.abc import Sequence
from dataclasses import dataclass

from postgast import pg_query_pb2 as pg

from prosa.postgres.expressions import select_sql
from prosa.postgres.parsing import names, parse_statement


@dataclass(frozen=True, slots=True)
class WithSortKeys:
    sql: str
    """The gold's columns, then the sort keys not among them. A LIMIT keeps the rows tied with its last."""
    key_places: list[int]


def with_sort_keys(sql: str, column_names: Sequence[str]) -> WithSortKeys | None:
    select = parse_statement(sql).tree
    if not select.sort_clause:
        return None
    places: list[int] = []
    added = 0
    for item in select.sort_clause:
        key = item.sort_by.node
        name = names(key.column_ref.fields)
        if key.a_const.HasField("ival"):
            places.append(key.a_const.ival.ival - 1)
        elif len(name) == 1 and name[0] in column_names:
            places.append(column_names.index(name[0]))
        else:
            places.append(len(column_names) + added)
            added += 1
            target = select.target_list.add().res_target
            target.name = f"sort_key_{added}"
            target.val.CopyFrom(key)
    if select.HasField("limit_count"):
        select.limit_option = pg.LIMIT_OPTION_WITH_TIES
    return WithSortKeys(select_sql(select), places)
