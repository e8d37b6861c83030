"""What keeps an open store in shape, from a thread of its own."""

import threading
import time
from datetime import timedelta

from sqlalchemy import ColumnElement, Delete, delete, exists, select

from prosa.core.support_log import record_failure
from prosa.store.backend import Backend
from prosa.store.columns import now
from prosa.store.tables import audit, conversations, flags, turns

_SETTLE_SECONDS = 1
_EXPIRE_SECONDS = 3600
# Other writers wait for each batch, and a turn may hold megabytes of rows.
_BATCH_TURNS = 50
_BATCH_LINES = 2000


class Upkeep:
    def __init__(self, backend: Backend, retention_days: int | None) -> None:
        self._backend = backend
        self._retention = timedelta(days=retention_days) if retention_days else None
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name="prosa-store", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _run(self) -> None:
        expire_at = 0.0
        while True:
            try:
                if self._retention and time.monotonic() >= expire_at:
                    expire_at = time.monotonic() + _EXPIRE_SECONDS
                    self._expire(self._retention)
                self._backend.settle()
            except Exception as error:
                record_failure("the store's upkeep failed", error)
            if self._stopped.wait(_SETTLE_SECONDS):
                return

    def _expire(self, retention: timedelta) -> None:
        """History only. Users, memory, verified answers and boards stay, and lean on none of it."""
        oldest = now() - retention
        emptied = ~exists().where(turns.c.conversation_id == conversations.c.id)
        batches = [
            _some(turns.c.id, turns.c.asked_at < oldest, _BATCH_TURNS),
            _some(conversations.c.id, (conversations.c.updated_at < oldest) & emptied, _BATCH_LINES),
            _some(audit.c.id, audit.c.at < oldest, _BATCH_LINES),
            delete(flags).where(flags.c.at < oldest),
        ]
        while batches:
            with self._backend.writing() as connection:
                if not connection.execute(batches[0]).rowcount:
                    del batches[0]
            # Lets a waiting writer in. A command that is ending still does its share.
            time.sleep(0.002)
        self._backend.shrink()


def _some(key: ColumnElement[object], condition: ColumnElement[bool], limit: int) -> Delete:
    return delete(key.table).where(key.in_(select(key).where(condition).limit(limit).correlate(None)))
