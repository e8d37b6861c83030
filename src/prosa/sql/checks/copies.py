"""Whether a join gives the same row more than once."""

from collections.abc import Sequence

from prosa.catalog.binding import BoundColumn, Relation, Scope
from prosa.core.results import Row
from prosa.postgres.expressions import from_sql
from prosa.postgres.quoting import quote_name
from prosa.sql.checks.review import Review
from prosa.sql.dependencies import equalities, fixed_by, grouped_fields, unique_keys
from prosa.sql.probes import SAMPLE_ROWS, over_rows, with_ctes


def may_repeat(columns: set[BoundColumn], scope: Scope) -> bool:
    """False where keys alone rule it out."""
    owners, everything = _owners(columns, scope), len(scope.relations)
    return (
        0 < len(owners) < everything
        and len(fixed_by(scope, grouped_fields(scope), owners).relations) < everything
    )


def is_repeated(
    columns: set[BoundColumn],
    scope: Scope,
    review: Review,
    *,
    conditions: Sequence[str] = (),
    within: Sequence[str] = (),
    among_others: bool = False,
) -> bool:
    """Whether a row that these columns come from occurs twice among the rows that agree on `within`.

    With `among_others`, copies of a row that has its group to itself do no harm, as in an average.
    """
    if not may_repeat(columns, scope):
        return False
    owners = _owners(columns, scope)
    if among_others and fixed_by(scope, grouped_fields(scope)).relations.issuperset(owners):
        return False
    identities = [_key_of(owner) or [_whole_row(owner)] for owner in owners]
    outputs = [*within, *(part for identity in identities for part in identity)]
    labels = [f"k{place}" for place in range(len(outputs))]
    present = [f"{identity[0]} IS NOT NULL" for identity in identities]
    rows = over_rows(scope, ", ".join(outputs), [*conditions, *present])
    rivals = f"count(*) OVER (PARTITION BY {', '.join(labels[: len(within)]) or 'true'})"

    def most_copies(limit: int | str) -> list[Row] | None:
        keys = ", ".join(labels)
        counts = f"count(*), {f'{rivals} > 1' if among_others else 'true'}"
        copies = f"SELECT {counts} FROM ({rows} LIMIT {limit}) AS joined({keys}) GROUP BY {keys}"
        most = "coalesce(max(n) FILTER (WHERE harm), 1), sum(n)::int"
        return review.probe(with_ctes(scope, f"SELECT {most} FROM ({copies}) AS copies(n, harm)"))

    # A sample can prove copies, but not that there are none: they may lie far apart.
    found = most_copies(SAMPLE_ROWS)
    if found == [[1, SAMPLE_ROWS]]:
        found = most_copies("ALL")
    if found is None:
        return _has_many_side(scope, owners, review)
    copies: int = found[0][0]
    return copies > 1 and all(
        _key_of(owner) or copies > _most_twins(owner, scope, review) for owner in owners
    )


def _owners(columns: set[BoundColumn], scope: Scope) -> list[Relation]:
    return [relation for relation in scope.relations if any(one.relation is relation for one in columns)]


def _key_of(relation: Relation) -> list[str]:
    """Expressions that tell its rows apart; none for a view, or a query with no key."""
    table = relation.table
    if table and table.primary_key:
        key = table.primary_key
    elif table and table.kind in ("table", "materialized view"):
        key = ("tableoid", "ctid")
    elif keys := unique_keys(relation):
        key = min(keys, key=len)
    else:
        return []
    return [BoundColumn(relation, name).sql for name in key] or ["true"]


def _whole_row(relation: Relation) -> str:
    return f"ROW({quote_name(relation.alias)}.*)::text"


def _most_twins(relation: Relation, scope: Scope, review: Review) -> int:
    """How many of its own rows are equal in every column: that many copies are not the join's doing."""
    twins = f"SELECT count(*) {from_sql([relation.item])} GROUP BY {_whole_row(relation)}"
    found = review.probe(with_ctes(scope, f"{twins} ORDER BY 1 DESC LIMIT 1"))
    return int(found[0][0]) if found else 1


def _has_many_side(scope: Scope, owners: list[Relation], review: Review) -> bool:
    """With no answer from the data: whether a key says that one row has many partners."""
    single = fixed_by(scope, grouped_fields(scope), owners).relations
    joined = (column for left, right, _ in equalities(scope) if right for column in (left, right))
    origins = filter(None, (column.origin for column in joined if column.relation not in single))
    keys_of = review.knowledge.joins.keys_of
    return any(column.name in key.columns for table, column in origins for key in keys_of(table.key))
