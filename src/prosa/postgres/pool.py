"""Connections, opened on demand and reused.

psycopg's own pool connects in the background and backs off, so a caller would wait out a timeout
and never learn that the password is wrong or that the server is back. Here the caller connects.
"""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.pq import PGconn, Ping, PipelineStatus, TransactionStatus

from prosa.core.cancellation import Cancellation
from prosa.core.errors import ErrorKind, ToolError

Connection = psycopg.Connection[Any]

POLL_SECONDS = 0.05
"""How soon a wait notices that it was cancelled."""

_IDLE_SECONDS = 300
_CANCEL_SECONDS = 1
_DEFAULTS = {"application_name": "prosa", "connect_timeout": 5, "keepalives_idle": 30}


class Pool:
    def __init__(self, conninfo: str, size: int) -> None:
        self._parameters: dict[str, Any] = _DEFAULTS | conninfo_to_dict(conninfo, client_encoding="UTF8")
        self._slots = threading.Semaphore(size)
        self._idle: deque[tuple[Connection, float]] = deque()
        self._closed = False

    def connect(self) -> Connection:
        return psycopg.connect(autocommit=True, prepare_threshold=None, **self._parameters)

    def server_is_up(self) -> bool:
        """Whether or not it would accept this login."""
        return PGconn.ping(make_conninfo(**self._parameters).encode()) == Ping.OK

    @contextmanager
    def borrow(self, deadline: float, cancellation: Cancellation) -> Iterator[tuple[Connection, bool]]:
        """A connection, and whether it was used before and so may have gone stale."""
        while not self._slots.acquire(timeout=POLL_SECONDS):
            cancellation.check()
            if time.monotonic() > deadline:
                raise ToolError(ErrorKind.TIMEOUT, "Every connection was busy. Try again.")
        try:
            used = self._take_idle()
            connection = used or self.connect()
            try:
                yield connection, used is not None
            finally:
                self._give_back(connection)
        finally:
            self._slots.release()

    def drop_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop()[0].close()

    def close(self) -> None:
        self._closed = True
        self.drop_idle()

    def _take_idle(self) -> Connection | None:
        try:
            connection, since = self._idle.pop()
        except IndexError:
            return None
        if time.monotonic() - since < _IDLE_SECONDS:
            return connection
        # The newest is old, so all are, and a firewall may have dropped them without a word.
        connection.close()
        self.drop_idle()
        return None

    def _give_back(self, connection: Connection) -> None:
        wire = connection.pgconn
        clean = (
            wire.transaction_status == TransactionStatus.IDLE and wire.pipeline_status == PipelineStatus.OFF
        )
        if clean and not self._closed:
            self._idle.append((connection, time.monotonic()))
            return
        # Closing alone would leave the server working on the query until its timeout.
        if wire.transaction_status == TransactionStatus.ACTIVE:
            with suppress(psycopg.Error):
                connection.cancel_safe(timeout=_CANCEL_SECONDS)
        connection.close()
