"""The order of the answer."""

from prosa.direct.binding.dates import own_dates
from prosa.direct.refusals import DoubtError
from prosa.direct.terms import Ranking, meanings
from prosa.language.terms import Term, tagged
from prosa.semantic.logic import Field, LogicalQuery, Measure, Sort
from prosa.semantic.schema import Schema


def order_of(terms: list[Term], query: LogicalQuery, schema: Schema) -> tuple[Sort, ...]:
    ranks, ways = meanings(terms, Ranking, "RANK"), meanings(terms, Ranking, "WAY")
    sorts = []
    for ranking in meanings(terms, Ranking, "SORTED"):
        is_unsaid = ranking.how == "UNSAID"
        descending = ways[0].descending if ways and is_unsaid else ranking.descending
        if is_unsaid and not ways and (isinstance(ranking.key, Measure) or tagged(terms, "RANKING")):
            descending = True
        sorts.append((Sort(ranking.bound_key, descending), is_unsaid and not ways))
    stated = [sort for sort, _ in sorts]
    if len({sort.key for sort in stated}) == 1:
        stated = [min(sorts, key=lambda pair: pair[1])[0]]
    elif len(stated) > 1 and ways:
        raise DoubtError("which key the direction is for")
    if ranks:
        rank = Sort(ranks[0].bound_key, ranks[0].descending)
        is_another_way = any(way.key or way.descending != rank.descending for way in ways)
        if is_another_way or any(sort != rank for sort in stated):
            raise DoubtError("picked by one order and shown in another")
        return (rank, *_by_serial(rank, query, schema))
    if stated:
        return tuple(stated)
    if not ways and not (tagged(terms, "RANKING") and query.measures):
        return ()
    if ways and ways[0].key:
        candidates = [field for field in query.fields if field.column.kind in ("text", "enum")]
        candidates = [field for field in candidates if field in schema.label(field.entity)] or candidates
        keys: list[Field | Measure] = [*candidates[:1]]
    else:
        keys = [*query.measures[:1]] or meanings(terms, Field, "SHOWN", "GROUP") or [*query.fields]
    if len(keys) != 1:
        raise DoubtError("in order of what?")
    return (Sort(keys[0], ways[0].descending if ways else True),)


def _by_serial(rank: Sort, query: LogicalQuery, schema: Schema) -> list[Sort]:
    """Of two rows of one day, the one with the higher number is the later."""
    keys = schema.identity(query.base)
    is_chronological = [rank.key] == [f for f in own_dates(query.base, schema) if not schema.is_year(f)]
    is_serial = [key.column.kind for key in keys] == ["integer"]
    return [Sort(keys[0], rank.descending)] if is_chronological and is_serial and not query.distinct else []
