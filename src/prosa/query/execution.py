"""One query on its way through guard, run, repair and check."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from prosa.catalog.binding import Binding
from prosa.catalog.knowledge import Knowledge
from prosa.core.caller import Caller
from prosa.core.cancellation import Cancellation, CancelledError
from prosa.core.errors import ErrorKind, ToolError
from prosa.core.results import Result
from prosa.core.settings import Settings
from prosa.core.support_log import record_failure
from prosa.postgres.database import Database
from prosa.query.cost import refuse_runaway_join
from prosa.query.details import explain
from prosa.query.expansion import expand
from prosa.query.probing import Prober
from prosa.query.sharing import sharing_of
from prosa.sql.checks import Review, check
from prosa.sql.guard import guard
from prosa.sql.repairs import FailedQuery, Repairer, with_stored_spellings

MAX_REPAIR_ROUNDS = 24
_PROBE_ROWS = 2000


@dataclass(slots=True)
class Execution:
    database: Database
    knowledge: Knowledge
    settings: Settings
    caller: Caller
    cancellation: Cancellation | None

    def run(self, sql: str, seconds: float | None = None, max_rows: int | None = None) -> Result:
        statement = guard(sql, self.knowledge.catalog)
        binding = Binding(statement, self.knowledge.catalog)
        expansion = expand(binding)
        with expansion.blaming_the_author():
            refuse_runaway_join(
                binding, lambda: self.database.plan(expansion.sql, self.caller.role, self.cancellation)
            )
            result = expansion.describe(self._read(expansion.sql, seconds, max_rows))
        review = Review(binding, result, self.knowledge, Prober(self.read))
        result.warnings = check(review, self.settings.prosa_lang, sharing_of(self.settings).stored)
        return result

    def repair(self, sql: str, error: ToolError, deadline: float) -> Result:
        """Raises the error that will most help the author, when no repair runs."""
        sharing = sharing_of(self.settings)
        failure = reported = FailedQuery(
            sql, error, self.knowledge.catalog, Prober(self.read), sharing.stored
        )
        repairer = Repairer(failure)
        for _ in range(MAX_REPAIR_ROUNDS):
            attempt = _attempt(repairer.next_attempt, failure)
            if attempt is None or time.monotonic() >= deadline:
                break
            try:
                return self._run_repaired(replace(failure, sql=attempt), deadline)
            except ToolError as next_error:
                failure = replace(failure, sql=attempt, error=next_error)
                if _is_the_authors_fault(next_error, reported.error):
                    reported = failure
        error = reported.error
        error.detail = sharing.error(error)
        error.detail = explain(error, reported.sql, reported.catalog)
        raise error

    def _run_repaired(self, repaired: FailedQuery, deadline: float) -> Result:
        result = self.run(repaired.sql, deadline - time.monotonic())
        if any(warning.kind == "value_spelling" for warning in result.warnings):
            respelled = _attempt(with_stored_spellings, repaired)
            if respelled and respelled != repaired.sql and time.monotonic() < deadline:
                return self.run(respelled, deadline - time.monotonic())
        return result

    def read(self, sql: str, seconds: float) -> Result:
        """For Prosa's own eyes: guarded and under the notes, with no repair or check."""
        catalog = self.knowledge.catalog
        return self._read(expand(Binding(guard(sql, catalog), catalog)).sql, seconds, _PROBE_ROWS)

    def _read(self, sql: str, seconds: float | None, max_rows: int | None = None) -> Result:
        timeout_ms = self.settings.pg_statement_timeout_ms
        if seconds is not None:
            timeout_ms = min(max(math.ceil(seconds * 1000), 1), timeout_ms)
        return self.database.execute(
            sql, self.caller.role, self.cancellation, max_rows=max_rows, timeout_ms=timeout_ms
        )


@dataclass(frozen=True, slots=True)
class Session:
    """Several queries of Prosa's own, as one caller and within one deadline."""

    execution: Execution
    deadline: float

    def read(self, sql: str) -> Result:
        return self.execution.read(sql, self.deadline - time.monotonic())

    def run(self, sql: str) -> Result:
        """One whose rows the user will see. They are few, and cutting them would lose a total."""
        return self.execution.run(sql, self.deadline - time.monotonic(), _PROBE_ROWS)


def _attempt(rewrite: Callable[[FailedQuery], str | None], failure: FailedQuery) -> str | None:
    try:
        return rewrite(failure)
    except CancelledError:
        raise
    except Exception as bug:
        # The author still needs the error that the query had.
        record_failure("repairing a query", bug, sql=failure.sql)
        return None


def _is_the_authors_fault(error: ToolError, earlier: ToolError) -> bool:
    """Whether a repair uncovered this error rather than caused it, as a cast that fails on a row does."""
    if error.kind is ErrorKind.SYNTAX:
        return earlier.kind is ErrorKind.SYNTAX
    return error.kind is not ErrorKind.INVALID_VALUE or error.position is not None
