"""A change or a share, in words. Each is known by its columns, so that a replay reads the same."""

from datetime import date, timedelta
from decimal import Decimal
from typing import Any, get_args

from babel.dates import format_date

from prosa.core.messages import Language, Sentence
from prosa.core.messages import comparisons as says
from prosa.core.messages.results import NO_VALUE
from prosa.core.results import Result, ResultColumn, Row
from prosa.core.text import one_line
from prosa.language.calendar import Period, period_of
from prosa.presentation.formats import LOCALES, format_cell, format_figure, format_value, heading
from prosa.semantic.roles import NUMBER_TYPES

NO_CAUSE = "no_cause"
_ROWS_NAMED = 3
# Beyond these, a float's effect is noise.
_PLACES = 8
_MOST_OF_A_CHANGE = Decimal("0.5")
_PERCENT = ResultColumn(name="", type="numeric", format="percent")


def period_name(period: Period, language: Language) -> str:
    assert period.start
    assert period.end
    if period.end == period_of(period.start, "year").end and period.start == date(period.start.year, 1, 1):
        return str(period.start.year)
    if (period.start, period.end) == (period.start.replace(day=1), period_of(period.start, "month").end):
        return format_date(period.start, LOCALES[language].datetime_skeletons["yMMMM"], LOCALES[language])
    first, last = (
        format_value(str(day), "date", language) for day in (period.start, period.end - timedelta(1))
    )
    return first if first == last else says.STRETCH.say(language, first=first, last=last)


def period_column(name: str) -> str:
    return name.replace(" ", "_")


def is_explanation(result: Result) -> bool:
    return _is_named(result, 0, says.PART) and _has_periods(result, 1)


def compared_periods(result: Result, language: Language) -> str:
    """Empty unless it holds one figure in two periods."""
    if not (is_explanation(result) or is_change(result)):
        return ""
    before, after = map(heading, result.columns[1:3] if is_explanation(result) else result.columns[-4:-2])
    return says.AGAINST.say(language, before=before, after=after)


def word_comparison(result: Result, language: Language) -> str:
    """Empty for any other result."""
    if result.truncated or not result.rows:
        return ""
    if is_explanation(result):
        return _explanation(result, language)
    if is_change(result):
        return _changes(result, language)
    if _is_named(result, -3, says.EARLIER) and _is_named(result, -1, says.GROWTH):
        return _trend(result, language)
    if _is_named(result, -1, says.SHARE) and _are_numbers(result.columns[-3:], 3):
        return _shares(result, language)
    return ""


def is_change(result: Result) -> bool:
    is_named = _is_named(result, -2, says.DIFFERENCE) and _is_named(result, -1, says.GROWTH)
    return is_named and _has_periods(result, -4)


def _explanation(result: Result, language: Language) -> str:
    first, *rows = result.rows
    is_waterfall = _is_named(result, -1, says.EFFECT)
    old, new = (first[-1], rows[-1][-1]) if is_waterfall and rows else first[1:3]
    course = f"{_sentence(_course(result, 1, old, new, language))}."
    causes = rows[:-2] if is_waterfall else rows
    if not causes:
        return " ".join([course, *(one.message for one in result.warnings if one.kind == NO_CAUSE)])
    lines = []
    for label, *figures in causes:
        was, now = (_figure(value, result.columns[1], language) for value in figures[:2])
        lines.append(says.CAUSE.say(language, label=one_line(str(label)), old=was, new=now))
        if _is_named(result, -1, says.RATE):
            mix, rate = (
                _amount(round(_number(value), _PLACES), result.columns[1], language) for value in figures[2:]
            )
            lines[-1] += says.MIX_AND_RATE.say(language, mix=mix, rate=rate)
    # A part may stand out and yet be small, or pull the other way.
    rise, effect = _number(new) - _number(old), sum(_effect(row) for row in causes)
    opening = says.CAUSES if rise and effect / rise >= _MOST_OF_A_CHANGE else says.STAND_OUT
    return "\n".join([f"{course} {opening.say(language)}", *lines, "", says.ONLY_WHERE.say(language)])


def _effect(row: Row) -> Decimal:
    """Its effect, its mix and rate, or else its own change."""
    return sum(map(_number, row[3:]), Decimal(0)) if row[3:] else _number(row[2]) - _number(row[1])


def _changes(result: Result, language: Language) -> str:
    if any(
        None not in row[-4:-1] and not _is_near(_number(row[-3]) - _number(row[-4]), row[-2])
        for row in result.rows
    ):
        return ""
    by = -1 if result.columns[-1].name in result.sql.rpartition("\nORDER BY")[2][:40] else -2
    rows = sorted(result.rows, key=lambda row: -abs(_number(row[by])))[:_ROWS_NAMED]
    courses = [_course(result, -4, row[-4], row[-3], language) for row in rows]
    if len(result.columns) == 4:
        return f"{_sentence(courses[0])}."
    named = [
        f"{_label(result, row, -4, language)}: {course}" for row, course in zip(rows, courses, strict=True)
    ]
    if len(named) == 1:
        return f"{named[0]}."
    return "\n".join([says.LARGEST_CHANGES.say(language), *(f"- {line}" for line in named)])


def _trend(result: Result, language: Language) -> str:
    if len(result.columns) != 5 or not _are_numbers(result.columns[1:], 4):
        return ""
    said = []
    for sentence, sign in ((says.LARGEST_RISE, 1), (says.LARGEST_FALL, -1)):
        row = max(result.rows, key=lambda row: sign * _number(row[-1]))
        if sign * _number(row[-1]) > 0 and _is_near(_number(row[1]) - _number(row[2]), row[3]):
            new, old = (_figure(value, result.columns[1], language) for value in row[1:3])
            size, when = _size(row[2], row[1], result.columns[1], language), _label(result, row, 1, language)
            said.append(sentence.say(language, when=when, size=size, old=old, new=new))
    return " ".join(said)


def _shares(result: Result, language: Language) -> str:
    rows = sorted((row for row in result.rows if row[-1] is not None), key=lambda row: -_number(row[-1]))
    if not rows or not all(_is_near(_number(r[-1]) * _number(r[-2]) / 100, r[-3]) for r in rows):
        return ""
    shares = [
        says.SHARE_OF.say(
            language,
            share=format_cell(str(_number(row[-1]) / 100), _PERCENT, language),
            part=_figure(row[-3], result.columns[-3], language),
            whole=_figure(row[-2], result.columns[-2], language),
        )
        for row in rows[:_ROWS_NAMED]
    ]
    if len(result.columns) == 3:
        return f"{shares[0]}."
    named = [
        f"- {_label(result, row, -3, language)}: {share}" for row, share in zip(rows, shares, strict=False)
    ]
    return "\n".join([says.LARGEST_SHARES.say(language), *named])


def _course(result: Result, place: int, old: Any, new: Any, language: Language) -> str:
    """ "caiu 37,0%, de … para …". The periods are the columns at `place` and after it."""
    column, rise = result.columns[place], _number(new) - _number(old)
    sentence = (
        says.WENT if None in (old, new) else says.ROSE if rise > 0 else says.FELL if rise else says.STAYED
    )
    size = _size(old, new, column, language)
    before, after = (result.columns[at].name.replace("_", " ") for at in (place, place + 1))
    was, now = (_figure(value, column, language) for value in (old, new))
    return sentence.say(language, size=size, old=was, new=now, before=before, after=after)


def _size(old: Any, new: Any, column: ResultColumn, language: Language) -> str:
    """Per cent of nothing, of a loss or of a percentage would mislead."""
    size = abs(_number(new) - _number(old))
    if _number(old) > 0 and column.format != "percent":
        return format_cell(str(size / _number(old)), _PERCENT, language)
    return _amount(size, column, language).removeprefix("+")


def _amount(number: Decimal, column: ResultColumn, language: Language) -> str:
    """With its sign. Between percentages, it is in points."""
    text = "+" * (number > 0) + _figure(str(number), column, language)
    return says.POINTS.say(language, number=text.removesuffix("%")) if column.format == "percent" else text


def _figure(value: Any, column: ResultColumn, language: Language) -> str:
    # Under its period's name, a figure would be written as a year is.
    return format_figure(value, column.model_copy(update={"name": "total"}), language) or "—"


def _label(result: Result, row: Row, end: int, language: Language) -> str:
    cells = zip(row[:end], result.columns, strict=False)
    return one_line(
        ", ".join(format_cell(*cell, language, result.sql) or NO_VALUE.say(language) for cell in cells)
    )


def _is_named(result: Result, place: int, name: Sentence) -> bool:
    return len(result.columns) > 2 and result.columns[place].name in map(name.say, get_args(Language))


def _has_periods(result: Result, place: int) -> bool:
    both = result.columns[place:][:2] if len(result.columns) >= -place else []
    return _are_numbers(both, 2) and all(any(map(str.isdigit, column.name)) for column in both)


def _are_numbers(columns: list[ResultColumn], count: int) -> bool:
    return len(columns) == count and all(column.type in NUMBER_TYPES for column in columns)


def _is_near(expected: Decimal, value: Any) -> bool:
    return abs(expected - _number(value)) <= abs(expected) / 1000


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]


def _number(value: Any) -> Decimal:
    number = Decimal(str(value or 0))
    return number if number.is_finite() else Decimal(0)
