"""The one way in which two tables are related, if there is just one."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from prosa.catalog.joins import JoinGraph
from prosa.catalog.model import Catalog, ForeignKey, Table
from prosa.semantic.errors import IndefiniteError, ManyRoutesError, UnrelatedError
from prosa.semantic.logic import Entity

_MAX_STEPS = 4
_MAX_WALKS = 2_000


class Step(NamedTuple):
    key: ForeignKey
    source: Table
    target: Table
    forward: bool
    """From the table that holds the key to the one that it points at."""

    @property
    def to_many(self) -> bool:
        unique = any(set(columns) <= set(self.key.columns) for columns in self.target.unique_keys)
        return not self.forward and not unique

    @property
    def optional(self) -> bool:
        may_be_null = self.forward and any(self.source.columns[name].nullable for name in self.key.columns)
        return may_be_null or not self.forward or self.key.origin != "declared"

    def reversed(self) -> "Step":
        return Step(self.key, self.target, self.source, not self.forward)


Route = tuple[Step, ...]


def fans_out(route: Route) -> bool:
    return any(step.to_many for step in route)


class Routes:
    """Made for one question, as the join graph may learn keys between two."""

    def __init__(self, catalog: Catalog, joins: JoinGraph) -> None:
        self._tables = catalog.tables
        self._joins = joins
        self._descents: dict[Table, dict[Table, list[Route]]] = {}
        self._candidates: dict[tuple[Table, Table], list[Route]] = {}

    def parents(self, table: Table) -> list[Step]:
        return [Step(key, table, self._tables[key.target], True) for key in self._joins.keys_of(table.key)]

    def children(self, table: Table) -> list[Step]:
        return [Step(key, table, self._tables[key.table], False) for key in self._joins.keys_to(table.key)]

    def find(self, start: Entity, end: Entity, named: Collection[Table]) -> Route:
        if start == end:
            return ()
        if start.role:
            raise IndefiniteError("a path that starts at a role")
        if end.role:
            holder = self._tables[end.role.table]
            there, last = self.find(start, Entity(holder), named), Step(end.role, holder, end.table, True)
            if len(there) > 1 and there[-1] == last.reversed():
                raise IndefiniteError("a path that goes down a key and up it again")
            return (*there, last)
        if routes := self._direct(start.table, end.table):
            return _only(routes, named)
        # Two children of one parent are related only if the question speaks of that parent.
        detours = [
            there + onward
            for middle in named
            for there in self._direct(start.table, middle)
            for onward in self._direct(middle, end.table)
            if _is_simple(there + onward)
        ]
        if not detours:
            raise UnrelatedError("unrelated tables")
        return _only(list(dict.fromkeys(detours)), named)

    def _direct(self, start: Table, end: Table) -> list[Route]:
        """Down to a table whose rows each belong to one row of both ends, then up."""
        if (start, end) not in self._candidates:
            from_end = self._descend(end)
            routes = (
                down + tuple(step.reversed() for step in reversed(up))
                for bottom, downs in self._descend(start).items()
                for up in from_end.get(bottom, ())
                for down in downs
                if 0 < len(down) + len(up) <= _MAX_STEPS
            )
            self._candidates[start, end] = list(dict.fromkeys(filter(_is_simple, routes)))
        return self._candidates[start, end]

    def _descend(self, top: Table) -> dict[Table, list[Route]]:
        if top not in self._descents:
            found: dict[Table, list[Route]] = defaultdict(list, {top: [()]})
            level: list[Route] = [()]
            for _ in range(_MAX_STEPS):
                level = [longer for route in level for longer in self._extend(top, route)][:_MAX_WALKS]
                for route in level:
                    found[route[-1].target].append(route)
            self._descents[top] = found
        return self._descents[top]

    def _extend(self, top: Table, route: Route) -> Iterator[Route]:
        here = route[-1].target if route else top
        if route and here.kind != "table":
            return
        one_to_one = [step for step in self.parents(here) if not step.reversed().to_many]
        for step in (*self.children(here), *one_to_one):
            if _is_simple((*route, step)):
                yield (*route, step)


def _is_simple(route: Route) -> bool:
    tables = [route[0].source, *(step.target for step in route)]
    return len(set(tables)) == len(tables) and all(table.kind == "table" for table in tables[1:-1])


def _only(routes: list[Route], named: Collection[Table]) -> Route:
    def between(route: Route) -> set[Table]:
        return {step.target for step in route[:-1]}

    def is_straight(route: Route) -> bool:
        return not fans_out(route) or not any(step.reversed().to_many for step in route)

    def is_junction(route: Route) -> bool:
        """Through a table that exists only to pair the two ends."""
        keys = {name for step in route for name in step.key.columns}
        return len(route) == 2 and len(route[0].target.columns.keys() - keys) <= 1

    def is_through_its_header(route: Route) -> bool:
        """A line of an invoice is part of it, so its seller is the invoice's rather than the client's."""
        first = route[0] if route[0].forward else route[-1].reversed()
        return first.forward and set(first.key.columns) < set(first.source.primary_key)

    shortest = [route for route in routes if len(route) == min(map(len, routes))]
    spelled_out = [route for route in routes if between(route) and between(route) <= set(named)]
    if all(map(is_straight, shortest)):
        # A longer way of the same kind, all of it spoken of, is as likely as the short one.
        likely = list(dict.fromkeys([*filter(is_straight, spelled_out), *shortest]))
        if len(likely) > 1 and len(shortest) > 1:
            likely = [r for r in likely if between(r) & set(named)] or list(
                filter(is_through_its_header, likely)
            )
    else:
        touching = [route for route in routes if any(s.target in named and s.to_many for s in route[:-1])]
        likely = spelled_out or touching or list(filter(is_junction, shortest)) or routes
        if spelled_out or touching:
            likely = [route for route in likely if len(route) == min(map(len, likely))]
    if len(likely) != 1:
        raise ManyRoutesError(step.target for route in likely or shortest for step in route[:-1][:1])
    return likely[0]
