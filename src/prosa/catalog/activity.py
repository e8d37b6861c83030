"""Telling which tables have changed, from the server's own counters. No table is read or locked."""

import time
from dataclasses import dataclass, field, replace

from prosa.catalog.model import Table
from prosa.postgres.database import Database

# A standby counts no changes, so there any transaction stands for one.
_COUNTERS = """
SELECT oid, relfilenode, relnatts,
       CASE WHEN pg_is_in_recovery() OR NOT current_setting('track_counts')::bool
            THEN txid_snapshot_xmax(txid_current_snapshot())
            ELSE pg_stat_get_tuples_inserted(oid) + pg_stat_get_tuples_updated(oid)
                 + pg_stat_get_tuples_deleted(oid) END,
       CASE WHEN relkind IN ('r', 'm') THEN greatest(reltuples::int8, pg_stat_get_live_tuples(oid)) ELSE 0 END
FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'p', 'm', 'v', 'f') AND relpersistence <> 't'
"""
# A sample of a big table stays good through a few changes, for a while.
_SMALL_ROWS = 50_000
_NOTICEABLE_SHARE = 0.05
_SAMPLE_SECONDS = 600
# A lock passes soon, and a slow view stays slow.
_RETRY_SECONDS = (3, 30, 300, 3600)


@dataclass(frozen=True, slots=True)
class Stamp:
    """The state of some tables, when something was learnt from them."""

    files: int
    """Changes with TRUNCATE, a rewrite, a new column or a new partition."""
    changes: int
    rows: int
    at: float = field(default_factory=time.monotonic)
    failures: int = 0
    """How many times in a row they could not be read."""

    def failed_after(self, earlier: "Stamp | None") -> "Stamp":
        return replace(self, failures=min(earlier.failures + 1 if earlier else 1, len(_RETRY_SECONDS)))

    def outdates(self, earlier: "Stamp") -> bool:
        age, changes = self.at - earlier.at, abs(self.changes - earlier.changes)
        if earlier.failures:
            return age > _RETRY_SECONDS[earlier.failures - 1]
        if self.files != earlier.files:
            return True
        tolerated = earlier.rows * _NOTICEABLE_SHARE if earlier.rows > _SMALL_ROWS else 0
        return changes > (tolerated if age < _SAMPLE_SECONDS else 0)


class Activity:
    def __init__(self, database: Database) -> None:
        self._counters = {oid: rest for oid, *rest in database.fetch(_COUNTERS)}

    def __contains__(self, oid: int) -> bool:
        return oid in self._counters

    def stamp(self, *tables: Table) -> Stamp:
        known = {oid: self._counters[oid] for table in tables for oid in table.stored_in if oid in self}
        return Stamp(
            files=hash(tuple((oid, file, width) for oid, (file, width, _, _) in known.items())),
            changes=sum(changes for _, _, changes, _ in known.values()),
            rows=sum(rows for *_, rows in known.values()),
        )
