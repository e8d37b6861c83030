"""One database behind the guard."""

import time
from collections.abc import Generator

from prosa.catalog.binding import Binding
from prosa.catalog.knowledge import Knowledge, KnowledgeCache
from prosa.core.caller import Caller
from prosa.core.cancellation import Cancellation
from prosa.core.errors import ErrorKind, ToolError
from prosa.core.results import Result
from prosa.core.settings import Settings
from prosa.postgres.database import Database
from prosa.postgres.targets import Target
from prosa.query.execution import Execution, Session
from prosa.query.expansion import expand, expand_sql
from prosa.sql.guard import guard

# A query trusts a catalog this old, and looks again if it then fails on a name.
_CATALOG_MAX_AGE_SECONDS = 1
_MAYBE_STALE = (ErrorKind.UNDEFINED_TABLE, ErrorKind.UNDEFINED_COLUMN, ErrorKind.UNDEFINED_FUNCTION)


class Source:
    def __init__(self, target: Target, settings: Settings) -> None:
        self.name = target.name
        self.database = Database(target, settings)
        self._settings = settings
        self._knowledge = KnowledgeCache(self.database, settings, guard, expand_sql)

    def knowledge(self, caller: Caller) -> Knowledge:
        """The database as it is now, seen through the caller's role."""
        return self._knowledge.get(caller.role)

    def run(
        self, sql: str, caller: Caller, cancellation: Cancellation | None = None, *, repair: bool = True
    ) -> Result:
        """Guard, run, repair and check. Raises `ToolError`."""
        knowledge = self._knowledge.get(caller.role, _CATALOG_MAX_AGE_SECONDS)
        execution = Execution(self.database, knowledge, self._settings, caller, cancellation)
        # With no time left, no repair is tried.
        deadline = time.monotonic() + (self._settings.pg_statement_timeout_ms / 1000 if repair else 0)
        try:
            return execution.run(sql)
        except ToolError as error:
            if error.kind not in _MAYBE_STALE or (fresh := self.knowledge(caller)) is knowledge:
                return execution.repair(sql, error, deadline)
        # Once only: under steady DDL, the catalog has changed again at every look.
        execution.knowledge = fresh
        try:
            return execution.run(sql)
        except ToolError as error:
            return execution.repair(sql, error, deadline)

    def session(self, caller: Caller, cancellation: Cancellation | None = None) -> Session:
        execution = Execution(self.database, self.knowledge(caller), self._settings, caller, cancellation)
        return Session(execution, time.monotonic() + self._settings.pg_statement_timeout_ms / 1000)

    def export(
        self, sql: str, caller: Caller, cancellation: Cancellation | None = None
    ) -> Generator[Result, None, None]:
        """Every row of a query that has run before, in batches, within the export limits."""
        catalog = self.knowledge(caller).catalog
        expansion = expand(Binding(guard(sql, catalog), catalog))
        batches = self.database.stream(
            expansion.sql,
            caller.role,
            cancellation,
            max_rows=self._settings.prosa_export_max_rows,
            timeout_ms=int(self._settings.prosa_export_timeout_seconds * 1000),
        )
        return expansion.describe_each(batches)

    def close(self) -> None:
        self._knowledge.close()
        self.database.close()
