"""Running the small queries of repairs and checks, so that they cost little and never fail the real one."""

import time
from collections.abc import Callable

from prosa.core.errors import ToolError
from prosa.core.results import Result, Row

_PROBE_SECONDS = 0.5
_TOTAL_SECONDS = 1.5
_MAX_PROBES = 24


class Prober:
    def __init__(self, run: Callable[[str, float], Result]) -> None:
        """`run(sql, seconds)` guards a query and runs it as the caller."""
        self._run = run
        self._seconds_left = _TOTAL_SECONDS
        self._answers: dict[str, list[Row] | None] = {}

    def __call__(self, sql: str, seconds: float = _PROBE_SECONDS) -> list[Row] | None:
        if sql not in self._answers and len(self._answers) < _MAX_PROBES and self._seconds_left > 0:
            started = time.monotonic()
            try:
                self._answers[sql] = self._run(sql, min(seconds, self._seconds_left)).rows
            except ToolError:
                self._answers[sql] = None
            self._seconds_left -= time.monotonic() - started
        return self._answers.get(sql)
