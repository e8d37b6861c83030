"""The parts in which a change is concentrated: take the most surprising out, and look again."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from prosa.core.results import Row
from prosa.language.calendar import Period, period_before
from prosa.semantic.change import statistics
from prosa.semantic.change.dimensions import Dimension
from prosa.semantic.change.queries import SAMPLE_ROWS, Part, Queries
from prosa.semantic.change.statistics import Amount, Finding, Lens, Move

MAX_CAUSES = 5
# How often noise alone may pass for a cause. Each of two tests gets it.
_FALSE_ALARMS = 0.012
_FALSE_ALARMS_AFTER_A_CAUSE = 0.1
_SMALLEST_EFFECT = 0.004
_SMALLEST_BESIDE_THE_FIRST = 0.04
_CANDIDATES = 16
_LARGEST_MOVES = 12
_CANDIDATES_OF_A_DIMENSION = 4
_ROWS_OF_A_PASS = 900
# More groups than this would no longer fit a server's usual working memory.
_GROUPS_OF_A_PASS = 2500
_MOST_DISTINCT = 0.4
_MOST_OF_A_THING = 0.75
_FEW_VALUES = 30
_UNUSUAL = 0.05
_FEWEST_EARLIER = 5
_STEADY = 4
_SLICES = 6
_EARLIER_PERIODS = 12
_ROWS_WORTH_A_HISTORY = 50_000
_PARTS_TO_COMPARE = 15
# Neighbouring differences share a period, so they tell less than as many independent ones.
_WORTH_OF_A_DIFFERENCE = 2 / 3
_MANY_SAMPLES = 150
_PROMISING = 9
_ROWS_TO_JUDGE = 30
_MOST_OF_AN_EVEN_CHANGE = 1 / 3

Read = Callable[[str], list[Row]]
Sums = Callable[[list[int]], Amount]
"""Of some rows, over the stretches with these numbers."""
Pair = tuple[list[int], list[int]]


class _Candidate(NamedTuple):
    part: Part
    rivals: int
    """How many parts its dimension has."""


class Found(NamedTuple):
    causes: list[tuple[float, Part]]
    """Each with its size, the strongest first."""
    can_split: bool = True
    is_even: bool = False
    """Whether the parts were seen to move together. Finding no cause does not show that."""


def find_causes(
    queries: Queries, dimensions: Sequence[Dimension], before: Period, after: Period, read: Read
) -> Found:
    lenses: list[Lens] = (
        [statistics.by_rate, statistics.by_mix] if queries.sums.weight else [statistics.by_sum]
    )
    passes = _passes(queries, dimensions, read) if dimensions else []
    found = [one for some in passes for one in _read_parts(queries, some, read)]
    whole = max((_total(moves.values()) for moves, _ in found), key=_rows_of, default=None)
    if not whole:
        return Found([], can_split=False)
    is_even = _is_even([move for moves, _ in found for move in moves.values()], whole, lenses)
    # How much parts differ, where there are enough of them to tell.
    complete = [move for moves, is_all in found if is_all for move in moves.values()]
    spread = {
        lens: [f.surprise for move in complete if (f := lens(move, whole.minus(move)))] for lens in lenses
    }
    candidates = _shortlist([moves for moves, _ in found], whole, lenses)
    is_small = _rows_of(whole) < _ROWS_WORTH_A_HISTORY
    if not is_small:
        # Among so many rows a cause shows even beside another, and each candidate slows the next pass.
        moves = {one: move for some, _ in found for one, move in some.items()}
        candidates = [one for one in candidates if _is_promising(moves[one], whole, lenses)]
    if not candidates:
        return Found([], is_even=is_even)
    stretches = _Stretches(before, after, with_history=is_small)
    sql = queries.overlaps([one.part for one in candidates], stretches.edges, stretches.edges[0])
    cells = {bits: {at: _amount(figures) for at, *figures in amounts} for bits, amounts in read(sql)}
    return Found(_Search(candidates, cells, stretches, spread, len(found)).causes(), is_even=is_even)


def _is_even(moves: list[Move], whole: Move, lenses: list[Lens]) -> bool:
    old, new = (side.rate if side.weight else side.value for side in whole)
    effects = [abs(f.effect) for move in moves for lens in lenses if (f := lens(move, whole.minus(move)))]
    has_enough = min(whole.before.rows, whole.after.rows) >= _ROWS_TO_JUDGE
    return bool(has_enough and effects) and max(effects) < _MOST_OF_AN_EVEN_CHANGE * abs(new - old)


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
    # Invoices never come back, so that one is missing explains nothing.
    lasting = (some for some in moves if any(move.before.rows and move.after.rows for move in some.values()))
    return [(some, len(some) == next(iter(some)).rivals) for some in lasting]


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
    # One cause can hide another, which then looks ordinary until the first is taken out.
    nearest = sorted(dimensions, key=lambda moves: len(next(iter(moves)).part.dimension.route))
    for place in (-1, -2, -3):
        for moves in nearest:
            if len(chosen) < _CANDIDATES + _LARGEST_MOVES and len(moves) > -place:
                chosen[
                    sorted(moves, key=lambda one: abs(moves[one].after.value - moves[one].before.value))[
                        place
                    ]
                ] = None
    # Of two names for the same rows, the nearer and more specific one is kept.
    return sorted(chosen, key=lambda one: (len(one.part.dimension.route), not one.part.dimension.is_entity))


def _is_promising(move: Move, whole: Move, lenses: list[Lens]) -> bool:
    findings = filter(None, (lens(move, whole.minus(move)) for lens in lenses))
    return any(f.surprise > _PROMISING and abs(f.effect) > _least_effect(whole.before) for f in findings)


def _least_effect(start: Amount) -> float:
    return _SMALLEST_EFFECT * abs(start.rate if start.weight else start.value)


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
        past, old, new = ([self.edges.index(day) + 1 for day in some] for some in starts)
        self.both: Pair = (old, new)
        # Not up to the first period itself: when that one was odd, the change is its coming back.
        self.history: list[Pair] = list(pairwise([one] for one in past))
        self.slices: list[Pair] = [([a], [b]) for some in self.both for a, b in pairwise(some)]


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
        every = range(len(stretches.edges) + 1)
        self._amounts = np.array([[cell.get(at, Amount()) for at in every] for cell in cells.values()])
        self._remaining = np.ones(len(cells))
        self._usual = {lens: self._usual_dispersion(lens, spread[lens]) for lens in spread}
        self._least = _least_effect(self._sum(0, True)(stretches.both[0]))

    def causes(self) -> list[tuple[float, Part]]:
        found: list[tuple[float, Part]] = []
        while len(found) < MAX_CAUSES:
            least = max([self._least, *(_SMALLEST_BESIDE_THE_FIRST * size for size, _ in found)])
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
            old, new = map(self._sum(1 << place, True), self._stretches.both)
            size = abs(finding.effect if old.weight or new.weight else new.value - old.value)
            found.append((size, self._candidates[place].part))
            self._remaining[[bool(bits >> place & 1) for bits in self._cells]] = 0
        return sorted(found, key=lambda pair: -pair[0])

    def _judge(self, place: int, lens: Lens, alarms: float) -> tuple[int, Finding] | None:
        """With its surprise in units of the noise. None if chance explains it."""
        usual = self._usual[lens]
        inside, outside = self._sum(1 << place, True), self._sum(1 << place, False)
        if not (finding := _compare(lens, inside, outside, self._stretches.both)):
            return None
        level = alarms / (self._dimensions * self._candidates[place].rivals)
        past = self._noise(lens, inside, outside, self._stretches.history)
        own = statistics.mean_dispersion(past)
        against_rest = self._chance_by_history(lens, inside, outside)
        is_cause = (
            statistics.chance_of(finding.surprise, max(usual, own), _MANY_SAMPLES) < level
            or against_rest < level
            # The rest brings noise of its own, so a part that alone left its course needs less beside it.
            or (
                against_rest < _UNUSUAL
                and self._chance_by_history(lens, inside, _steady) < level
                and _UNUSUAL < self._chance_by_history(lens, outside, _steady) < 1
            )
        )
        # The same move says more of a part that had always been steady.
        noise = min(usual, _STEADY * own + math.ulp(1)) if len(past) >= _FEWEST_EARLIER else usual
        return (place, finding._replace(surprise=finding.surprise / noise)) if is_cause else None

    def _chance_by_history(self, lens: Lens, part: Sums, rest: Sums) -> float:
        past = self._noise(lens, part, rest, self._stretches.history)
        if len(past) < _FEWEST_EARLIER or not (finding := _compare(lens, part, rest, self._stretches.both)):
            return 1
        dispersion = statistics.mean_dispersion(past)
        return statistics.chance_of(finding.surprise, dispersion, _WORTH_OF_A_DIFFERENCE * len(past))

    def _usual_dispersion(self, lens: Lens, spread: list[float]) -> float:
        sides = [(self._sum(1 << n, True), self._sum(1 << n, False)) for n in range(len(self._candidates))]
        noise = [one for both in sides for one in self._noise(lens, *both, self._stretches.history)]
        noise = noise or [one for both in sides for one in self._noise(lens, *both, self._stretches.slices)]
        across = statistics.typical_dispersion(spread) if len(spread) >= _PARTS_TO_COMPARE or not noise else 0
        return max(statistics.mean_dispersion(noise), across, math.ulp(1))

    def _noise(self, lens: Lens, part: Sums, rest: Sums, pairs: list[Pair]) -> list[float]:
        return [finding.surprise for pair in pairs if (finding := _compare(lens, part, rest, pair))]

    def _sum(self, bit: int, is_set: bool) -> Sums:
        chosen = np.array([(bits & bit == bit) == is_set for bits in self._cells], dtype=float)
        amounts = np.tensordot(chosen * self._remaining, self._amounts, 1)
        return lambda stretches: Amount(*amounts[stretches].sum(axis=0).tolist())


def _compare(lens: Lens, part: Sums, rest: Sums, pair: Pair) -> Finding | None:
    return lens(Move(*map(part, pair)), Move(*map(rest, pair)))


def _steady(_stretches: list[int]) -> Amount:
    """A rest that never moves, and is too large to add noise."""
    return Amount(1e15, 1e15, 1e15)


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
