"""A query that failed, as the repair rules see it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from prosa.catalog.binding import Binding
from prosa.catalog.model import Catalog
from prosa.core.errors import ToolError
from prosa.postgres.expressions import expression_sql, walk
from prosa.postgres.parsing import parse_statement, unwrap
from prosa.sql.probes import Probe, Reveal
from prosa.sql.repairs.text import Edit, atom, mask

_TOKEN = re.compile(r"""\w+|'#*'|"#*"|\S""")
# After its last located part, an expression has only names, keywords and closing brackets left.
_MAX_TRAILING_TOKENS = 40


class UnrepairableError(Exception):
    """A rule found that it cannot be sure, and makes none of its edits."""


@dataclass
class FailedQuery:
    sql: str
    error: ToolError
    catalog: Catalog
    probe: Probe
    reveal: Reveal

    @cached_property
    def masked(self) -> str:
        return mask(self.sql)

    @cached_property
    def binding(self) -> Binding:
        try:
            return Binding(parse_statement(self.sql), self.catalog)
        except ToolError:
            raise UnrepairableError from None

    def nodes(self, kind: str) -> list[Any]:
        return self.binding.statement.nodes[kind]

    def blamed(self, *kinds: str) -> Iterator[Any]:
        """The nodes of these kinds at the place of the error."""
        if self.error.position is not None:
            location = len(self.sql[: self.error.position].encode())
            yield from (node for kind in kinds for node in self.nodes(kind) if node.location == location)

    def is_within(self, start: int, end: int) -> bool:
        return self.error.position is not None and start <= self.error.position < end

    def span(self, node: Any) -> tuple[int, int]:
        """The tree tells only where things start: this is the shortest text that reads as the same node."""
        located = [part for part in walk(node, stop_at=()) if getattr(part, "location", 0) > 0]
        located.sort(key=lambda part: part.location)
        first, last = (self.binding.statement.position_of(part) for part in (located[0], located[-1]))
        wanted = expression_sql(node)
        for token in islice(_TOKEN.finditer(self.masked, last), _MAX_TRAILING_TOKENS):
            start = self._with_opening_brackets(first, token.end())
            if _reads_as(self.sql[start : token.end()], wanted):
                return start, token.end()
        raise UnrepairableError

    def text(self, node: Any) -> str:
        return self.sql[slice(*self.span(node))]

    def replace(self, node: Any, text: str) -> Edit:
        return Edit(*self.span(node), text)

    def cast(self, node: Any, type_name: str) -> Edit:
        return self.replace(node, f"{atom(self.text(node))}::{type_name}")

    def _with_opening_brackets(self, start: int, end: int) -> int:
        """`(a + b) * c` starts before `a`."""
        depth = lowest = 0
        for bracket in re.findall(r"[()]", self.masked[start:end]):
            lowest = min(lowest, depth := depth + (1 if bracket == "(" else -1))
        for _ in range(-lowest):
            start = max(self.masked.rfind("(", 0, start), 0)
        return start


def _reads_as(text: str, wanted: str) -> bool:
    try:
        targets = parse_statement(f"SELECT ({text})").tree.target_list
    except ToolError:
        return False
    return wanted == expression_sql(unwrap(targets[0].res_target.val))
