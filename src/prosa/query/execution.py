"""One query on its way through guard, run, repair and check."""

import math
import time
from dataclasses import dataclass

from prosa.caller import Caller
from prosa.cancellation import Cancellation, CancelledError
from prosa.catalog.knowledge import Knowledge
from prosa.errors import ErrorKind, ToolError
from prosa.postgres.database import Database
from prosa.query.details import explain
from prosa.query.probing import Prober
from prosa.results import Result
from prosa.settings import Settings
from prosa.sql.binding import Binding
from prosa.sql.checks import Review, check
from prosa.sql.guard import guard
from prosa.sql.repairs import Failure, Repairer
from prosa.support_log import record_failure

MAX_REPAIR_ROUNDS = 24
_PROBE_ROWS = 2000


@dataclass(slots=True)
class Execution:
    database: Database
    knowledge: Knowledge
    settings: Settings
    caller: Caller
    cancellation: Cancellation | None

    def run(self, sql: str, seconds: float | None = None) -> Result:
        statement = guard(sql, self.knowledge.catalog)
        result = self._read(statement.body, seconds)
        result.sql = statement.text
        review = Review(
            Binding(statement, self.knowledge.catalog), result, self.knowledge, Prober(self._probe)
        )
        result.warnings = check(review, self.settings.prosa_lang, self.settings.prosa_share_rows)
        return result

    def repair(self, sql: str, error: ToolError, deadline: float) -> Result:
        """Raises the error that will most help the author, when no repair runs."""
        repairer, probe = Repairer(), Prober(self._probe)
        failure = reported = Failure(sql, error, self.knowledge.catalog, probe)
        for _ in range(MAX_REPAIR_ROUNDS):
            attempt = _next_attempt(repairer, failure)
            if attempt is None or (seconds := deadline - time.monotonic()) <= 0:
                break
            try:
                return self.run(attempt, seconds)
            except ToolError as next_error:
                failure = Failure(attempt, next_error, self.knowledge.catalog, probe)
                if _is_the_authors_fault(next_error, reported.error):
                    reported = failure
        error = reported.error
        error.detail = explain(error, reported.sql, reported.catalog, self.settings.prosa_share_rows)
        raise error

    def _probe(self, sql: str, seconds: float) -> Result:
        return self._read(guard(sql, self.knowledge.catalog).body, seconds, _PROBE_ROWS)

    def _read(self, sql: str, seconds: float | None, max_rows: int | None = None) -> Result:
        timeout_ms = seconds and min(math.ceil(seconds * 1000), self.settings.pg_statement_timeout_ms)
        return self.database.execute(
            sql, self.caller.role, self.cancellation, max_rows=max_rows, timeout_ms=int(timeout_ms or 0)
        )


def _next_attempt(repairer: Repairer, failure: Failure) -> str | None:
    try:
        return repairer.next_attempt(failure)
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
