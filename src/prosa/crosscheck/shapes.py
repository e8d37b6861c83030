"""The shape of the answer: how many rows, in which groups, with which figure."""

import re
from collections.abc import Iterator

from postgast import pg_query_pb2 as pg

from prosa.catalog.model import Column, Table
from prosa.crosscheck.case import Case, Doubt, number_of
from prosa.crosscheck.wording import cues
from prosa.language.inflection import looks_plural
from prosa.language.terms import Tag
from prosa.language.word_lists import listed
from prosa.postgres.expressions import arguments, call_name, is_aggregate, operator
from prosa.postgres.parsing import unwrap
from prosa.semantic.roles import is_quantity

_EXTREMES: tuple[Tag, ...] = ("MOST", "TOP", "BEST")
_GROUPS: tuple[Tag, ...] = ("BY", "EACH", "EVERY")


def unasked_limits(case: Case) -> Iterator[Doubt]:
    """A LIMIT that cut rows off, where the question wants them all or another number of them."""
    limit, asked = number_of(unwrap(case.top.select.limit_count)), case.asked
    if limit is None or len(case.result.rows) < limit or limit in case.known_numbers:
        return
    if case.top.is_grouped and not case.top.select.group_clause:
        return
    is_ranking = (
        asked.marks(*_EXTREMES, "EDGE", "RANKING", "COMMON", "SCALE", "ORDINAL", "MORE", "GREATER")
        or case.has_word("ranking_words")
        or any(word.endswith("est") for word in asked.words)
    )
    counts = [
        m
        for m in asked.marks("NUMBER")
        if asked.before(m.start, "RANKING", "EDGE") or asked.after(m.end, *_EXTREMES)
    ]
    counts = [mark for mark in counts if not asked.after(mark.end, "UNIT")]
    is_sorted = bool(case.top.select.sort_clause)
    if counts or not (case.has_word("samples") or (is_sorted and (is_ranking or limit == 1))):
        whole = case.peek(f"SELECT 1 FROM ({case.without_limit}) AS whole OFFSET {limit} LIMIT 1")
        if counts or not whole or whole.rows:
            detail = f"The question does not ask for LIMIT {limit}, which leaves rows out."
            yield Doubt("unasked_limit", detail, str(limit))


def ordinals_as_tops(case: Case) -> Iterator[Doubt]:
    """ "O terceiro maior" is one row, and not the first."""
    asked, select = case.asked, case.top.select
    limit = number_of(unwrap(select.limit_count))
    if any(s.HasField("limit_offset") for s in case.nodes("SelectStmt")) or case.nodes("WindowDef"):
        return
    for mark in asked.marks("ORDINAL"):
        place = asked.number_at(mark)
        is_ranked = asked.after(mark.end, *_EXTREMES) and len(case.nodes("SelectStmt")) == 1
        if place > 1 and not asked.after(mark.end, "UNIT") and (limit == place or (limit and is_ranked)):
            said = asked.quote(mark.start, mark.end)
            yield Doubt("wrong_rank", f'"{said}" is one row: use OFFSET {place - 1} LIMIT 1.', said)


def missing_extremes(case: Case) -> Iterator[Doubt]:
    """ "O maior", answered with every row."""
    asked = case.asked
    if len(case.result.rows) < 2 or asked.marks(*_GROUPS, "SORT", "DIRECTION", "RANKING") or case.others:
        return
    selects = case.nodes("SelectStmt")
    if any(select.HasField("limit_count") or select.distinct_clause for select in selects) or case.nodes(
        "WindowDef"
    ):
        return
    picks = len(selects) > 1 and (case.calls & {"max", "min"} or case.nodes("SubLink"))
    for mark in asked.marks("TOP", "MOST", "BEST"):
        is_one = asked.before(mark.start, "THE") and not asked.words[mark.start].endswith("es")
        if is_one and not picks and asked.words[mark.start - 1] not in ("os", "as"):
            said = asked.quote(mark.start, mark.end)
            yield Doubt("wrong_rank", f'"{said}" asks for the top row, and the query gives them all.', said)


def missing_groups(case: Case) -> Iterator[Doubt]:
    """ "Por mês", answered with one total."""
    asked = case.asked
    if case.others or any(select.group_clause for select in case.nodes("SelectStmt")):
        return
    is_one_total = len(case.result.rows) == 1 and case.top.is_grouped and len(case.nodes("SelectStmt")) == 1
    # "Média por mês" may be one figure, and so may "2025 e 2026" side by side.
    is_split = case.nodes("CaseExpr") or any(call.HasField("agg_filter") for call in case.nodes("FuncCall"))
    if not is_one_total or is_split or "avg" in case.calls or _divides(case):
        return
    columns = {c[-1] for table in case.tables for name in table.columns if (c := case.concepts_in(name))}
    columns |= {c[0] for table in case.tables for name in table.columns if (c := case.concepts_in(name))}
    used = {concept for name in case.names_used for concept in case.concepts_in(name)}
    for mark in asked.marks(*_GROUPS):
        noun = "".join(asked.concepts[mark.end : mark.end + 1])
        is_passive = mark.start and asked.words[mark.start - 1].endswith(("ed", "do", "da", "dos", "das"))
        names_a_column = noun in columns - used and not (
            mark.tag == "BY" and case.filters and (is_passive or asked.words[mark.start] == "by")
        )
        if asked.before(mark.start, "NUMBER"):
            continue
        if mark.tag == "EVERY" and mark.end - mark.start == 1:
            continue
        if mark.tag == "EVERY" or asked.after(mark.end, "UNIT") or names_a_column:
            said = asked.quote(mark.start, mark.end + (mark.tag != "EVERY"))
            yield Doubt("missing_grouping", f'"{said}" asks for a row for each: add GROUP BY.', said)


def unasked_groups(case: Case) -> Iterator[Doubt]:
    """ "O maior preço", or an average, worked out for each row or for each of something unasked."""
    asked, top = case.asked, case.top
    figures = {call_name(unwrap(target.val)) for target in top.targets} & {"max", "min", "avg"}
    keys = [case.binding.origin(key) for key in top.group_keys]
    if not (figures and keys and all(keys)) or len(case.result.rows) < 2 or case.inquiry.earlier:
        return
    table, column = next(filter(None, keys))
    is_each_row = len(top.relations) == 1 and (column.name,) in table.unique_keys
    is_one_figure = (
        "avg" not in figures
        and asked.marks("AGGREGATE", "TOP")
        and not asked.marks(*_GROUPS, "DISTINCT", "SORT", "RANKING")
    )
    if is_each_row or (is_one_figure and not top.select.HasField("having_clause")):
        yield Doubt("unasked_grouping", f"The question does not ask for a figure for each {column.sql_name}.")


def wrong_time_units(case: Case) -> Iterator[Doubt]:
    """ "Por mês", grouped by the day or by the year."""
    asked = case.asked
    units = [m for m in asked.marks("UNIT") if asked.before(m.start, "BY", "EACH")]
    if len(units) != 1 or len(asked.marks("UNIT")) > 1 or case.others or len(case.nodes("SelectStmt")) > 1:
        return
    [unit] = units
    found = set()
    for key in case.top.group_keys:
        if (origin := case.binding.origin(key)) and origin[1].kind in ("date", "timestamp"):
            found.add(
                unit.meaning if asked.concepts[unit.start] in case.concepts_in(origin[1].name) else "day"
            )
        elif call_name(key) in ("date_trunc", "extract", "date_part"):
            found.add(arguments(key)[0].sval.sval.lower() if type(arguments(key)[0]) is pg.A_Const else "")
        elif not origin or asked.concepts[unit.start] in case.concepts_in(origin[1].name):
            return
    if found and unit.meaning in ("month", "year", "week") and unit.meaning not in found:
        said = asked.quote(unit.start - 1, unit.end)
        yield Doubt("missing_grouping", f'"{said}" asks for groups by {unit.meaning}.', said)


def missing_figures(case: Case) -> Iterator[Doubt]:
    """An average or a count that the question asks for, and no query works out."""
    asked = case.asked
    if "measure" in case.calls:
        return
    for mark in asked.says("AGGREGATE", "avg"):
        is_name = (
            asked.concepts[mark.end - 1] in case.covered
            or re.search("avg|average|medi[ao]", case.about_columns)
            or asked.words[mark.start - 1] in cues("before_no_average")
        )
        if "avg" not in case.calls and not is_name and not _divides(case):
            said = asked.quote(mark.start, mark.end)
            yield Doubt("missing_figure", f'"{said}" asks for an average, and the query has none.', said)
    has_number = any(is_quantity(c) for result in (case.result, *case.others) for c in result.columns)
    for mark in asked.marks("COUNT"):
        if mark.start == 0 and not has_number and not any(map(is_aggregate, case.all_nodes("FuncCall"))):
            said = asked.quote(mark.start, mark.end)
            yield Doubt("missing_figure", f'"{said}" asks for a number, and the query lists rows.', said)


def repeated_answers(case: Case) -> Iterator[Doubt]:
    """The same row twice, in a list of things that are not the rows of the table read."""
    rows, top = case.result.rows, case.top
    if top.is_grouped or top.has_star or len(rows) == len(set(map(repr, rows))):
        return
    shown = case.binding.origin(unwrap(top.targets[0].val)) if len(top.targets) == 1 else None
    if case.asked.marks("DISTINCT") or (shown and case.conditions and _is_listed_for_itself(case, *shown)):
        yield Doubt("repeated_rows", "The result repeats rows. Use DISTINCT, or show what tells them apart.")


def _is_listed_for_itself(case: Case, table: Table, column: Column) -> bool:
    """As in "quais cidades", and not in "as cidades dos clientes", which has one for each customer."""
    asked, name = case.asked, case.concepts_in(column.name)
    if not listed("naming").isdisjoint(name):
        return False
    places = [place for place, concept in enumerate(asked.concepts) if name[-1:] == (concept,)]
    is_reference = any(key.columns == (column.name,) for key in table.foreign_keys)
    return any(
        looks_plural(asked.words[p]) and (is_reference or not asked.after(p + 1, "OF")) for p in places
    )


def _divides(case: Case) -> bool:
    return any(operator(node) == "/" for node in case.all_nodes("A_Expr"))
