"""What the question wants as a whole."""

from collections.abc import Iterator
from decimal import Decimal, InvalidOperation

from prosa.core.results import Result
from prosa.crosscheck.case import Case, Doubt
from prosa.crosscheck.wording import cues
from prosa.direct import Reading, read_question
from prosa.language.folding import words
from prosa.postgres.expressions import operator, text_literal, walk
from prosa.semantic.roles import is_quantity

_ROUNDING = Decimal("0.005")


def requests_to_write(case: Case) -> Iterator[Doubt]:
    """Rows after "apague" would look as if it had been done."""
    asked = case.asked
    polite = {place for mark in asked.marks("NOISE", "COMMA") for place in range(mark.start, mark.end)}
    first = next((word for place, word in enumerate(asked.words) if place not in polite), "")
    # In a conversation, "remova os cancelados" edits the last query.
    orders = cues("destructive") if case.inquiry.earlier else asked.lexicon.words["orders_to_change"]
    if first in orders - cues("not_orders") and not case.has_word("displays") and asked.words[1:2] != ["up"]:
        yield Doubt("change_requested", "The user asks to change data, which you cannot do. Say so in words.")


def other_readings(case: Case) -> Iterator[Doubt]:
    """The direct engine has one certain reading, and its rows are not these."""
    inquiry, knowledge = case.inquiry, case.knowledge
    if inquiry.follows_up or case.others or case.result.truncated:
        return
    if not (knowledge.values.wait(0) and knowledge.joins.wait(0)):
        return
    reading = read_question(
        inquiry.question, [knowledge], today=inquiry.today, language=inquiry.language, offering=False
    )
    if not isinstance(reading, Reading) or _leaves_out_by_rule(case, reading):
        return
    # "O total dos pedidos" may be their number or their worth.
    if case.asked.says("AGGREGATE", "sum") and ("sum(" in reading.sql) != ("sum" in case.calls):
        return
    if (other := case.peek(reading.sql)) and not other.truncated and not _agree(other, case.result):
        detail = "Read word for word, the question gives other rows. Check each filter, join and figure."
        yield Doubt("other_reading", detail, reading.paraphrase, f"That reading is: {reading.sql}")


def _leaves_out_by_rule(case: Case, reading: Reading) -> bool:
    """The direct engine reads no prose: not the notes' rules, a comment, or the user's memory."""
    unsaid = case.known_words.difference(words(case.asked.text))
    for condition in case.conditions:
        origin = case.column_of(condition)
        if not origin or origin[1].sql_name in reading.sql.partition("WHERE")[2]:
            continue
        texts = words(" ".join(filter(None, map(text_literal, walk(condition)))))
        is_standing = operator(condition) == "<>" or not cues("standing").isdisjoint(
            [*texts, *words(origin[1].name)]
        )
        if is_standing or not texts or not unsaid.isdisjoint(texts) or case.knowledge.catalog.rules:
            return True
    return False


def _agree(reading: Result, given: Result) -> bool:
    """Labels, order, rounding, ties and groups with nothing in them are the author's to choose."""
    wanted, shown = _figures(reading), _figures(given)
    if any(clause in f"{reading.sql} {given.sql}".upper() for clause in ("LIMIT", "FETCH FIRST")):
        cells = [{repr(cell) for row in result.rows for cell in row} for result in (reading, given)]
        if not cells[0].isdisjoint(cells[1]) or not (any(wanted) and shown):
            return True
    is_a_figure = len(reading.rows) == 1 and len(wanted) == len(reading.columns)
    if is_a_figure or (wanted and shown and "GROUP BY" in reading.sql and "HAVING" not in reading.sql):
        return any(_is_within(one, other) for one in shown for other in wanted)
    if given.rows == [[len(reading.rows)]]:
        return True
    sizes = [{len(result.rows), len(set(map(repr, result.rows)))} for result in (reading, given)]
    return not sizes[0].isdisjoint(sizes[1])


def _figures(result: Result) -> list[list[Decimal]]:
    """Of each column of quantities."""
    places = [place for place, column in enumerate(result.columns) if is_quantity(column)]
    columns = ({Decimal(str(row[place] or 0)) for row in result.rows} for place in places)
    return [sorted(number for number in numbers if number.is_finite() and number) for numbers in columns]


def _is_within(given: list[Decimal], wanted: list[Decimal]) -> bool:
    """A breakdown may have one row more or less: the one with no label."""
    if len(given) == len(wanted):
        return all(map(_is_near, given, wanted))
    return min(len(given), len(wanted)) > 1 and len(set(given) ^ set(wanted)) == 1


def _is_near(given: Decimal, wanted: Decimal) -> bool:
    try:
        return (
            abs(given - wanted) <= _ROUNDING * min(abs(wanted), Decimal(1)) or wanted.quantize(given) == given
        )
    except InvalidOperation:
        return False
