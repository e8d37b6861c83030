"""Looking at stored rows, as one role and only briefly."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from prosa.core.cancellation import Cancellation
from prosa.core.errors import ErrorKind, ToolError
from prosa.core.results import Row
from prosa.postgres.database import Database

# Of the planner: about a million rows read.
_CHEAP_COST = 20_000


@dataclass(frozen=True, slots=True)
class Sampler:
    database: Database
    role: str | None
    cancellation: Cancellation = field(default_factory=Cancellation)
    max_seconds: float = math.inf
    apply_notes: Callable[[str], str] = str
    """So that a query reads business tables, and no row that a filter removes."""

    def rows(self, sql: str, *, max_rows: int, seconds: float, deadline: float) -> list[Row] | None:
        """None when the query fails or time runs out: one broken or slow view must not stop the rest.

        Raises `ToolError` only when the whole database is out of reach.
        """
        timeout_ms = int(min(seconds, self.max_seconds, deadline - time.monotonic()) * 1000)
        if timeout_ms <= 0:
            return None
        try:
            batches = self.database.stream(
                self.apply_notes(sql), self.role, self.cancellation, max_rows=max_rows, timeout_ms=timeout_ms
            )
            return [row for batch in batches for row in batch.rows]
        except ToolError as error:
            if error.kind is ErrorKind.UNAVAILABLE:
                raise
            return None

    def is_cheap(self, sql: str) -> bool:
        try:
            plan = self.database.plan(self.apply_notes(sql), self.role, self.cancellation)
            return bool(plan["Total Cost"] <= _CHEAP_COST)
        except ToolError as error:
            if error.kind is ErrorKind.UNAVAILABLE:
                raise
            return False
