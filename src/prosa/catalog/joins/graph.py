"""Paths from table to table."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from prosa.catalog.background import Background, BackgroundJob
from prosa.catalog.joins.inference import Inference, Verdicts
from prosa.catalog.model import Catalog, ForeignKey, TableKey
from prosa.catalog.sampler import Sampler

JoinPath = tuple[ForeignKey, ...]
"""In the order walked. A key may be walked against its direction."""

_FIRST_WAIT_SECONDS = 1
_MAX_PATHS = 32
_MAX_PATH_KEYS = 6
_MAX_CONNECTING_KEYS = 5


def _other_end(key: ForeignKey, table: TableKey) -> TableKey:
    return key.target if key.table == table else key.table


class JoinGraph:
    """Inference starts at the first look-up, which waits a moment for it and then goes on without."""

    def __init__(self, catalog: Catalog, sampler: Sampler, background: Background, shared: Verdicts) -> None:
        self._catalog = catalog
        self._inference = Inference(catalog, sampler, background.pace, shared)
        self._job = BackgroundJob("inferring joins", self._infer, background)
        self._with_inferred: dict[TableKey, list[ForeignKey]] | None = None
        self._inferred: Sequence[ForeignKey] = ()
        self.version = 0
        """Changes whenever the keys do."""

    def wait(self, seconds: float) -> bool:
        """Whether the inferred keys are in. Also looks again at data that has changed."""
        return self._job.wait(seconds)

    def keys_of(self, table: TableKey) -> list[ForeignKey]:
        """Those that the table holds."""
        return [key for key in self._keys().get(table, ()) if key.table == table]

    def keys_to(self, table: TableKey) -> list[ForeignKey]:
        return [key for key in self._keys().get(table, ()) if key.target == table]

    def between(self, a: TableKey, b: TableKey) -> list[ForeignKey]:
        """In either direction."""
        return [key for key in self._keys().get(a, ()) if _other_end(key, a) == b]

    def paths(self, a: TableKey, b: TableKey) -> list[JoinPath]:
        """The shortest ones. From a table to itself, the empty one."""
        return self._shortest(a, {b}, _MAX_PATH_KEYS)

    def connect(self, tables: Iterable[TableKey]) -> list[TableKey]:
        """The other tables that it takes to join these, where a short path exists."""
        wanted = list(dict.fromkeys(tables))
        joined = dict.fromkeys(wanted[:1])
        for table in wanted[1:]:
            if paths := self._shortest(table, joined, _MAX_CONNECTING_KEYS):
                best = min(paths, key=lambda path: _detours(path, wanted))
                joined |= dict.fromkeys(end for key in best for end in (key.table, key.target))
            joined[table] = None
        return [table for table in joined if table not in wanted]

    def _shortest(self, start: TableKey, goals: Collection[TableKey], max_keys: int) -> list[JoinPath]:
        # A view repeats the keys of its tables, so a path through one would only double a real path.
        through_tables = self._search(start, goals, max_keys, through_views=False)
        return through_tables or self._search(start, goals, max_keys, through_views=True)

    def _search(
        self, start: TableKey, goals: Collection[TableKey], max_keys: int, through_views: bool
    ) -> list[JoinPath]:
        keys = self._keys()
        arrivals: dict[TableKey, list[ForeignKey]] = {start: []}
        frontier = [start]
        for _ in range(max_keys):
            if any(table in goals for table in frontier):
                break
            passable = dict.fromkeys(
                table
                for table in frontier
                if through_views or table == start or self._catalog.tables[table].kind == "table"
            )
            # From the goals' side first: a table that every other refers to is slow to walk out of.
            steps = [
                (goal, key)
                for goal in goals
                for key in keys.get(goal, ())
                if _other_end(key, goal) in passable
            ] or [(_other_end(key, table), key) for table in passable for key in keys.get(table, ())]
            reached: dict[TableKey, list[ForeignKey]] = defaultdict(list)
            for table, key in steps:
                if table not in arrivals:
                    reached[table].append(key)
            arrivals |= reached
            frontier = list(reached)

        def walks_to(table: TableKey) -> Iterator[JoinPath]:
            if table == start:
                yield ()
            for key in arrivals[table]:
                yield from ((*walk, key) for walk in walks_to(_other_end(key, table)))

        return list(islice((walk for end in frontier if end in goals for walk in walks_to(end)), _MAX_PATHS))

    def _keys(self) -> dict[TableKey, list[ForeignKey]]:
        if self._with_inferred is None:
            self.wait(_FIRST_WAIT_SECONDS)
        return self._stated if self._with_inferred is None else self._with_inferred

    @cached_property
    def _stated(self) -> dict[TableKey, list[ForeignKey]]:
        return self._by_table([])

    def _infer(self, again: bool) -> bool:
        keys, is_whole = self._inference.run(again)
        if self._with_inferred is None or keys != self._inferred:
            self._with_inferred, self._inferred = self._by_table(keys), keys
            self.version += 1
        return is_whole

    def _by_table(self, inferred: Sequence[ForeignKey]) -> dict[TableKey, list[ForeignKey]]:
        stated = (key for table in self._catalog.tables.values() for key in table.foreign_keys)
        keys: dict[TableKey, list[ForeignKey]] = {}
        for key in (*stated, *inferred):
            for end in {key.table, key.target}:
                keys.setdefault(end, []).append(key)
        return keys


def _detours(path: JoinPath, wanted: Collection[TableKey]) -> tuple[int, int]:
    """Tables added, then steps through a mere common parent, which relates rows less than a junction does."""
    added = {end for key in path for end in (key.table, key.target)}.difference(wanted)
    return len(added), len(path) - len({key.target for key in path})
