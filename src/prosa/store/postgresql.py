"""The store in a PostgreSQL schema, shared by replicas.

Nothing is set beyond a transaction and nothing is prepared, so a pooler may stand in between.
"""

import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any, cast

import psycopg
from psycopg.abc import RV, PQGen
from sqlalchemy import Connection, create_engine

from prosa.postgres.pool import IDLE_SECONDS, STORE_CONNECTIONS
from prosa.store.backend import ENGINE_OPTIONS, Backend

# The catalog keeps a schema of this name from being queried.
SCHEMA = "prosa_store"
WAIT_SECONDS = 5
SILENCE_SECONDS = 15

_MIGRATION_LOCK = int.from_bytes(b"prosa")
_BEGIN = f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL search_path = {SCHEMA}"


class _ImpatientConnection(psycopg.Connection[Any]):
    """A server that hangs enforces no timeout, and would hold a thread for ever."""

    patient = False

    def wait(self, gen: PQGen[RV], interval: float = 0.1, timeout: float | None = None) -> RV:
        try:
            return super().wait(gen, interval, timeout if self.patient else SILENCE_SECONDS)
        except psycopg.OperationalError as error:
            # With no SQLSTATE the server said nothing, and the connection's state is unknown.
            if not error.sqlstate:
                self.close()
            raise


class PostgresBackend(Backend):
    _advice = f"Check PROSA_STATE_URL, that its server is up, and that its user can create {SCHEMA}."

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        options = {"connect_timeout": 5, "application_name": "prosa", **parameters, "client_encoding": "utf8"}
        self._used_at: float | None = None
        self._engine = create_engine(
            "postgresql+psycopg://",
            creator=lambda: _ImpatientConnection.connect(prepare_threshold=None, **options),
            pool_pre_ping=True,
            pool_size=STORE_CONNECTIONS,
            max_overflow=0,
            pool_timeout=SILENCE_SECONDS,
            use_native_hstore=False,
            **ENGINE_OPTIONS,
        )

    def reading(self) -> AbstractContextManager[Connection]:
        return self.writing()

    def writing(self) -> AbstractContextManager[Connection]:
        self._used_at = time.monotonic()
        return self._transaction(f"{_BEGIN}; SET LOCAL lock_timeout = '{WAIT_SECONDS}s'")

    def settle(self) -> None:
        if self._used_at and time.monotonic() > self._used_at + IDLE_SECONDS:
            self._used_at = None
            self._engine.dispose()

    def shrink(self) -> None:
        """Autovacuum makes it reusable."""

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        self._used_at = time.monotonic()
        with self._transaction(_BEGIN) as connection:
            driver = cast(_ImpatientConnection, connection.connection.driver_connection)
            driver.patient = True
            try:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
                # IF NOT EXISTS would ask for the right to create even when an administrator already has.
                if not connection.exec_driver_sql(
                    f"SELECT 1 FROM pg_namespace WHERE nspname = '{SCHEMA}'"
                ).scalar():
                    connection.exec_driver_sql(f"CREATE SCHEMA {SCHEMA}")
                yield connection
            finally:
                driver.patient = False
