"""Running the small queries of repairs and checks, so that they cost little and never fail the real one."""

import time
from collections.abc import Callable

from prosa.core.errors import ErrorKind, ToolError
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
        self._failed: set[str] = set()
        self.unanswered = 0

    def __call__(self, sql: str, seconds: float = _PROBE_SECONDS) -> list[Row] | None:
        if sql not in self._answers and len(self._answers) < _MAX_PROBES and self._seconds_left > 0:
            started = time.monotonic()
            try:
                self._answers[sql] = self._run(sql, min(seconds, self._seconds_left)).rows
            except ToolError as error:
                self._answers[sql] = None
                if error.kind is not ErrorKind.TIMEOUT:
                    self._failed.add(sql)
            self._seconds_left -= time.monotonic() - started
        # One that is given less time is only a shortcut, and its caller has another way.
        if self._answers.get(sql) is None and sql not in self._failed and seconds >= _PROBE_SECONDS:
            self.unanswered += 1
        return self._answers.get(sql)
