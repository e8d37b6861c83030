"""Telling a part that moved on its own from one that moved with the rest, or by chance."""

import math
from collections.abc import Callable, Iterable, Sequence
from statistics import NormalDist, median
from typing import NamedTuple

_MEDIAN_OF_SQUARED_NORMAL = 0.455
_SMALLEST_DISPERSION = 1e-9
# With fewer, one large order passes for a change of rate.
_ROWS_FOR_A_RATE = 5


class Amount(NamedTuple):
    """Some rows in one stretch of time."""

    rows: float = 0
    value: float = 0
    weight: float = 0
    """For a ratio, what `value` is divided by."""

    def plus(self, other: "Amount") -> "Amount":
        return Amount(self.rows + other.rows, self.value + other.value, self.weight + other.weight)

    def minus(self, other: "Amount") -> "Amount":
        return Amount(self.rows - other.rows, self.value - other.value, self.weight - other.weight)

    @property
    def rate(self) -> float:
        return self.value / self.weight if self.weight else 0


class Move(NamedTuple):
    before: Amount
    after: Amount

    def minus(self, other: "Move") -> "Move":
        return Move(self.before.minus(other.before), self.after.minus(other.after))


class Finding(NamedTuple):
    surprise: float
    """A squared score, which is about 1 by chance once it is divided by the data's dispersion."""
    effect: float
    """On the whole figure: as much of the part's own move as the rest does not share."""


Lens = Callable[[Move, Move], Finding | None]
"""Given a part and the rest. None where they cannot be compared."""


def by_sum(part: Move, rest: Move) -> Finding | None:
    rows, others = part.before.rows + part.after.rows, rest.before.rows + rest.after.rows
    if not (rows and rest.before.rows and rest.after.rows and rest.before.value * rest.after.value > 0):
        return None
    growth = rest.after.value / rest.before.value
    excess = part.after.value - growth * part.before.value
    # As if rows of the part's usual size had come at random.
    size = (abs(part.before.value) + abs(part.after.value)) / rows
    variance = size**2 * rows * growth * (1 + rows / others)
    own = part.after.value - part.before.value
    return Finding(excess**2 / variance, _shared(own, excess)) if variance else None


def by_rate(part: Move, rest: Move) -> Finding | None:
    amounts = (*part, *rest)
    if not all(amount.weight and amount.rows >= _ROWS_FOR_A_RATE for amount in amounts):
        return None
    own = part.after.rate - part.before.rate
    excess = own - (rest.after.rate - rest.before.rate)
    share = part.after.weight / (part.after.weight + rest.after.weight)
    return Finding(excess**2 / sum(1 / amount.rows for amount in amounts), share * _shared(own, excess))


def by_mix(part: Move, rest: Move) -> Finding | None:
    """A part that grows moves a ratio towards its own rate."""
    weights = (Move(*(Amount(amount.rows, amount.weight) for amount in move)) for move in (part, rest))
    if not ((found := by_sum(*weights)) and found.effect):
        return None
    before, after = (own.weight / (own.weight + other.weight) for own, other in zip(part, rest, strict=True))
    rate = part.before.rate if part.before.weight else part.after.rate
    return Finding(found.surprise, (after - before) * (rate - rest.before.rate))


def typical_dispersion(surprises: Sequence[float]) -> float:
    """Unmoved by the few that have a cause."""
    return median(surprises) / _MEDIAN_OF_SQUARED_NORMAL if surprises else 0


def mean_dispersion(surprises: Iterable[float]) -> float:
    listed = list(surprises)
    return sum(listed) / len(listed) if listed else 0


def chance_of(surprise: float, dispersion: float, samples: float) -> float:
    """Two-sided, by Student's t: the dispersion itself is known only from that many samples."""
    squared = surprise / max(dispersion, _SMALLEST_DISPERSION)
    # Wallace's approximation.
    score = (8 * samples + 1) / (8 * samples + 3) * math.sqrt(samples * math.log1p(squared / samples))
    return 2 * NormalDist().cdf(-score)


def _shared(own: float, excess: float) -> float:
    return math.copysign(min(abs(own), abs(excess)), own) if own * excess > 0 else 0
