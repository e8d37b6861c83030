"""The store in one private file."""

import fcntl
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Executable, create_engine, event
from sqlalchemy.exc import SQLAlchemyError

from prosa.store.backend import ENGINE_OPTIONS, Backend

WAIT_SECONDS = 5
_MAX_IDLE_LOG_BYTES = 4 * 2**20


class SqliteBackend(Backend):
    def __init__(self, path: Path) -> None:
        self._advice = f"Check {path}: that no other program holds it, and that its disk has room."
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": WAIT_SECONDS},
            pool_size=10,
            max_overflow=0,
            **ENGINE_OPTIONS,
        )
        event.listen(self._engine, "connect", self._configure)
        # SQLite waits for a writer by sleeping and trying again; our own threads queue up instead.
        self._write_lock = threading.Lock()
        self._unsynced = False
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
                self._unsynced = True
            except SQLAlchemyError as error:
                raise self._failure(error) from error

    def settle(self) -> None:
        if self._unsynced:
            self._unsynced = False
            with self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").close()

    def shrink(self) -> None:
        with self._only_writer():
            # Only a store made without auto_vacuum has free pages, and this turns it on for good.
            if self._writer.exec_driver_sql("PRAGMA freelist_count").scalar():
                self._writer.exec_driver_sql("PRAGMA auto_vacuum = FULL")
                self._writer.exec_driver_sql("VACUUM")
            self._writer.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").close()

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
            if not path.stat().st_size:
                connection.exec_driver_sql("PRAGMA auto_vacuum = FULL")
            connection.exec_driver_sql("PRAGMA journal_mode = WAL").close()
            # This one writes an audit line for every query, and must not wait for the disk each time.
            connection.exec_driver_sql("PRAGMA synchronous = NORMAL")
            return connection

    @staticmethod
    def _configure(connection: Any, _record: object) -> None:
        # FULL puts each commit on the disk before it is acknowledged. On macOS that takes fullfsync too.
        connection.executescript(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON; "
            f"PRAGMA secure_delete = ON; PRAGMA journal_size_limit = {_MAX_IDLE_LOG_BYTES}"
        )
