"""Flagged results: each goes back to the analyst once, and waits here for its second version."""

from rapidfuzz import process

from prosa.postgres.parsing import parse_statement
from prosa.results import Result
from prosa.sql.references import table_references


class Doubts:
    def __init__(self) -> None:
        self.held: dict[str, tuple[str, Result]] = {}
        """By their SQL, each with its database."""
        self._failed: list[str] = []
        self._sent_back: list[str] = []

    def begin_step(self) -> None:
        self._sent_back, self._failed = [*self.held, *self._failed], []

    def hold(self, database: str, result: Result) -> None:
        self.held[result.sql] = (database, result)

    def note_failure(self, sql: str) -> None:
        """So that its correction is not taken for that of a flagged query, unless it tried to be that."""
        match = process.extractOne(sql, self._sent_back)
        if not (match and match[0] in self.held):
            self._failed.append(sql)

    def settle(self, sql: str) -> bool:
        """Drop the held result that this query is the second version of, if there is one."""
        related = [sent for sent in self._sent_back if sent not in self.held or _share_a_table(sent, sql)]
        if not (match := process.extractOne(sql, related)):
            return False
        self._sent_back.remove(match[0])
        return self.held.pop(match[0], None) is not None


def _share_a_table(one: str, another: str) -> bool:
    """A query that reads none could stand for any."""
    first, second = _tables(one), _tables(another)
    return not (first and second and first.isdisjoint(second))


def _tables(sql: str) -> set[str]:
    return {table.relname for table in table_references(parse_statement(sql))}
