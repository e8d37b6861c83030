"""The parts in which a change is concentrated: take the most surprising out, and look again."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

from prosa.core.results import Row
from prosa.language.calendar import Period, period_before
from prosa.semantic.change import statistics
from prosa.semantic.change.dimensions import Dimension
from prosa.semantic.change.queries import SAMPLE_ROWS, Part, Queries
from prosa.semantic.change.statistics import Amount, Finding, Lens, Move

MAX_CAUSES = 5
# How often noise alone may pass for a cause. Each of two tests gets it.
_FALSE_ALARMS = 0.012
_FALSE_ALARMS_AFTER_A_CAUSE = 0.05
_SMALLEST_EFFECT = 0.004
_SMALLEST_BESIDE_THE_FIRST = 0.1
_CANDIDATES = 20
_CANDIDATES_OF_A_DIMENSION = 4
_ROWS_OF_A_PASS = 900
# More groups than this would no longer fit a server's usual working memory.
_GROUPS_OF_A_PASS = 20_000
_MOST_DISTINCT = 0.4
_MOST_OF_A_THING = 0.75
_FEW_VALUES = 30
_SLICES = 6
_EARLIER_PERIODS = 12
_ROWS_WORTH_A_HISTORY = 50_000
_PARTS_TO_COMPARE = 15
# Neighbouring differences share a period, so they tell less than as many independent ones.
_WORTH_OF_A_DIFFERENCE = 2 / 3
_MANY_SAMPLES = 60

Read = Callable[[str], list[Row]]


class _Candidate(NamedTuple):
    part: Part
    rivals: int
    """How many parts its dimension has."""


def find_causes(
    queries: Queries, dimensions: Sequence[Dimension], before: Period, after: Period, read: Read
) -> list[Part]:
    """The strongest first."""
    lenses: list[Lens] = (
        [statistics.by_rate, statistics.by_mix] if queries.sums.weight else [statistics.by_sum]
    )
    passes = _passes(queries, dimensions, read) if dimensions else []
    found = [one for some in passes for one in _read_parts(queries, some, read)]
    whole = max((_total(moves.values()) for moves, _ in found), key=_rows_of, default=None)
    if not whole:
        return []
    # How much parts differ, where there are enough of them to tell.
    complete = [move for moves, is_all in found if is_all for move in moves.values()]
    spread = {
        lens: [f.surprise for move in complete if (f := lens(move, whole.minus(move)))] for lens in lenses
    }
    candidates = _shortlist([moves for moves, _ in found], whole, lenses)
    if not candidates:
        return []
    stretches = _Stretches(before, after, with_history=_rows_of(whole) < _ROWS_WORTH_A_HISTORY)
    sql = queries.overlaps([one.part for one in candidates], stretches.edges, stretches.edges[0])
    cells = {bits: {at: _amount(figures) for at, *figures in amounts} for bits, amounts in read(sql)}
    return _Search(candidates, cells, stretches, spread, len(found)).causes()


def _passes(queries: Queries, dimensions: Sequence[Dimension], read: Read) -> list[list[Dimension]]:
    """Those with few values share a pass. Free text is no dimension."""
    [[sampled, *counts]] = read(queries.sample(dimensions))
    families: dict[object, list[tuple[Dimension, int]]] = defaultdict(list)
    things = {one.route: count for one, count in zip(dimensions, counts, strict=True) if one.is_entity}
    for one, count in zip(dimensions, counts, strict=True):
        # A value that nearly every customer has its own of is only another name for the customer.
        most = (
            things[one.route] * _MOST_OF_A_THING if one.route else max(_FEW_VALUES, _MOST_DISTINCT * sampled)
        )
        if (one.is_entity or count <= most) and (count > 1 or sampled == SAMPLE_ROWS):
            families[one.route[:1] or one].append((one, count))
    passes: list[tuple[list[Dimension], float]] = []
    for family in families.values():
        first, count = family[0]
        # All that lies beyond one key has no more combinations than that key has values.
        size = max(count, first.route[0].target.estimated_rows or 0) if first.route else count
        room = (place for place, (_, groups) in enumerate(passes) if groups * size <= _GROUPS_OF_A_PASS)
        place = next(room, None) if queries.adds_up else None
        if place is None:
            passes.append(([one for one, _ in family], size))
        else:
            passes[place] = ([*passes[place][0], *(one for one, _ in family)], passes[place][1] * size)
    return [some for some, _ in passes]


def _read_parts(
    queries: Queries, dimensions: list[Dimension], read: Read
) -> list[tuple[dict[_Candidate, Move], bool]]:
    """For each dimension, the parts that moved most, and whether those are all."""
    moves: list[dict[_Candidate, Move]] = [{} for _ in dimensions]
    for place, keys, label, count, *figures in read(
        queries.parts(dimensions, _ROWS_OF_A_PASS // len(dimensions))
    ):
        candidate = _Candidate(Part(dimensions[place], tuple(keys), label), count)
        moves[place][candidate] = Move(_amount(figures[:3]), _amount(figures[3:]))
    return [(some, len(some) == next(iter(some)).rivals) for some in moves if some]


def _shortlist(dimensions: list[dict[_Candidate, Move]], whole: Move, lenses: list[Lens]) -> list[_Candidate]:
    chosen: dict[_Candidate, None] = {}
    for lens in lenses:
        scored: list[tuple[float, _Candidate]] = []
        for moves in dimensions:
            findings = ((lens(move, whole.minus(move)), one) for one, move in moves.items())
            own = [(f.surprise * abs(f.effect), one) for f, one in findings if f]
            scored += sorted(own, key=lambda pair: -pair[0])[:_CANDIDATES_OF_A_DIMENSION]
        best = sorted(scored, key=lambda pair: -pair[0])[: _CANDIDATES // len(lenses)]
        chosen |= {one: None for _, one in best}
    # Of two names for the same rows, the nearer and more specific one is kept.
    return sorted(chosen, key=lambda one: (len(one.part.dimension.route), not one.part.dimension.is_entity))


class _Stretches:
    """The two periods in slices, after some earlier periods. How parts vary among them is the noise."""

    def __init__(self, before: Period, after: Period, with_history: bool) -> None:
        earlier = [before]
        while (
            with_history
            and len(earlier) <= _EARLIER_PERIODS
            and (after.start or date.min) > (before.start or date.max)
        ):
            earlier.insert(0, period_before(earlier[0]))
        starts = [[period.start for period in earlier[:-1] if period.start], _slices(before), _slices(after)]
        self.edges = sorted(day for some in starts for day in some)
        self.history, self.before, self.after = (
            [self.edges.index(day) + 1 for day in some] for some in starts
        )


class _Search:
    def __init__(
        self,
        candidates: list[_Candidate],
        cells: dict[int, dict[int, Amount]],
        stretches: _Stretches,
        spread: dict[Lens, list[float]],
        dimensions: int,
    ) -> None:
        self._candidates, self._cells, self._stretches, self._dimensions = (
            candidates,
            cells,
            stretches,
            dimensions,
        )
        self._lenses = list(spread)
        self._usual = {lens: self._usual_dispersion(lens, spread[lens]) for lens in spread}
        start = self._sum(0, True)(stretches.before)
        self._size = abs(start.rate if start.weight else start.value)

    def causes(self) -> list[Part]:
        found: list[tuple[float, Part]] = []
        while len(found) < MAX_CAUSES:
            least = max(
                [_SMALLEST_EFFECT * self._size, *(_SMALLEST_BESIDE_THE_FIRST * size for size, _ in found)]
            )
            alarms = _FALSE_ALARMS_AFTER_A_CAUSE if found else _FALSE_ALARMS / len(self._lenses)
            judged = (
                self._judge(place, lens, alarms)
                for place in range(len(self._candidates))
                for lens in self._lenses
            )
            passing = [one for one in judged if one and abs(one[1].effect) > least]
            if not passing:
                break
            place, finding = max(passing, key=lambda one: round(math.log(one[1].surprise), 2))
            found.append((abs(finding.effect), self._candidates[place].part))
            self._cells = {bits: cell for bits, cell in self._cells.items() if not bits >> place & 1}
        return [part for _, part in sorted(found, key=lambda pair: -pair[0])]

    def _judge(self, place: int, lens: Lens, alarms: float) -> tuple[int, Finding] | None:
        """With its surprise in units of the noise. None if chance explains it."""
        stretches, usual = self._stretches, self._usual[lens]
        if not (finding := self._compare(place, lens, stretches.before, stretches.after)):
            return None
        level = alarms / (self._dimensions * self._candidates[place].rivals)
        past = self._noise(place, lens, self._history())
        own = statistics.mean_dispersion(past)
        # It stands out among the parts, or from its own steadier past.
        stands_out = statistics.chance_of(finding.surprise, max(usual, own), _MANY_SAMPLES) < level
        breaks = (
            len(past) >= _SLICES
            and statistics.chance_of(finding.surprise, own, _WORTH_OF_A_DIFFERENCE * len(past)) < level
        )
        return (place, finding._replace(surprise=finding.surprise / usual)) if stands_out or breaks else None

    def _usual_dispersion(self, lens: Lens, spread: list[float]) -> float:
        slices = [
            *pairwise([one] for one in self._stretches.before),
            *pairwise([one] for one in self._stretches.after),
        ]
        places = range(len(self._candidates))
        noise = [one for p in places for one in self._noise(p, lens, self._history())]
        noise = noise or [one for p in places for one in self._noise(p, lens, slices)]
        across = statistics.typical_dispersion(spread) if len(spread) >= _PARTS_TO_COMPARE or not noise else 0
        return max(statistics.mean_dispersion(noise), across, math.ulp(1))

    def _history(self) -> list[tuple[list[int], list[int]]]:
        return list(pairwise([*([one] for one in self._stretches.history), self._stretches.before]))

    def _noise(self, place: int, lens: Lens, pairs: list[tuple[list[int], list[int]]]) -> list[float]:
        return [finding.surprise for pair in pairs if (finding := self._compare(place, lens, *pair))]

    def _compare(self, place: int, lens: Lens, first: list[int], second: list[int]) -> Finding | None:
        inside, outside = self._sum(1 << place, True), self._sum(1 << place, False)
        return lens(Move(inside(first), inside(second)), Move(outside(first), outside(second)))

    def _sum(self, bit: int, is_set: bool) -> Callable[[list[int]], Amount]:
        cells = [cell for bits, cell in self._cells.items() if (bits & bit == bit) == is_set]
        return lambda stretches: reduce(
            Amount.plus, (c[at] for c in cells for at in stretches if at in c), Amount()
        )


def _slices(period: Period) -> list[date]:
    assert period.start
    assert period.end
    days = (period.end - period.start).days
    return sorted({period.start + timedelta(days * count // _SLICES) for count in range(_SLICES)})


def _amount(figures: Sequence[Any]) -> Amount:
    return Amount(*(float(figure or 0) for figure in figures))


def _total(moves: Iterable[Move]) -> Move:
    return Move(*(reduce(Amount.plus, side) for side in zip(*moves, strict=True)))


def _rows_of(move: Move) -> float:
    return move.before.rows + move.after.rows
