"""All that is known about one database, kept per role and kept fresh."""

import threading
import time
from dataclasses import dataclass, field

from prosa.catalog.changes import CatalogWatch
from prosa.catalog.introspection import read_catalog
from prosa.catalog.model import Catalog
from prosa.postgres.database import Database
from prosa.settings import Settings


class Knowledge:
    """One role's view of one version of the schema. A change of schema or notes makes a new one."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog


@dataclass
class _Entry:
    watch: CatalogWatch
    lock: threading.Lock = field(default_factory=threading.Lock)
    knowledge: Knowledge | None = None
    version: str = ""
    checked_at: float = 0.0


class KnowledgeCache:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings
        self._entries: dict[str | None, _Entry] = {}

    def get(self, role: str | None, max_age_seconds: float = 0) -> Knowledge:
        oldest_accepted = time.monotonic() - max_age_seconds
        entry = self._entries.setdefault(role, _Entry(CatalogWatch(self._database, role)))
        if entry.knowledge and entry.checked_at >= oldest_accepted:
            return entry.knowledge
        with entry.lock:
            # Callers that queued up behind one look share the next.
            if not entry.knowledge or entry.checked_at < oldest_accepted:
                started = time.monotonic()
                version = entry.watch.fingerprint()
                if not entry.knowledge or version != entry.version:
                    entry.knowledge = Knowledge(read_catalog(self._database, role))
                entry.version, entry.checked_at = version, started
            return entry.knowledge

    def close(self) -> None:
        self._entries.clear()
