"""The rows that a logical query measures, for SQL that groups them in its own way."""

from collections.abc import Sequence

from prosa.semantic.compiler import Compiler
from prosa.semantic.expressions import field_sql
from prosa.semantic.logic import Field, LogicalQuery, Measure
from prosa.semantic.routes import Route
from prosa.semantic.schema import Schema


class Rows(Compiler):
    """Each table is joined when one of its columns is first asked for, so `select` comes last."""

    def __init__(self, query: LogicalQuery, schema: Schema) -> None:
        super().__init__(query, schema)
        self._has_one_table = False

    def field(self, field: Field) -> str:
        return self._field(field)

    def measure(self, measure: Measure) -> str:
        return self._measure(measure)

    def column(self, route: Route, field: Field) -> str:
        """No row is lost for want of a parent, be it one that the caller may not see."""
        return field_sql(field, self._joins.outer_alias(route))

    def select(self, outputs: Sequence[str], condition: str) -> str:
        self._measure(self._query.measures[0])
        where = "\n  AND ".join([condition, *(sql for _, sql in self._conditions() if sql)])
        return "\n".join([f"SELECT {', '.join(outputs)}", *self._joins.lines(), f"WHERE {where}"])
