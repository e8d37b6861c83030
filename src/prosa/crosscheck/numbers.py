"""Numbers: thresholds, and how they are compared."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import product

from prosa.catalog.model import Column, Table
from prosa.core.results import Result
from prosa.crosscheck.case import Case, Doubt, number_of
from prosa.crosscheck.values import is_spoken_of
from prosa.crosscheck.wording import Mark, Wording
from prosa.language.concepts import CONCEPTS
from prosa.language.identifiers import concepts_of
from prosa.postgres.expressions import call_name, has_aggregate, number_literal, operator, uncast
from prosa.postgres.quoting import quote_name
from prosa.sql.checks.review import quoted

# "None", "any", "both", and flags.
_UNSPOKEN = (0, 1, 2)
# Per cent, cents, grams, and the units of time.
_FACTORS = (1, 7, 12, 24, 30, 60, 100, 365, 1000, 3600, 10**6)
_AVERAGE_REACH = 3
_OPPOSITE = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}


def unasked_numbers(case: Case) -> Iterator[Doubt]:
    """A threshold or an id that nobody gave."""
    for test in case.filters:
        if not number_literal(uncast(test.value)) or (number := number_of(test.value)) is None:
            continue
        origin = None if has_aggregate(test.subject) else case.column_of(test.subject)
        if call_name(test.subject) in ("extract", "date_part") or (call_name(test.subject) and not origin):
            continue
        if origin and test.sign == "=" and (row := _row_meant(case, *origin, number)):
            texts = [cell for cells in row.rows for cell in cells if isinstance(cell, str)]
            is_given = number in case.known_numbers or any(is_spoken_of(case, text) for text in texts)
        else:
            is_given = number in _UNSPOKEN or any(_is_restated(n, number) for n in case.known_numbers)
        if not is_given and not case.has_word("vague_amounts"):
            detail = f"The question does not give the {number} of {quoted(test.node)}. Do not guess it."
            yield Doubt("unasked_filter", detail, str(number))


def missing_numbers(case: Case) -> Iterator[Doubt]:
    """A threshold of the question that no query has."""
    written = [number for node in case.all_nodes("A_Const") if (number := number_of(node)) is not None]
    for mark, _, start in _thresholds(case.asked):
        number = case.asked.number_at(mark)
        if number in _UNSPOKEN or any(
            str(mark.meaning) in text for text in (*case.constants, *case.names_used)
        ):
            continue
        if not any(_is_restated(number, other) for other in written) and not case.asked.after(
            mark.end, "UNIT"
        ):
            said = case.asked.quote(start, mark.end)
            yield Doubt("missing_filter", f'The query has no condition for "{said}".', said)


def wrong_comparisons(case: Case) -> Iterator[Doubt]:
    """`> 3` for "at least 3"."""
    thresholds = list(_thresholds(case.asked))
    for mark, sign, start in thresholds:
        number = case.asked.number_at(mark)
        tests = [test for test in case.tests if number_of(test.value) == number and test.sign in _OPPOSITE]
        tests = [test for test in tests if operator(test.node) != "BETWEEN"]
        signs = {other for m, other, _ in thresholds if case.asked.number_at(m) == number}
        if case.asked.after(start, "BETWEEN"):
            continue
        fitting = signs | {_OPPOSITE[other] for other in signs}
        if len(tests) == 1 and tests[0].sign not in fitting and tests[0].sign[0] == sign[0]:
            said = case.asked.quote(start, mark.end)
            detail = f'"{said}" means {sign} {number}, and the query has {quoted(tests[0].node)}.'
            yield Doubt("wrong_comparison", detail, said)


def unconverted_units(case: Case) -> Iterator[Doubt]:
    """`length > 2` for "over 2 hours", where the column holds minutes."""
    asked = case.asked
    for mark in asked.marks("NUMBER"):
        number, units = asked.number_at(mark), concepts_of(asked.words[mark.end :][:1])
        smaller = [(to, f) for (unit, to), f in CONCEPTS.conversions.items() if unit in units and f > 1]
        for (to, factor), test in product(smaller, case.filters):
            if number_of(test.value) != number or not (origin := case.binding.origin(test.subject)):
                continue
            table, column = origin
            stated = case.concepts_in(f"{column.name} {column.comment}")
            if units[0] in stated:
                continue
            # With no unit stated, the values tell: the number splits none of them, and converted it would.
            splits = f"min({column.sql_name}) > {number} AND max({column.sql_name}) >= {number * factor}"
            if to in stated or (
                (found := case.peek(f"SELECT {splits} FROM {table.sql_name}")) and found.rows == [[True]]
            ):
                said = asked.quote(mark.start, mark.end + 1)
                detail = f'The column seems to be in a smaller unit, where "{said}" is {number * factor}.'
                yield Doubt("wrong_comparison", detail, said)


def unaveraged_thresholds(case: Case) -> Iterator[Doubt]:
    """ "Média de nota acima de 7" is a condition on the groups, and not on each row."""
    asked = case.asked
    for mark, _, start in _thresholds(asked):
        averages = [m for m in asked.says("AGGREGATE", "avg") if 0 <= start - m.end <= _AVERAGE_REACH]
        links = asked.marks("OF", "IN", "WITH", "THAT", "WHERE")
        if not averages or any(averages[-1].end < link.start < start for link in links):
            continue
        for test in case.filters:
            origin = case.binding.origin(test.subject)
            is_plain = origin and not {"avg", CONCEPTS.of("average")} & set(case.concepts_in(origin[1].name))
            if (
                is_plain
                and number_of(test.value) == asked.number_at(mark)
                and case.binding.top.select.group_clause
            ):
                said = asked.quote(averages[-1].start, mark.end)
                detail = f'"{said}" is about an average: use HAVING avg(...), not {quoted(test.node)}.'
                yield Doubt("wrong_comparison", detail, said)


def _thresholds(asked: Wording) -> Iterator[tuple[Mark, str, int]]:
    """Each number that is compared with, its sign, and where the words for that start."""
    for mark in asked.marks("NUMBER"):
        place = next((m.start for m in asked.before(mark.start, "CURRENCY")), mark.start)
        for word in asked.before(place, "COMPARE"):
            if word.meaning in _OPPOSITE and not asked.after(mark.end, "ORMORE"):
                yield mark, str(word.meaning), word.start
        for word in asked.before(place, "BETWEEN"):
            yield mark, ">=", word.start
        for word in asked.after(mark.end, "ORMORE"):
            yield mark, str(word.meaning), mark.start


def _is_restated(said: Decimal, written: Decimal) -> bool:
    """`> 2` says "at least 3", and 0.1 says "10%"."""
    said, written = abs(said), abs(written)
    return abs(said - written) <= 1 or any(said * f == written or written * f == said for f in _FACTORS)


def _row_meant(case: Case, table: Table, column: Column, number: Decimal) -> Result | None:
    """The row that a foreign key with this value points at."""
    for key in table.foreign_keys:
        if key.columns == (column.name,) and (target := case.knowledge.catalog.tables.get(key.target)):
            return case.peek(
                f"SELECT * FROM {target.sql_name} WHERE {quote_name(key.target_columns[0])} = {number}"
            )
    return None
