"""The one read-only path to a database, bounded in time, rows and bytes."""

import json
import time
from collections.abc import Callable, Generator
from contextlib import closing
from datetime import timedelta, timezone, tzinfo
from functools import cached_property, partial
from typing import Any
from zoneinfo import ZoneInfo

import psycopg
from psycopg.conninfo import conninfo_to_dict

from prosa.core.caller import NOT_ROLES
from prosa.core.cancellation import Cancellation
from prosa.core.errors import ErrorKind, OutageError, SetupError, ToolError
from prosa.core.results import Result, Row
from prosa.core.settings import Settings
from prosa.core.text import one_line
from prosa.postgres.lookout import Lookout
from prosa.postgres.pool import STORE_CONNECTIONS, Pool, address_of
from prosa.postgres.rows import RowReader
from prosa.postgres.sqlstate import to_tool_error
from prosa.postgres.targets import Target, parse_state_url
from prosa.postgres.transaction import ReadOnlyTransaction
from prosa.postgres.types import ColumnTypes
from prosa.postgres.zone import chosen_zone

Plan = dict[str, Any]
"""A node of EXPLAIN's JSON."""

MAX_ROW_BYTES = 2 * 2**20
MAX_RESULT_CHARACTERS = 8 * 2**20

# The server stops a slow query itself; this much later we give up on a server that hangs.
_GRACE_SECONDS = 2
_OWN_QUERY_TIMEOUT_MS = 30_000
_LOOKOUT_TIMEOUT_MS = 2000
_BATCH_ROWS = 2000

# libpq buffers a whole row, so the server must turn a huge one down. Asking repeat() for 2 GB does that
# with SQLSTATE 54000. The LIMIT caps rows without a cursor, which would forbid parallel plans.
_BEFORE = "SELECT * FROM (SELECT * FROM (\n"
# Printing a row to measure it doubles its cost. One stored in under 256 bytes cannot print past a few MB.
_AFTER = (
    "\n) AS q LIMIT {limit} OFFSET 0) AS q "
    "WHERE pg_catalog.pg_column_size(q.*) < 256 OR pg_catalog.repeat('xx', 1073741823 * "
    f"(pg_catalog.octet_length((q.*)::pg_catalog.text) > {MAX_ROW_BYTES})::pg_catalog.int4) = ''"
)

_FIXED_SETTINGS = {
    "DateStyle": "ISO",
    "IntervalStyle": "iso_8601",
    "bytea_output": "hex",
    "extra_float_digits": "1",
    # The guard reads strings this way, so the server must too.
    "standard_conforming_strings": "on",
    # Compiling cannot be interrupted, and takes longer than most of these queries.
    "jit": "off",
    # Queries that wait on a locked table would fill the pool, and keep the other tables from everyone.
    "lock_timeout": "1000",
}


class Database:
    """Each method raises `ToolError` when the database fails, and `CancelledError` when cancelled."""

    def __init__(self, target: Target, settings: Settings) -> None:
        self.name = target.name
        self.target = target
        self._settings = settings
        self._zone = chosen_zone(settings)
        self._fixed_settings = _FIXED_SETTINGS | ({"TimeZone": self._zone.key} if self._zone else {})
        if target.search_path:
            self._fixed_settings["search_path"] = target.search_path
        self._pool = Pool(target.conninfo, settings.pg_pool_size, _server_limit(target, settings))
        self.server = self._pool.server
        self._lookout = Lookout(partial(self.fetch, timeout_ms=_LOOKOUT_TIMEOUT_MS, spare=True))
        self._types = ColumnTypes(self.fetch)

    def execute(
        self,
        sql: str,
        role: str | None = None,
        cancellation: Cancellation | None = None,
        *,
        max_rows: int | None = None,
        timeout_ms: int | None = None,
    ) -> Result:
        """The first rows of one SELECT, given without its semicolon."""
        max_rows = max_rows or self._settings.prosa_max_rows
        rows: list[Row] = []
        characters = 0
        with closing(self._read_bounded(sql, max_rows + 1, role, cancellation, timeout_ms)) as chunks:
            for reader, chunk in chunks:
                rows += chunk
                if (characters := characters + reader.count_characters(chunk)) > MAX_RESULT_CHARACTERS:
                    break
        truncated = len(rows) > max_rows or characters > MAX_RESULT_CHARACTERS
        while characters > MAX_RESULT_CHARACTERS:
            characters -= reader.count_characters([rows.pop()])
        del rows[max_rows:]
        result = Result(sql=sql, columns=reader.decode(rows, self._types), rows=[], truncated=truncated)
        result.rows = rows  # Validating would copy each row.
        return result

    def stream(
        self, sql: str, role: str | None, cancellation: Cancellation | None, *, max_rows: int, timeout_ms: int
    ) -> Generator[Result, None, None]:
        """Every row, in at least one batch. Past `max_rows` it fails as `too_large` rather than cut."""
        batch: list[Row] = []
        total = characters = 0
        with closing(self._read_bounded(sql, max_rows + 1, role, cancellation, timeout_ms)) as chunks:
            for reader, chunk in chunks:
                if (total := total + len(chunk)) > max_rows:
                    raise ToolError(ErrorKind.TOO_LARGE, f"The result has more than {max_rows} rows.")
                batch += chunk
                characters += reader.count_characters(chunk)
                if len(batch) >= _BATCH_ROWS or characters > MAX_RESULT_CHARACTERS:
                    yield Result(sql=sql, columns=reader.decode(batch, self._types), rows=batch)
                    batch, characters = [], 0
        yield Result(sql=sql, columns=reader.decode(batch, self._types), rows=batch)

    def plan(self, sql: str, role: str | None, cancellation: Cancellation | None) -> Plan:
        """What the planner expects of a SELECT that has passed the guard, which is not run."""
        before = "EXPLAIN (FORMAT JSON) SELECT * FROM (\n"
        explain = f"{before}{sql}\n) AS q"
        timeout_ms = self._settings.pg_statement_timeout_ms
        [(_, [[text]])] = (
            chunk for chunk in self._read(explain, len(before), role, cancellation, timeout_ms) if chunk[1]
        )
        plan: Plan = json.loads(text)[0]["Plan"]
        return plan

    def fetch(
        self,
        sql: str,
        role: str | None = None,
        timeout_ms: int = _OWN_QUERY_TIMEOUT_MS,
        *,
        spare: bool = False,
    ) -> list[Row]:
        """Every row of a query that Prosa wrote about the catalog. Never for SQL from elsewhere."""
        chunks = list(self._read(sql, 0, role, None, timeout_ms, spare=spare))
        rows = [row for _, chunk in chunks for row in chunk]
        chunks[0][0].decode(rows, self._types)
        return rows

    @cached_property
    def zone(self) -> tzinfo:
        """The zone that queries run in, and so the zone of "today"."""
        if self._zone:
            return self._zone
        [[name, offset]] = self.fetch("SELECT current_setting('TimeZone'), extract(timezone FROM now())::int")
        try:
            return ZoneInfo(name)
        except (LookupError, ValueError):
            return timezone(timedelta(seconds=offset))

    def check_connection(self) -> None:
        """Raise `SetupError`, in libpq's words, when the login fails. For the operator's eyes only."""
        try:
            self.fetch("SELECT")
        except ToolError as error:
            cause = str(error.__cause__ or error).splitlines()[0].rpartition("failed: ")[2]
            raise (SetupError if self._pool.server_is_up() else OutageError)(
                f"Cannot connect to the database {self.name}: {one_line(cause)}. Check that it is "
                "running, and the host, port, user, password and name in --db, DATABASE_URL or PG_*."
            ) from error

    def close(self) -> None:
        self._pool.close()

    def _read_bounded(
        self,
        sql: str,
        limit: int,
        role: str | None,
        cancellation: Cancellation | None,
        timeout_ms: int | None,
    ) -> Generator[tuple[RowReader, list[Row]], None, None]:
        tag = self._lookout.new_tag()
        bounded = tag + _BEFORE + sql + _AFTER.format(limit=limit)
        timeout_ms = timeout_ms or self._settings.pg_statement_timeout_ms
        give_way = partial(self._lookout.give_way, tag)
        return self._read(bounded, len(tag + _BEFORE), role, cancellation, timeout_ms, give_way)

    def _read(
        self,
        sql: str,
        offset: int,
        role: str | None,
        cancellation: Cancellation | None,
        timeout_ms: int,
        while_long: Callable[[], None] = lambda: None,
        spare: bool = False,
    ) -> Generator[tuple[RowReader, list[Row]], None, None]:
        # libpq would stop reading at the NUL and run what came before it.
        if "\0" in sql:
            raise ToolError(ErrorKind.SYNTAX, "SQL cannot hold a NUL character.")
        try:
            yield from self._run(sql, role, cancellation or Cancellation(), timeout_ms, while_long, spare)
        except psycopg.Error as error:
            raise to_tool_error(error, offset) from error

    def _run(
        self,
        sql: str,
        role: str | None,
        cancellation: Cancellation,
        timeout_ms: int,
        while_long: Callable[[], None],
        spare: bool,
    ) -> Generator[tuple[RowReader, list[Row]], None, None]:
        settings = self._fixed_settings | {"statement_timeout": str(timeout_ms)}
        if role is not None:
            if role in NOT_ROLES:
                raise ToolError(ErrorKind.PERMISSION)
            settings["role"] = role
        seconds = timeout_ms / 1000 + _GRACE_SECONDS
        while True:
            cancellation.check()
            with self._pool.borrow(time.monotonic() + seconds, cancellation, spare=spare) as borrowed:
                connection, reused = borrowed
                reader, encoding = None, connection.info.encoding
                deadline = time.monotonic() + seconds
                transaction = ReadOnlyTransaction(connection.pgconn, deadline, cancellation, while_long)
                try:
                    for chunk in transaction.run(sql, settings, encoding):
                        reader = reader or RowReader(chunk, connection, encoding)
                        yield reader, reader.read(chunk)
                    return
                except psycopg.Error as error:
                    if transaction.began and not transaction.configured and role:
                        raise ToolError(ErrorKind.PERMISSION, sqlstate=error.sqlstate) from error
                    if transaction.began or not reused:
                        raise
            # The server restarted under an idle connection, and so under all of them.
            self._pool.drop_idle()


def _server_limit(target: Target, settings: Settings) -> int:
    """A store on the same server takes its connections out of the same allowance."""
    store = parse_state_url(settings)
    shared = store and address_of(store) == address_of(conninfo_to_dict(target.conninfo))
    return max(settings.pg_max_connections - (STORE_CONNECTIONS if shared else 0), 1)
