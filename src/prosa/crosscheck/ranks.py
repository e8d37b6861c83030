"""Rankings: how many rows, from which end."""

from collections.abc import Iterator
from decimal import Decimal

from postgast import pg_query_pb2 as pg

from prosa.crosscheck.case import Case, Doubt, number_of
from prosa.crosscheck.wording import Mark, Wording
from prosa.language.terms import Tag
from prosa.postgres.expressions import call_name, select_sql
from prosa.postgres.parsing import unwrap

_EXTREMES: tuple[Tag, ...] = ("MOST", "TOP", "BEST")
_OPENING_WORDS = 4


def unasked_limits(case: Case) -> Iterator[Doubt]:
    """A LIMIT that cuts rows off, where the question wants them all or another number of them."""
    limit, sizes = _limit(case), [case.asked.number_at(mark) for mark in _sizes(case.asked)]
    is_one_total = case.binding.top.is_grouped and not case.binding.top.select.group_clause
    if limit is None or len(case.result.rows) < limit or is_one_total or limit in sizes:
        return
    if sizes or not (_may_stop_at(case, limit) or _is_all_there_is(case, limit)):
        yield Doubt("unasked_limit", f"The question does not ask for LIMIT {limit}.", str(limit))


def ordinals_as_tops(case: Case) -> Iterator[Doubt]:
    """A top three, or the first, for "o terceiro maior"."""
    asked, limit, selects = case.asked, _limit(case), case.nodes("SelectStmt")
    if not limit or any(select.HasField("limit_offset") for select in selects) or case.nodes("WindowDef"):
        return
    for mark in asked.marks("ORDINAL"):
        place = asked.number_at(mark)
        is_ranked = asked.after(mark.end, *_EXTREMES) and len(selects) == 1
        if place > 1 and not asked.after(mark.end, "UNIT") and (limit == place or is_ranked):
            said = asked.quote(mark.start, mark.end)
            yield Doubt("wrong_rank", f'"{said}" is one row: use OFFSET {place - 1} LIMIT 1.', said)


def wrong_ends(case: Case) -> Iterator[Doubt]:
    """The least, for "o maior"."""
    asked, select = case.asked, case.binding.top.select
    extremes = asked.marks("TOP", "MOST")
    if len(extremes) != 1 or not (_limit(case) and select.sort_clause) or asked.marks("DIRECTION", "NOT"):
        return
    [extreme], sort = extremes, unwrap(select.sort_clause[0])
    # "Mais barato" and "maior idade" may go either way; a count or a sum cannot.
    is_total = call_name(case.binding.top.output_meant_by(unwrap(sort.node))) in ("count", "sum", "measure")
    is_plain = not asked.after(extreme.end, "SCALE") and not case.has_word("changes")
    if is_total and is_plain and (sort.sortby_dir == pg.SORTBY_DESC) != (extreme.meaning == "desc"):
        said = asked.quote(extreme.start, extreme.end)
        yield Doubt("wrong_rank", f'"{said}" needs ORDER BY ... {str(extreme.meaning).upper()}.', said)


def missing_limits(case: Case) -> Iterator[Doubt]:
    """Every row, for "o maior" or "os 5 maiores"."""
    asked, selects, count = case.asked, case.nodes("SelectStmt"), len(case.result.rows)
    picks_rows = (
        any(select.HasField("limit_count") or select.distinct_clause for select in selects)
        or case.nodes("WindowDef")
        or (len(selects) > 1 and (case.calls & {"max", "min"} or case.nodes("SubLink")))
    )
    if picks_rows or case.others or asked.marks("EACH", "EVERY"):
        return
    wanted = {mark: asked.number_at(mark) for mark in _sizes(asked)}
    if not asked.marks("BY", "SORT", "DIRECTION", "RANKING"):
        wanted = wanted or {mark: Decimal(1) for mark in asked.marks(*_EXTREMES) if _is_singular(asked, mark)}
    for mark, size in wanted.items():
        if count > size:
            said = asked.quote(max(mark.start - 1, 0), mark.end + 1)
            yield Doubt("wrong_rank", f'"{said}" needs ORDER BY and LIMIT {size}.', said)


def _limit(case: Case) -> Decimal | None:
    return number_of(unwrap(case.binding.top.select.limit_count))


def _sizes(asked: Wording) -> list[Mark]:
    """The 5 of "os 5 maiores" and "top 5", and not of "últimos 5 dias"."""
    return [
        mark
        for mark in asked.marks("NUMBER")
        if (asked.before(mark.start, "RANKING", "EDGE") or asked.after(mark.end, "TOP", "BEST"))
        and not asked.after(mark.end, "UNIT", "MULTIPLIER")
        and asked.words[mark.end : mark.end + 1] != ["%"]
    ]


def _is_singular(asked: Wording, extreme: Mark) -> bool:
    before = asked.words[extreme.start - 1]
    return (
        bool(asked.before(extreme.start, "THE"))
        and before not in ("os", "as")
        and not any(word.endswith("es") for word in asked.words[extreme.start : extreme.end])
    )


def _may_stop_at(case: Case, limit: Decimal) -> bool:
    asked = case.asked
    if case.has_word("samples") or (limit > 1 and limit in case.said_numbers):
        return True
    if not case.binding.top.select.sort_clause:
        ones = [m for m in asked.marks("ONE", "EDGE") if asked.concepts[m.start] not in case.covered]
        return limit == 1 and any(mark.start < _OPENING_WORDS for mark in ones)
    edges = [m for m in asked.marks("EDGE") if not asked.after(m.end, "NUMBER", "UNIT")]
    return bool(
        limit == 1
        or edges
        or asked.marks(*_EXTREMES, "RANKING", "COMMON", "SCALE", "ORDINAL", "MORE", "GREATER")
        or case.has_word("ranking_words")
        or any(word.endswith("est") for word in asked.words)
    )


def _is_all_there_is(case: Case, limit: Decimal) -> bool:
    select = pg.SelectStmt()
    select.CopyFrom(case.binding.top.select)
    select.ClearField("limit_count")
    select.limit_option = pg.LIMIT_OPTION_DEFAULT
    select.ClearField("sort_clause")
    more = case.peek(f"SELECT 1 FROM ({select_sql(select)}) AS whole OFFSET {limit} LIMIT 1")
    return more is not None and not more.rows
