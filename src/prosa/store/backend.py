"""All that differs between SQLite and PostgreSQL: connecting, beginning a transaction, locking."""

import fcntl
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Executable, create_engine, event
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from prosa.errors import SetupError

STORE_SCHEMA = "prosa_store"
WAIT_SECONDS = 5
_MIGRATION_LOCK = int.from_bytes(b"prosa")
# Transactions are begun by hand, each backend in its own way.
_ENGINE_OPTIONS = {"isolation_level": "AUTOCOMMIT", "hide_parameters": True, "pool_timeout": WAIT_SECONDS}


class StoreError(SetupError):
    """The store is locked, full, damaged or out of reach. Nothing of the failed write was saved."""


class Backend(ABC):
    _engine: Engine
    _advice: str

    @abstractmethod
    def reading(self) -> AbstractContextManager[Connection]: ...

    @abstractmethod
    def writing(self) -> AbstractContextManager[Connection]:
        """One transaction, committed at the end of the block."""

    @abstractmethod
    def migrating(self) -> AbstractContextManager[Connection]:
        """One transaction, that no other process migrates during."""

    def write_once(self, statement: Executable, values: Mapping[str, Any]) -> None:
        with self.writing() as connection:
            connection.execute(statement, values)

    def close(self) -> None:
        self._engine.dispose()

    def _failure(self, cause: object) -> StoreError:
        reason = str(cause.orig if isinstance(cause, DBAPIError) else cause).partition("\n")[0]
        return StoreError(f"The store cannot be used: {reason.rpartition('failed: ')[2]}. {self._advice}")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            # Going back to the pool rolls back whatever was not committed.
            with self._engine.connect() as connection:
                connection.exec_driver_sql(begin)
                yield connection
                connection.exec_driver_sql("COMMIT")
        except SQLAlchemyError as error:
            raise self._failure(error) from error


class SqliteBackend(Backend):
    def __init__(self, path: Path) -> None:
        self._advice = f"Check {path}: that no other program holds it, and that its disk has room."
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": WAIT_SECONDS},
            max_overflow=-1,
            **_ENGINE_OPTIONS,
        )
        event.listen(self._engine, "connect", self._configure)
        # SQLite waits for a writer by sleeping and trying again; our own threads queue up instead.
        self._write_lock = threading.Lock()
        try:
            self._writer = self._open_privately(path)
        except (OSError, SQLAlchemyError) as error:
            raise self._failure(error) from error

    def reading(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN")

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._only_writer(), self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    def migrating(self) -> AbstractContextManager[Connection]:
        return self.writing()

    def write_once(self, statement: Executable, values: Mapping[str, Any]) -> None:
        with self._only_writer():
            try:
                self._writer.execute(statement, values)
            except SQLAlchemyError as error:
                raise self._failure(error) from error

    def close(self) -> None:
        with self._write_lock:
            self._writer.close()
        super().close()

    @contextmanager
    def _only_writer(self) -> Iterator[None]:
        if not self._write_lock.acquire(timeout=WAIT_SECONDS):
            raise self._failure("database is locked")
        try:
            yield
        finally:
            self._write_lock.release()

    def _open_privately(self, path: Path) -> Connection:
        # Turning on the write-ahead log does not wait for another process that is doing the same.
        with os.fdopen(os.open(path.with_suffix(".lock"), os.O_WRONLY | os.O_CREAT, 0o600), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            path.touch(0o600)
            # SQLite gives its other files the mode of this one.
            path.chmod(0o600)
            connection = self._engine.connect()
            connection.exec_driver_sql("PRAGMA journal_mode = WAL").close()
            return connection

    @staticmethod
    def _configure(connection: Any, _record: object) -> None:
        # NORMAL hands each commit to the operating system, where the death of this process cannot undo it.
        connection.executescript(
            "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON"
        )


class PostgresBackend(Backend):
    """Nothing is set beyond a transaction and nothing is prepared, so a pooler may stand in between."""

    _advice = f"Check PROSA_STATE_URL, that its server is up, and that its user can create {STORE_SCHEMA}."
    _BEGIN = f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL search_path = {STORE_SCHEMA}"

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        defaults = {"connect_timeout": 5, "tcp_user_timeout": 30_000, "application_name": "prosa"}
        self._engine = create_engine(
            "postgresql+psycopg://",
            connect_args={**defaults, **parameters, "client_encoding": "utf8", "prepare_threshold": None},
            pool_pre_ping=True,
            pool_size=10,
            max_overflow=0,
            use_native_hstore=False,
            **_ENGINE_OPTIONS,
        )

    def reading(self) -> AbstractContextManager[Connection]:
        return self.writing()

    def writing(self) -> AbstractContextManager[Connection]:
        limits = f"SET LOCAL lock_timeout = '{WAIT_SECONDS}s'; SET LOCAL statement_timeout = '30s'"
        return self._transaction(f"{self._BEGIN}; {limits}")

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        with self._transaction(
            f"{self._BEGIN}; SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"
        ) as connection:
            # IF NOT EXISTS would ask for the right to create even when an administrator already has.
            exists = f"SELECT 1 FROM pg_namespace WHERE nspname = '{STORE_SCHEMA}'"
            if not connection.exec_driver_sql(exists).scalar():
                connection.exec_driver_sql(f"CREATE SCHEMA {STORE_SCHEMA}")
            yield connection
