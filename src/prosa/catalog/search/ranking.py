"""From the evidence for each word to an order of tables.

A question's words seldom sit in one table, so a table is also judged by the company it keeps:
the tables that it joins, and its schema.
"""

from collections.abc import Sequence

import numpy as np

from prosa.catalog.joins import JoinGraph
from prosa.catalog.search.index import Scores, WordIndex

_OWN_WORDS = 0.1
_THROUGH_A_JOIN = 0.65
_SCHEMA_SIZE_DISCOUNT = 0.15
_MEANING = 0.8
_LOOKED_UP_BY_A_LEADER = 0.15
_LEADERS = 3
_CANDIDATES = 60
_MAX_CONNECTED = 5
_ANCHOR_SHARE = 0.06


class _Groups:
    def __init__(self, members: Sequence[Sequence[int]]) -> None:
        self.sizes = np.array([len(group) for group in members])
        self._members = np.array([member for group in members for member in group])
        self._starts = np.cumsum(self.sizes) - self.sizes

    def best(self, row: Scores) -> Scores:
        return np.maximum.reduceat(row[self._members], self._starts)


class Ranker:
    def __init__(self, index: WordIndex, joins: JoinGraph) -> None:
        self._index = index
        self._joins = joins
        self._targets = [
            {index.positions[key.target] for key in joins.keys_of(table.key) if key.target in index.positions}
            for table in index.tables
        ]
        neighbours = [{position, *targets} for position, targets in enumerate(self._targets)]
        schemas: dict[str, list[int]] = {}
        for position, table in enumerate(index.tables):
            schemas.setdefault(table.schema, []).append(position)
            for target in self._targets[position]:
                neighbours[target].add(position)
        self._neighbours = _Groups([list(group) for group in neighbours])
        self._schemas = _Groups(list(schemas.values()))
        numbers = {schema: number for number, schema in enumerate(schemas)}
        self._schema_of = np.array([numbers[table.schema] for table in index.tables])
        # Where a question says nothing: the most joined tables, then the largest.
        rows = np.array([max(table.estimated_rows or 0, 0) for table in index.tables])
        self._prominence = 1e-3 * np.log(self._neighbours.sizes) + 1e-5 * np.log1p(rows)

    def best(self, evidence: Sequence[Scores], closeness: Scores | None, count: int) -> list[int]:
        """`evidence` has a row for each word. `closeness` compares each table with the whole question."""
        shares = _shares(evidence, len(self._index.tables))
        scores = self._scores(shares) + (0 if closeness is None else _MEANING * closeness)
        leaders = np.argsort(-scores, kind="stable")[:_LEADERS]
        if shares.any():
            looked_up = {target for leader in leaders for target in self._targets[leader]}
            scores[list(looked_up)] += _LOOKED_UP_BY_A_LEADER
        order: list[int] = np.argsort(-scores, kind="stable")[: max(count, _CANDIDATES)].tolist()
        anchors = _anchors(order[:_CANDIDATES], scores, shares)
        joinable = [anchor for anchor in anchors if self._neighbours.sizes[anchor] > 1][:_MAX_CONNECTED]
        bridges = self._joins.connect(self._index.tables[anchor].key for anchor in joinable)
        ranked = [*anchors, *(self._index.positions[key] for key in bridges), *order]
        return list(dict.fromkeys(ranked))[:count]

    def _scores(self, shares: Scores) -> Scores:
        scores: Scores = np.asarray(self._prominence + _OWN_WORDS * shares.sum(axis=0), np.float32)
        by_schema = np.zeros(len(self._schemas.sizes))
        for row in shares:
            scores += np.maximum(row, _THROUGH_A_JOIN * self._neighbours.best(row))
            by_schema += self._schemas.best(row)
        # A large schema holds any word by chance.
        scores += (by_schema / self._schemas.sizes**_SCHEMA_SIZE_DISCOUNT)[self._schema_of]
        return scores


def _shares(evidence: Sequence[Scores], table_count: int) -> Scores:
    """Rare words weigh more, and the best evidence for all the words adds up to 1."""
    rows = np.array([row for row in evidence if row.any()], np.float32).reshape(-1, table_count)
    rows *= np.log1p(table_count / (1 + (rows * rows).sum(axis=1, keepdims=True)))
    rows /= rows.max(axis=1).sum()
    return rows


def _anchors(candidates: list[int], scores: Scores, shares: Scores) -> list[int]:
    """Tables that account for the question together, each for words that those before it do not."""
    anchors: list[int] = []
    unexplained, base = shares[:, candidates], scores[candidates]
    while True:
        gains = unexplained.sum(axis=0)
        worth = np.where(gains >= _ANCHOR_SHARE, base + gains, -np.inf)
        choice = int(worth.argmax())
        if worth[choice] < base[min(len(base), 10) - 1]:
            return anchors
        anchors.append(candidates[choice])
        unexplained = np.maximum(unexplained - unexplained[:, [choice]], 0)
