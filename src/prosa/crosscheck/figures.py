"""Which figure is worked out, and of what."""

import re
from collections.abc import Iterator

from postgast import pg_query_pb2 as pg

from prosa.crosscheck.case import Case, Doubt
from prosa.crosscheck.wording import cues
from prosa.postgres.expressions import arguments, call_name, is_aggregate
from prosa.postgres.parsing import unwrap
from prosa.semantic.roles import is_quantity

_AN_AVERAGE = re.compile("avg|average|medi[ao]")


def missing_averages(case: Case) -> Iterator[Doubt]:
    asked = case.asked
    if case.metrics or "avg" in case.calls or case.divides or _AN_AVERAGE.search(case.about_columns):
        return
    for mark in asked.says("AGGREGATE", "avg"):
        is_a_name = asked.words[mark.start - 1] in cues("before_no_average")
        if not is_a_name and asked.concepts[mark.end - 1] not in case.covered:
            said = asked.quote(mark.start, mark.end)
            yield Doubt("missing_figure", f'"{said}" asks for an average: use avg().', said)


def missing_counts(case: Case) -> Iterator[Doubt]:
    """A list, for "quantos"."""
    has_number = any(is_quantity(c) for result in (case.result, *case.others) for c in result.columns)
    if has_number or any(map(is_aggregate, case.all_nodes("FuncCall"))):
        return
    for mark in case.asked.after(0, "COUNT"):
        said = case.asked.quote(mark.start, mark.end)
        yield Doubt("missing_figure", f'"{said}" asks for a number: use count().', said)


def missing_subjects(case: Case) -> Iterator[Doubt]:
    """Orders counted, for "quantos clientes"."""
    asked = case.asked
    # With a join or a filter, the rows may well stand for them.
    if case.metrics or len(case.tables) != 1 or case.conditions:
        return
    for mark in asked.marks("COUNT"):
        for concept in asked.concepts[mark.end : mark.end + 1]:
            table = case.tables_by_noun.get(concept)
            is_read = table and table.stored.key == case.tables[0].stored.key
            if table and not is_read and concept not in case.covered and concept not in case.spelled:
                said = asked.quote(mark.start, mark.end + 1)
                yield Doubt("missing_column", f'Use the table {table.sql_name} for "{said}".', said)


def unlike_comparisons(case: Case) -> Iterator[Doubt]:
    """`idade = (SELECT max(salario) ...)`: the extreme of one column, looked for in another."""
    for test in case.filters:
        if test.sign != "=" or type(test.value) is not pg.SubLink:
            continue
        targets = case.binding.scope_of(unwrap(test.value.subselect)).targets
        output = unwrap(targets[0].val) if targets else None
        mine = case.binding.origin(test.subject)
        theirs = case.binding.origin(arguments(output)[0]) if call_name(output) in ("max", "min") else None
        if (
            mine
            and theirs
            and mine[0] is theirs[0]
            and mine[1] is not theirs[1]
            and not mine[1].name.endswith("id")
        ):
            yield Doubt("unlike_comparison", f"Compare {theirs[1].sql_name} with it, not {mine[1].sql_name}.")
