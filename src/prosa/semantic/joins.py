"""FROM clauses: each route joined once, under a name of its own."""

from collections.abc import Callable

from prosa.catalog.model import Table
from prosa.postgres.quoting import quote_name
from prosa.semantic.routes import Route, Step


class Aliases:
    """The names taken so far in one statement."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def declare(self, table: Table, hint: str = "") -> tuple[str, str]:
        """The name to refer to it by, and how FROM lists it."""
        numbered = (f"{table.name[:50]}_{number}" for number in range(2, len(self._taken) + 3))
        name = next(name for name in (table.name, hint, *numbered) if name and name not in self._taken)
        self._taken.add(name)
        alias = quote_name(name)
        return alias, table.sql_name if name == table.name else f"{table.sql_name} AS {alias}"


class Joins:
    """The tables of one SELECT, by their routes from its first."""

    def __init__(self, table: Table, aliases: Aliases, undeleted: Callable[[Table, str], str]) -> None:
        """`undeleted` gives the condition, if any, that a table's rows must meet under an alias."""
        self._undeleted = undeleted
        self._aliases = aliases
        alias, self._first = aliases.declare(table)
        self._names: dict[Route, str] = {(): alias}
        self._joins: dict[Route, str] = {}
        self._outer: set[Route] = set()

    def __contains__(self, route: Route) -> bool:
        return route in self._names

    def alias(self, route: Route, *, keep_unmatched: bool = False) -> str:
        if route not in self._names:
            source, step = self.alias(route[:-1]), route[-1]
            alias, listed = self._aliases.declare(step.target, step.key.columns[0].removesuffix("_id"))
            self._names[route] = alias
            # A sale outlives its customer. But without a unique key, the customer may have deleted twins.
            is_single = step.forward and step.key.target_columns in step.target.enforced_keys
            tests = [link(step, source, alias), "" if is_single else self._undeleted(step.target, alias)]
            self._joins[route] = f"{listed} ON {' AND '.join(filter(None, tests))}"
        for size in range(1, len(route) + 1):
            if keep_unmatched and any(step.optional for step in route[:size]):
                self._outer.add(route[:size])
        return self._names[route]

    def outer_alias(self, route: Route) -> str:
        """Of a table that only adds columns. A condition on it still holds, since it stands in WHERE."""
        self._outer.update(route[:size] for size in range(1, len(route) + 1))
        return self.alias(route)

    def lines(self) -> list[str]:
        joins = (f"{'LEFT ' * (route in self._outer)}JOIN {text}" for route, text in self._joins.items())
        return [f"FROM {self._first}", *joins]

    def lines_keeping(self, kept: Route, conditions: list[str]) -> list[str]:
        """Every row of the table at `kept` stays, whether or not the rows before it meet the conditions."""
        before = [route for route in self._joins if route[: len(kept)] != kept]
        after = [route for route in self._joins if route not in before and route != kept]
        lines = dict(zip(self._joins, self.lines()[1:], strict=True))
        right = " AND ".join([f"RIGHT JOIN {self._joins[kept]}", *conditions])
        return [f"FROM {self._first}", *(lines[r] for r in before), right, *(lines[r] for r in after)]


def link(step: Step, source: str, target: str) -> str:
    ends = (step.key.columns, step.key.target_columns)
    pairs = zip(*(ends if step.forward else ends[::-1]), strict=True)
    return " AND ".join(
        f"{target}.{quote_name(there)} = {source}.{quote_name(here)}" for here, there in pairs
    )
