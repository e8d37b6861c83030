"""The databases that one turn can use. One that is down or hangs does not hold up the others."""

import threading
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

from prosa.catalog.knowledge import Knowledge
from prosa.catalog.references import tables_read
from prosa.chat.supervision import in_background
from prosa.core.caller import Caller
from prosa.core.support_log import record_failure
from prosa.language.folding import name_meant, words
from prosa.query.source import Source
from prosa.query.sources import Sources

_PATIENCE_SECONDS = 3
_VALUE_INDEX_SECONDS = 1.5


@dataclass(frozen=True, slots=True)
class Reachable:
    knowledge: dict[str, Knowledge]
    """By the database's name. Never empty."""
    down: list[str]

    def start_value_indexes(self) -> None:
        for knowledge in self.knowledge.values():
            knowledge.values.wait(0)

    def wait_for_values(self) -> None:
        deadline = time.monotonic() + _VALUE_INDEX_SECONDS
        for knowledge in self.knowledge.values():
            knowledge.values.wait(deadline - time.monotonic())

    def holds(self, word: str) -> bool:
        """Whether a stored value has this word."""
        self.wait_for_values()
        return any(knowledge.values.containing(word) for knowledge in self.knowledge.values())

    def choose(self, name: str, sql: str) -> str:
        """The database that a model means. Where it names none, the only one that has the query's tables."""
        if len(self.knowledge) == 1 and not self.down:
            return next(iter(self.knowledge))
        if name or not sql:
            return name_meant(name, self.knowledge) or name
        read = {database: tables_read(sql, known.catalog) for database, known in self.knowledge.items()}
        fitting = [database for database, tables in read.items() if None not in tables]
        if len(fitting) > 1 and read[fitting[0]]:
            return ""
        return fitting[0] if len(fitting) == 1 else self.ranked_for(sql)[0]

    def ranked_for(self, text: str) -> list[str]:
        """The databases, by how many of the text's words name them or their tables."""
        said = set(words(text))

        def named(name: str) -> int:
            tables = self.knowledge[name].catalog.tables.values()
            return len(said.intersection(words(" ".join([name, *(table.name for table in tables)]))))

        return sorted(self.knowledge, key=named, reverse=True)


class Databases:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._lock = threading.Lock()
        self._looks: dict[tuple[str, str | None], tuple[float, Future[Knowledge]]] = {}

    def reach(self, name: str | None, caller: Caller) -> Reachable:
        """Raises the first database's error when none answers."""
        if name or len(self._sources.names) == 1:
            source = self._sources.get(name)
            return Reachable({source.name: source.knowledge(caller)}, [])
        looks = {source.name: self._look(source, caller) for source in self._sources}
        for started, look in looks.values():
            wait([look], started + _PATIENCE_SECONDS - time.monotonic())
        while True:
            pending = [look for _, look in looks.values() if not look.done()]
            found = {
                n: look.result() for n, (_, look) in looks.items() if look.done() and not look.exception()
            }
            if found:
                return Reachable(found, [name for name in looks if name not in found])
            if not pending:
                _, first = looks[self._sources.names[0]]
                raise first.exception() or RuntimeError
            wait(pending, return_when=FIRST_COMPLETED)

    def _look(self, source: Source, caller: Caller) -> tuple[float, Future[Knowledge]]:
        """Turns share a look that is under way, so a hanging database tries their patience only once."""
        key = (source.name, caller.role)

        def look() -> Knowledge:
            try:
                return source.knowledge(caller)
            except Exception as error:
                record_failure("a database was left out of a turn", error, database=source.name)
                raise
            finally:
                with self._lock:
                    del self._looks[key]

        with self._lock:
            if key not in self._looks:
                self._looks[key] = (time.monotonic(), in_background(look))
            return self._looks[key]
