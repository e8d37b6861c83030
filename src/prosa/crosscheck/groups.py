"""What each row of the answer stands for."""

from collections.abc import Iterator

from prosa.catalog.model import Column, Table
from prosa.crosscheck.case import Case, Doubt
from prosa.crosscheck.wording import Mark
from prosa.language.inflection import looks_plural
from prosa.language.terms import Tag
from prosa.language.word_lists import listed
from prosa.postgres.expressions import arguments, call_name, is_aggregate, text_literal
from prosa.postgres.parsing import unwrap

_GROUPS: tuple[Tag, ...] = ("BY", "EACH", "EVERY")
_UNITS = ("day", "week", "month", "quarter", "year")
_PARTICIPLES = ("ed", "do", "da", "dos", "das")


def missing_groups(case: Case) -> Iterator[Doubt]:
    """One total, for "por mês"."""
    asked = case.asked
    is_one_total = (
        case.binding.top.is_grouped
        and not case.binding.top.select.group_clause
        and len(case.nodes("SelectStmt")) == 1
    )
    is_split = case.nodes("CaseExpr") or any(call.HasField("agg_filter") for call in case.nodes("FuncCall"))
    if not is_one_total or is_split or case.others or case.divides:
        return
    for mark in asked.marks(*_GROUPS):
        if _asks_for_groups(case, mark):
            said = asked.quote(mark.start, mark.end + (mark.tag != "EVERY"))
            units = [unit.meaning for unit in asked.after(mark.end, "UNIT")]
            unit = mark.meaning if mark.tag == "EVERY" else next(iter(units), "")
            key = f"date_trunc('{unit}', the date)" if unit in _UNITS else "that column"
            yield Doubt("missing_grouping", f'For "{said}", SELECT and GROUP BY {key}.', said)


def wrong_time_units(case: Case) -> Iterator[Doubt]:
    """Days or years, for "por mês"."""
    asked, units = case.asked, case.asked.marks("UNIT")
    if len(units) != 1 or case.others or len(case.nodes("SelectStmt")) > 1:
        return
    [unit], found = units, set()
    if not asked.before(unit.start, "BY", "EACH") or unit.meaning not in ("week", "month", "year"):
        return
    for key in case.binding.top.group_keys:
        origin = case.binding.origin(key)
        if call_name(key) in ("date_trunc", "extract", "date_part"):
            found.add((text_literal(arguments(key)[0]) or "").lower())
        elif not origin or asked.concepts[unit.start] in case.concepts_in(origin[1].name):
            return
        elif origin[1].kind in ("date", "timestamp") and not _shows_one_day_each(case):
            found.add("day")
    if found and unit.meaning not in found:
        said = asked.quote(unit.start - 1, unit.end)
        yield Doubt("missing_grouping", f"Group by date_trunc('{unit.meaning}', ...).", said)


def unasked_groups(case: Case) -> Iterator[Doubt]:
    """A figure for each of something unasked, or for each of something that is not shown."""
    asked, top = case.asked, case.binding.top
    outputs = [unwrap(target.val) for target in top.targets]
    if not top.group_keys or len(case.result.rows) < 2:
        return
    keys = filter(None, map(case.binding.origin, top.group_keys))
    is_each_row = len(top.relations) == 1 and any((c.name,) in table.unique_keys for table, c in keys)
    if is_each_row and any(map(is_aggregate, outputs)):
        yield Doubt("unasked_grouping", "Each group is one row. Take the table's key out of GROUP BY.")
    figures = set(map(call_name, outputs)) & {"max", "min", "avg"}
    if not figures or case.inquiry.earlier or not (key := case.binding.origin(top.group_keys[0])):
        return
    wants_one = asked.marks("AGGREGATE", "TOP") and not asked.marks(*_GROUPS, "DISTINCT", "SORT", "RANKING")
    if set(map(call_name, outputs)) == figures:
        yield Doubt("unasked_grouping", f"No figure says which {key[1].sql_name} it is for. Show that too.")
    elif wants_one and "avg" not in figures and not top.select.HasField("having_clause"):
        yield Doubt("unasked_grouping", f"The question does not ask for a figure for each {key[1].sql_name}.")


def repeated_answers(case: Case) -> Iterator[Doubt]:
    """The same row twice, in a list of things that are not the rows of the table read."""
    rows, top = case.result.rows, case.binding.top
    if top.is_grouped or top.has_star:
        return
    shown = case.binding.origin(unwrap(top.targets[0].val)) if len(top.targets) == 1 else None
    wants_each_once = case.asked.marks("DISTINCT") or (shown and case.conditions and _is_listed(case, *shown))
    if wants_each_once and len(rows) > len(set(map(repr, rows))):
        yield Doubt("repeated_rows", "The result repeats rows. Use DISTINCT, or show what tells them apart.")


def _asks_for_groups(case: Case, mark: Mark) -> bool:
    asked = case.asked
    if mark.tag == "EVERY":
        # "Mensal" may only describe a fee.
        return mark.end - mark.start > 1
    if asked.before(mark.start, "NUMBER"):
        return False
    if asked.after(mark.end, "UNIT"):
        # "Média por mês" may be one figure.
        return "avg" not in case.calls
    names_an_agent = asked.words[mark.start] == "by" or asked.words[mark.start - 1].endswith(_PARTICIPLES)
    if mark.tag == "BY" and case.filters and names_an_agent:
        return False
    columns = [column for table in case.tables for column in table.columns.values()]
    if "avg" in case.calls:
        columns = [column for column in columns if column.kind in ("text", "enum")]
    nouns = {concept for column in columns for concept in case.concepts_in(column.name)}
    used = {concept for name in case.names_used for concept in case.concepts_in(name)}
    own = {concept for table in case.tables for concept in case.concepts_in(table.name)}
    return not (nouns - used - own).isdisjoint(asked.concepts[mark.end : mark.end + 1])


def _shows_one_day_each(case: Case) -> bool:
    """Whether the dates may already stand for months, as a `competencia` does."""
    days = (str(cell)[8:10] for row in case.result.rows for cell in row if str(cell)[4:8:3] == "--")
    return len(set(days)) == 1


def _is_listed(case: Case, table: Table, column: Column) -> bool:
    """As in "quais cidades", and not in "as cidades dos clientes", which has one for each customer."""
    asked, name = case.asked, case.concepts_in(column.name)
    is_reference = any(key.columns == (column.name,) for key in table.foreign_keys)
    return listed("naming").isdisjoint(name) and any(
        looks_plural(asked.words[place]) and (is_reference or not asked.after(place + 1, "OF"))
        for place, concept in enumerate(asked.concepts)
        if name[-1:] == (concept,)
    )
