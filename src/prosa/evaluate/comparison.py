"""When two results are the same answer."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from prosa.core.results import Result
from prosa.evaluate.cells import Cells, comparable

_Rows = Sequence[tuple[Hashable, ...]]


@dataclass(frozen=True, slots=True)
class Expected:
    result: Result
    ordered: bool
    ties: Sequence[int] = ()
    """The sizes of the runs of rows that the gold's ORDER BY cannot tell apart, where known."""
    cut_at: int | None = None
    """The gold's LIMIT, where it falls inside the last run."""

    def is_met_by(self, given: Result) -> bool:
        """Whether `given` holds the gold's columns, in any order and maybe among others, with its rows."""
        if len(given.rows) not in (len(self.result.rows), self.cut_at):
            return False
        given_columns = _columns(given)
        options = [[comparable(gold, cells) for cells in given_columns] for gold in _columns(self.result)]
        return self._assign(options, frozenset(), [()] * len(self.result.rows), [()] * len(given.rows))

    def _assign(
        self,
        options: Sequence[Sequence[tuple[list[Hashable], list[Hashable]]]],
        used: frozenset[int],
        gold_rows: _Rows,
        given_rows: _Rows,
    ) -> bool:
        """Give the next gold column a partner, going on only while the rows so far agree."""
        if len(used) == len(options):
            return True
        tried = []
        for place, pair in enumerate(options[len(used)]):
            if place in used or pair in tried:
                continue
            tried.append(pair)
            gold, given = (
                [(*row, value) for row, value in zip(rows, values, strict=True)]
                for rows, values in zip((gold_rows, given_rows), pair, strict=True)
            )
            if self._agree(gold, given) and self._assign(options, used | {place}, gold, given):
                return True
        return False

    def _agree(self, gold: _Rows, given: _Rows) -> bool:
        if not self.ordered:
            certain = gold[: -self.ties[-1]] if self.ties else gold
            return Counter(certain) <= Counter(given) <= Counter(gold)
        if not self.ties:
            return gold == given
        runs = pairwise(accumulate(self.ties, initial=0))
        return all(Counter(given[start:end]) <= Counter(gold[start:end]) for start, end in runs)


def _columns(result: Result) -> list[Cells]:
    return [Cells(column.type, [row[i] for row in result.rows]) for i, column in enumerate(result.columns)]
