"""All that is known about one database, kept per role and kept fresh."""

import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from prosa.catalog.background import Background, pace_of
from prosa.catalog.changes import CatalogWatch
from prosa.catalog.forms import StoredForms
from prosa.catalog.introspection import read_catalog
from prosa.catalog.joins import JoinGraph
from prosa.catalog.joins.inference import Verdicts
from prosa.catalog.lineage import Lineage
from prosa.catalog.model import Catalog, Table
from prosa.catalog.notes import NotesFile
from prosa.catalog.notes.document import NO_NOTES, Notes
from prosa.catalog.notes.expressions import Judges
from prosa.catalog.notes.merging import merge_notes
from prosa.catalog.notes.withheld import read_unreadable
from prosa.catalog.sampler import Sampler
from prosa.catalog.tenants import without_other_tenants
from prosa.catalog.values import ValueIndex
from prosa.catalog.values.library import Library
from prosa.core.errors import SetupError, ToolError
from prosa.core.settings import Settings
from prosa.postgres.database import Database

# Each holds a catalog, and the values that only it sees. The one unused for longest makes room.
MAX_CACHED_ROLES = 64
_UNUSED_SECONDS = 1800
_JOINS_AHEAD = 3
_MIN_LOOK_MS = 1000
_ENCODING_ERRORS = ("22021", "22P05")
# With no search path, until the transaction ends, the server writes the schema before every name.
_VIEW_QUERY = (
    "SELECT CASE WHEN set_config('search_path', '', true) IS NOT NULL THEN pg_get_viewdef({}::oid) END"
)


@dataclass(frozen=True, slots=True)
class _Shared:
    """What was learnt from tables that are the same for every role. It outlives a change of schema."""

    values: Library = field(default_factory=Library)
    joins: Verdicts = field(default_factory=dict)


class Knowledge:
    """One role's view of one version of the schema. A change of schema or notes makes a new one."""

    def __init__(
        self,
        catalog: Catalog,
        problems: tuple[str, ...],
        sampler: Sampler,
        background: Background,
        shared: _Shared,
    ) -> None:
        self.catalog = catalog
        self.problems = problems
        """The notes that do not fit the database, each as `file:line: cause`."""
        self.joins = JoinGraph(catalog, sampler, background, shared.joins)
        self.values = ValueIndex(catalog, sampler, background, shared.values)
        self.forms = StoredForms(catalog, sampler)
        self._sampler = sampler

    def prepare(self, tables: Iterable[Table]) -> None:
        """Read now the values that a question may name: those of these tables, and of any joined to them."""
        keys = {table.key for table in tables}
        keys |= {key.table for table in keys for key in self.joins.keys_to(table)}
        for _ in range(_JOINS_AHEAD):
            keys |= {key.target for table in keys for key in self.joins.keys_of(table)}
        self.values.need(filter(None, map(self.catalog.tables.get, keys)))

    def stop_background_work(self) -> None:
        self._sampler.cancellation.cancel()


@dataclass
class _Entry:
    watch: CatalogWatch
    lock: threading.Lock = field(default_factory=threading.Lock)
    knowledge: Knowledge | None = None
    version: tuple[str, Notes | None] = ("", None)
    checked_at: float = 0.0
    failure: ToolError | None = None

    def recent(self, notes: Notes | None, oldest_accepted: float) -> Knowledge | None:
        return self.knowledge if self.checked_at >= oldest_accepted and self.version[1] is notes else None

    def replace(self, knowledge: Knowledge | None) -> None:
        outdated, self.knowledge = self.knowledge, knowledge
        if outdated:
            outdated.stop_background_work()


class KnowledgeCache:
    def __init__(
        self,
        database: Database,
        settings: Settings,
        guard: Callable[[str, Catalog], object],
        expand: Callable[[str, Catalog], str],
    ) -> None:
        """`guard` judges the SQL in the notes, and `expand` applies the notes to a query."""
        self._guard = guard
        self._expand = expand
        self._database = database
        self._timeout_ms = settings.pg_statement_timeout_ms
        self._shared = _Shared()
        self._notes = NotesFile(settings.prosa_notes, database.name, settings.prosa_home)
        self._entries: dict[str | None, _Entry] = {}
        self._lock = threading.Lock()

    def get(self, role: str | None, max_age_seconds: float = 0) -> Knowledge:
        """Raises `SetupError` while the notes are broken: without them, hidden tables would show."""
        oldest_accepted = time.monotonic() - max_age_seconds
        entry = self._entry(role)
        if knowledge := entry.recent(self._notes.read(), oldest_accepted):
            return knowledge
        earlier_failure = entry.failure
        with entry.lock:
            notes = self._notes.read()
            # Callers that queued up behind one look share the next, and share its failure too.
            if knowledge := entry.recent(notes, oldest_accepted):
                return knowledge
            if entry.failure and entry.failure is not earlier_failure:
                raise ToolError(entry.failure.kind, entry.failure.detail) from entry.failure
            try:
                return self._look(entry, role, notes)
            except ToolError as error:
                entry.failure = error
                raise

    def close(self) -> None:
        with self._lock:
            while self._entries:
                self._entries.popitem()[1].replace(None)

    def _entry(self, role: str | None) -> _Entry:
        with self._lock:
            entry = self._entries.pop(role, None) or _Entry(
                CatalogWatch(self._database, role, max(self._timeout_ms, _MIN_LOOK_MS))
            )
            self._entries[role] = entry
            oldest = next(iter(self._entries))
            is_unused = 0 < self._entries[oldest].checked_at < time.monotonic() - _UNUSED_SECONDS
            if oldest != role and (is_unused or len(self._entries) > MAX_CACHED_ROLES):
                self._entries.pop(oldest).replace(None)
            return entry

    def _look(self, entry: _Entry, role: str | None, notes: Notes | None) -> Knowledge:
        started = time.monotonic()
        knowledge, version = entry.knowledge, (entry.watch.fingerprint(), notes)
        if not knowledge or version != entry.version:
            knowledge = self._learn(role, notes, entry.watch)
            entry.replace(knowledge)
        entry.version, entry.checked_at = version, started
        return knowledge

    def _learn(self, role: str | None, notes: Notes | None, watch: CatalogWatch) -> Knowledge:
        try:
            lineage = Lineage(self._database, role)
            catalog = read_catalog(self._database, role, lineage)
        except ToolError as error:
            if error.sqlstate not in _ENCODING_ERRORS:
                raise
            raise SetupError(
                f"A name, comment or function in the database {self._database.name} is not valid text, as "
                "happens under SQL_ASCII. Rewrite it in UTF-8, or restore the data with its real encoding."
            ) from error
        judges = Judges(
            self._guard,
            lambda sql: self._database.execute(sql, role).columns[0].type,
            self._expand,
            lambda oid: self._database.fetch(_VIEW_QUERY.format(oid), role)[0][0] or "",
        )
        unreadable = read_unreadable(self._database, role)
        catalog, problems = merge_notes(catalog, notes or NO_NOTES, unreadable, judges, lineage)
        catalog = without_other_tenants(catalog)
        sampler = Sampler(
            self._database,
            role,
            max_seconds=self._timeout_ms / 1000,
            apply_notes=lambda sql: self._expand(sql, catalog),
        )
        background = Background(lambda: watch.snapshot, pace_of(self._database.server))
        return Knowledge(catalog, problems, sampler, background, self._shared)
