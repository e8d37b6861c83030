"""One statement in a read-only transaction, in one round trip.

This is the layer that holds with the guard taken away. The extended protocol admits a single
statement, and the transaction is always rolled back. Settings are local to the transaction, so
nothing stays on a connection that a pooler hands to someone else.
"""

import select
import time
from collections.abc import Callable, Iterator, Mapping
from functools import cache

from psycopg.errors import error_from_result
from psycopg.pq import ExecStatus
from psycopg.pq.abc import PGconn, PGresult

from prosa.core.cancellation import Cancellation
from prosa.core.errors import ErrorKind, ToolError
from prosa.postgres.lookout import PATIENCE_SECONDS
from prosa.postgres.pool import POLL_SECONDS

# libpq holds a whole chunk in memory, so this times the size of a row bounds what a query can cost.
_CHUNK_ROWS = 16
# An error may quote a whole value, and would then fill the log.
_MAX_ERROR_BYTES = 2**16


@cache
def _set_locally(names: tuple[str, ...]) -> bytes:
    calls = (f"pg_catalog.set_config('{name}', ${number}, true)" for number, name in enumerate(names, 1))
    return f"SELECT {', '.join(calls)}".encode()


class ReadOnlyTransaction:
    def __init__(
        self, wire: PGconn, deadline: float, cancellation: Cancellation, while_long: Callable[[], None]
    ) -> None:
        """`while_long` is called again and again once the statement runs long, and may raise to end it."""
        self.began = False
        self.configured = False
        self._wire = wire
        self._deadline = deadline
        self._cancellation = cancellation
        self._while_long = while_long
        self._long_after = time.monotonic() + PATIENCE_SECONDS
        self._poll = select.poll()

    def run(self, sql: str, settings: Mapping[str, str], encoding: str) -> Iterator[PGresult]:
        """Yield the rows in chunks; there is always one. Stopping early leaves the connection unusable."""
        wire = self._wire
        try:
            text, *values = (part.encode(encoding) for part in (sql, *settings.values()))
        except UnicodeEncodeError:
            raise ToolError(
                ErrorKind.INVALID_VALUE, f"The query has a character outside {encoding}."
            ) from None
        wire.enter_pipeline_mode()
        wire.send_query_params(b"BEGIN READ ONLY", None)
        wire.send_query_params(_set_locally(tuple(settings)), values)
        wire.send_query_params(text, None)
        self._roll_back()

        failure = self._failure_of_next_command()
        self.began = failure is None
        failure = failure or self._failure_of_next_command()
        self.configured = failure is None
        if self.configured:
            wire.set_chunked_rows_mode(_CHUNK_ROWS)
            while (result := self._next_result()) is not None:
                if result.status == ExecStatus.FATAL_ERROR:
                    failure = result
                else:
                    yield result
        self._read_to_sync()
        if failure is not None:
            # The server skipped everything after the failure, our ROLLBACK included.
            self._roll_back()
            self._read_to_sync()
        wire.exit_pipeline_mode()
        if failure is None:
            return
        if len(failure.error_message) > _MAX_ERROR_BYTES:
            raise ToolError(ErrorKind.TOO_LARGE, "The query fails on a huge value. Cut it with left().")
        raise error_from_result(failure, encoding)

    def _roll_back(self) -> None:
        self._wire.send_query_params(b"ROLLBACK", None)
        self._wire.pipeline_sync()
        while self._wire.flush():
            self._wait(select.POLLIN | select.POLLOUT)

    def _failure_of_next_command(self) -> PGresult | None:
        failure = None
        while (result := self._next_result()) is not None:
            if result.status == ExecStatus.FATAL_ERROR:
                failure = result
        return failure

    def _read_to_sync(self) -> None:
        while (result := self._next_result()) is None or result.status != ExecStatus.PIPELINE_SYNC:
            # Raises once the connection is lost, when no sync will ever come.
            self._wire.socket  # noqa: B018

    def _next_result(self) -> PGresult | None:
        while self._wire.is_busy():
            self._wait(select.POLLIN)
        return self._wire.get_result()

    def _wait(self, events: int) -> None:
        self._cancellation.check()
        if (now := time.monotonic()) > self._deadline:
            raise ToolError(ErrorKind.TIMEOUT, "The database did not answer in time.")
        if now > self._long_after:
            self._while_long()
        self._poll.register(self._wire.socket, events)
        if self._poll.poll(POLL_SECONDS * 1000):
            self._wire.consume_input()
