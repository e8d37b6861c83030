"""Applying the notes to a guarded query: filters, business tables, hidden columns and `MEASURE(name)`."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from prosa.catalog.binding import Binding
from prosa.catalog.model import Catalog
from prosa.core.errors import ErrorKind, ToolError
from prosa.core.results import Result
from prosa.postgres.parsing import parse_statement
from prosa.postgres.splicing import Splice
from prosa.query.expansion.formats import add_formats
from prosa.query.expansion.grouping import keep_dependent_columns
from prosa.query.expansion.measures import expand_measures
from prosa.query.expansion.periods import use_stored_dates
from prosa.query.expansion.tables import Readings
from prosa.query.expansion.used import definitions_used, names_hidden

__all__ = ["Expansion", "expand", "expand_sql"]

_CAST_OR_CALL = re.compile(r"::|\w\(")


@dataclass(frozen=True, slots=True)
class Expansion:
    sql: str
    """What the server is to run."""
    metrics: list[str]
    _binding: Binding
    _readings: Readings
    _splice: Splice

    @contextmanager
    def blaming_the_author(self) -> Iterator[None]:
        """Errors then point into the author's text, where repairs work."""
        try:
            yield
        except ToolError as error:
            if error.position is not None and error.position >= 0 and self._splice.is_edited:
                error.position = self._splice.original_position(error.position)
            if error.position is None and error.kind is ErrorKind.INVALID_VALUE and self._may_quote_hidden():
                error.detail = "A stored value does not fit the query, or a definition in the notes."
            raise

    def _may_quote_hidden(self) -> bool:
        """The server's error shows the value that a cast or a function failed on."""
        catalog = self._binding.catalog
        used = definitions_used(self.metrics, self._readings, catalog)
        return any(_CAST_OR_CALL.search(one.sql) and names_hidden(one.sql, self.sql, catalog) for one in used)

    def describe(self, result: Result) -> Result:
        result.sql, result.metrics = self._binding.statement.text, self.metrics
        result.expanded_sql = self.sql if self._splice.is_edited else None
        result.definitions = definitions_used(self.metrics, self._readings, self._binding.catalog)
        result.names_hidden = self._splice.is_edited and names_hidden(
            self.sql, self.sql, self._binding.catalog
        )
        add_formats(self._binding, result.columns)
        return result

    def describe_each(self, batches: Generator[Result, None, None]) -> Generator[Result, None, None]:
        with closing(batches):
            yield from map(self.describe, batches)


def expand(binding: Binding) -> Expansion:
    """Raises `ToolError` for a `MEASURE` that has no one right value."""
    splice = Splice(binding.statement)
    readings = Readings(binding, splice)
    metrics = expand_measures(binding, splice, readings)
    if not readings and not metrics:
        return Expansion(binding.statement.body, [], binding, readings, splice)
    use_stored_dates(binding, splice, readings)
    keep_dependent_columns(binding, splice, readings)
    readings.replace_tables()
    return Expansion(splice.edited(), metrics, binding, readings, splice)


def expand_sql(sql: str, catalog: Catalog) -> str:
    """For queries that Prosa writes itself, which need no guard."""
    return expand(Binding(parse_statement(sql), catalog)).sql if catalog.may_define_a_table_of(sql) else sql
