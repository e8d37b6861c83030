"""Connections, opened on demand, reused, and closed once idle.

psycopg's own pool connects in the background and backs off, so a caller would wait out a timeout
and never learn that the password is wrong or that the server is back. Here the caller connects.
"""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any
from weakref import WeakValueDictionary

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.pq import PGconn, Ping, PipelineStatus, TransactionStatus

from prosa.core.cancellation import Cancellation
from prosa.core.errors import ErrorKind, ToolError

Connection = psycopg.Connection[Any]

POLL_SECONDS = 0.05
"""How soon a wait notices that it was cancelled."""
IDLE_SECONDS = 45
STORE_CONNECTIONS = 5

_CANCEL_SECONDS = 1
# A serverless database holds a new connection while it wakes, or turns it away as starting up.
_WAKE_SECONDS = 20
_WAKE_POLL_SECONDS = 0.25
_DEFAULTS = {"application_name": "prosa", "connect_timeout": _WAKE_SECONDS, "keepalives_idle": 30}


class Server:
    """What the pools of one server's databases share: a limit on their connections together."""

    def __init__(self, limit: int) -> None:
        self.slots = threading.Semaphore(_but_for_a_spare(limit))
        self.spare = threading.Semaphore(1)
        self._limit = limit
        self._lock = threading.Lock()
        self._in_use = 0
        self._idle: list[tuple[Pool, Connection, float]] = []
        """The oldest first."""
        self._sweep: threading.Timer | None = None

    def take(self, pool: "Pool") -> Connection | None:
        """An idle connection of this pool, or else room for a new one. The caller must `give_back`."""
        with self._lock:
            self._in_use += 1
            for place in reversed(range(len(self._idle))):
                if self._idle[place][0] is pool:
                    return self._idle.pop(place)[1]
            if self._in_use + len(self._idle) > self._limit:
                self._idle.pop(0)[1].close()
            return None

    def give_back(self, pool: "Pool", connection: Connection | None) -> None:
        with self._lock:
            self._in_use -= 1
            if connection and not connection.closed:
                self._idle.append((pool, connection, time.monotonic()))
                self._plan_sweep()

    def drop_idle(self, pool: "Pool") -> None:
        with self._lock:
            for idle in [idle for idle in self._idle if idle[0] is pool]:
                self._idle.remove(idle)
                idle[1].close()

    def _plan_sweep(self) -> None:
        if self._idle and not self._sweep:
            self._sweep = threading.Timer(self._idle[0][2] + IDLE_SECONDS - time.monotonic(), self._close_old)
            self._sweep.daemon = True
            self._sweep.start()

    def _close_old(self) -> None:
        with self._lock:
            while self._idle and self._idle[0][2] + IDLE_SECONDS <= time.monotonic():
                self._idle.pop(0)[1].close()
            self._sweep = None
            self._plan_sweep()


_servers: WeakValueDictionary[tuple[object, ...], Server] = WeakValueDictionary()


def address_of(parameters: Mapping[str, Any]) -> tuple[str, str]:
    host = str(parameters.get("hostaddr") or parameters.get("host", "")).lower()
    return "127.0.0.1" if host == "localhost" else host, str(parameters.get("port") or 5432)


def _but_for_a_spare(connections: int) -> int:
    """One is kept for seeing who waits behind the others."""
    return connections - 1 if connections > 2 else connections


class Pool:
    def __init__(self, conninfo: str, size: int, server_limit: int) -> None:
        self._parameters: dict[str, Any] = _DEFAULTS | conninfo_to_dict(conninfo)
        self._parameters.setdefault("client_encoding", "UTF8")
        self.server = _servers.setdefault((address_of(self._parameters), server_limit), Server(server_limit))
        self._slots = [threading.Semaphore(_but_for_a_spare(size)), self.server.slots]
        has_spare = all(_but_for_a_spare(count) < count for count in (size, server_limit))
        self._spare_slots = [self.server.spare] if has_spare else self._slots
        self._closed = False

    def server_is_up(self) -> bool:
        """Whether or not it would accept this login."""
        return self._ping() == Ping.OK

    @contextmanager
    def borrow(
        self, deadline: float, cancellation: Cancellation, *, spare: bool = False
    ) -> Iterator[tuple[Connection, bool]]:
        """A connection, and whether it was used before and so may have gone stale."""
        held = []
        try:
            for slots in self._spare_slots if spare else self._slots:
                while not slots.acquire(timeout=POLL_SECONDS):
                    cancellation.check()
                    if time.monotonic() > deadline:
                        raise ToolError(ErrorKind.TIMEOUT, "Every connection was busy. Try again.")
                held.append(slots)
            connection = used = self.server.take(self)
            try:
                connection = used or self._connect(cancellation)
                yield connection, used is not None
            finally:
                if connection:
                    self._close_unless_reusable(connection)
                self.server.give_back(self, connection)
        finally:
            for slots in reversed(held):
                slots.release()

    def drop_idle(self) -> None:
        self.server.drop_idle(self)

    def close(self) -> None:
        self._closed = True
        self.drop_idle()

    def _ping(self) -> int:
        return PGconn.ping(make_conninfo(**self._parameters).encode())

    def _connect(self, cancellation: Cancellation) -> Connection:
        deadline = time.monotonic() + _WAKE_SECONDS
        while True:
            try:
                return _in_a_lossless_encoding(
                    psycopg.connect(autocommit=True, prepare_threshold=None, **self._parameters)
                )
            except psycopg.errors.ConnectionTimeout:
                raise
            except psycopg.OperationalError:
                if time.monotonic() > deadline or self._ping() != Ping.REJECT:
                    raise
            time.sleep(_WAKE_POLL_SECONDS)
            cancellation.check()

    def _close_unless_reusable(self, connection: Connection) -> None:
        wire = connection.pgconn
        clean = (
            wire.transaction_status == TransactionStatus.IDLE and wire.pipeline_status == PipelineStatus.OFF
        )
        if clean and not self._closed:
            return
        # Closing alone would leave the server working on the query until its timeout.
        if wire.transaction_status == TransactionStatus.ACTIVE:
            with suppress(psycopg.Error):
                connection.cancel_safe(timeout=_CANCEL_SECONDS)
        connection.close()


def _in_a_lossless_encoding(connection: Connection) -> Connection:
    """Under SQL_ASCII only the URL can say what the bytes mean. Any other server converts to UTF-8 itself."""
    wire = connection.pgconn
    asked, stored = (wire.parameter_status(name) for name in (b"client_encoding", b"server_encoding"))
    if asked != b"UTF8" and (stored != b"SQL_ASCII" or asked == stored):
        wire.exec_(b"SET client_encoding = 'UTF8'")
    return connection
