"""Noticing that someone waits for a lock that one of Prosa's queries holds.

A queued ALTER TABLE stalls every later reader and writer of its table, so a long query gives way to it.
"""

import itertools
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from prosa.core.errors import ErrorKind, ToolError
from prosa.core.results import Row

PATIENCE_SECONDS = 0.5

_TAG_LENGTH = 32
# Behind a pooler, a query's text is all that tells which backend runs it.
_IN_THE_WAY = f"""
SELECT left(query, {_TAG_LENGTH}) FROM pg_catalog.pg_stat_activity
WHERE query LIKE '/* prosa %' AND pid IN (
    SELECT unnest(pg_catalog.pg_blocking_pids(pid)) FROM pg_catalog.pg_locks
    WHERE locktype = 'relation' AND NOT granted AND mode <> 'AccessShareLock'
)
"""


class Lookout:
    """Looks only while a query is running long, and once for all such queries."""

    def __init__(self, fetch: Callable[[str], list[Row]]) -> None:
        self._fetch = fetch
        self._numbers = itertools.count(secrets.randbits(60))
        self._looking = threading.Lock()
        self._looked_at = float("-inf")
        self._in_the_way: set[str] = set()

    def new_tag(self) -> str:
        """A comment to start a query with."""
        return f"/* prosa {next(self._numbers):019x} */\n"

    def give_way(self, tag: str) -> None:
        """Raises `ToolError` once the query is seen to hold someone up. It never blocks."""
        if tag in self._in_the_way:
            raise ToolError(
                ErrorKind.TIMEOUT, "The query gave way to a change of a table. Try again.", sqlstate="55P03"
            )
        if time.monotonic() > self._looked_at + PATIENCE_SECONDS and self._looking.acquire(blocking=False):
            threading.Thread(target=self._look, name="prosa-lookout", daemon=True).start()

    def _look(self) -> None:
        try:
            with suppress(ToolError):
                self._in_the_way = {tag for [tag] in self._fetch(_IN_THE_WAY)}
        finally:
            self._looked_at = time.monotonic()
            self._looking.release()
