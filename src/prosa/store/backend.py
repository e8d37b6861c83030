"""What SQLite and PostgreSQL each do in their own way: connect, begin a transaction, lock."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from sqlalchemy import Connection, Engine, Executable
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from prosa.core.errors import SetupError

# Transactions are begun by hand, each backend in its own way.
ENGINE_OPTIONS = {"isolation_level": "AUTOCOMMIT", "hide_parameters": True}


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

    @abstractmethod
    def settle(self) -> None:
        """Called every second, for what no request should wait for."""

    @abstractmethod
    def shrink(self) -> None:
        """Give the room of deleted rows back."""

    def write_once(self, statement: Executable, values: Mapping[str, Any]) -> None:
        """For a write that nobody is told was saved. It may reach the disk only at the next `settle`."""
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
