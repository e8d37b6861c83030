"""When two values are the same answer."""

import json
import re
from bisect import bisect_left
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

from prosa.semantic.roles import MOMENT_TYPES, NUMBER_TYPES

_FLOAT_TYPES = ("real", "double precision")
_FLOAT_TOLERANCE = Decimal("1e-6")
_FEWEST_PLACES, _MOST_PLACES = 2, 10
_ROUNDING = Context(prec=200_000, rounding=ROUND_HALF_UP)
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[+-]?\d{1,3})?")
_MIDNIGHT = re.compile(r"T00:00:00([+-]\d\d:\d\d)?$")


@dataclass(frozen=True, slots=True)
class Cells:
    """One column of a result."""

    type: str
    values: Sequence[Any]


def comparable(gold: Cells, given: Cells) -> tuple[list[Hashable], list[Hashable]]:
    """Both columns, rewritten so that the same answers are equal."""
    as_numbers = gold.type in NUMBER_TYPES or given.type in NUMBER_TYPES
    left, right = ([_plain(v, cells.type, as_numbers) for v in cells.values] for cells in (gold, given))
    if not as_numbers:
        return left, right
    # One side may have been rounded, though to no fewer places than money has.
    scales = [_scale(values) for cells, values in ((gold, left), (given, right)) if cells.type == "numeric"]
    if scales and min(scales) >= _FEWEST_PLACES:
        unit = Decimal(1).scaleb(-min(*scales, _MOST_PLACES))
        left, right = ([_rounded(value, unit) for value in values] for values in (left, right))
    if gold.type in _FLOAT_TYPES or given.type in _FLOAT_TYPES:
        marks = sorted({value for value in left if isinstance(value, Decimal)})
        right = [_nearest(value, marks) if isinstance(value, Decimal) else value for value in right]
    return left, right


def _plain(value: Any, column_type: str, as_number: bool) -> Hashable:
    if value is None:
        return None
    if isinstance(value, bool | list | dict):
        return json.dumps(value, sort_keys=True)
    text = str(value)
    if as_number and _NUMBER.fullmatch(text):
        return Decimal(text)
    if column_type in MOMENT_TYPES:
        return _MIDNIGHT.sub("", text)
    return text.rstrip(" ") if column_type == "character" else text


def _scale(values: Sequence[Hashable]) -> int:
    return max((-int(value.as_tuple().exponent) for value in values if isinstance(value, Decimal)), default=0)


def _rounded(value: Hashable, unit: Decimal) -> Hashable:
    """But never to zero, which is another answer."""
    return (_ROUNDING.quantize(value, unit) or value) if isinstance(value, Decimal) else value


def _nearest(value: Decimal, marks: Sequence[Decimal]) -> Decimal:
    place = bisect_left(marks, value)
    mark = min(marks[max(place - 1, 0) : place + 1], key=lambda mark: abs(mark - value), default=value)
    both_whole = mark == mark.to_integral_value() and value == value.to_integral_value()
    return mark if abs(mark - value) <= _FLOAT_TOLERANCE * abs(mark) and not both_whole else value
