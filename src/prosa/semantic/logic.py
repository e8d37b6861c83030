"""The logical query: what a question means, apart from its words and from SQL."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from prosa.catalog.model import Column, ForeignKey, Metric, Table
from prosa.language.calendar import Period

Unit = Literal["day", "week", "month", "quarter", "half", "year", "weekday"]
Function = Literal["count", "sum", "avg", "min", "max", "median", "metric"]
Operator = Literal["in", "<", "<=", ">", ">=", "between", "during", "contains", "starts", "ends", "missing"]


@dataclass(frozen=True, slots=True)
class Entity:
    table: Table
    role: ForeignKey | None = None
    """The key that leads to it, when the question names one: the city of destination."""


@dataclass(frozen=True, slots=True)
class Field:
    entity: Entity
    column: Column
    part: Unit | Literal["age"] | None = None
    """What is taken from a date."""

    def measured(self, function: Function) -> "Measure":
        return Measure(function, self.entity, self)


@dataclass(frozen=True, slots=True)
class Measure:
    function: Function
    entity: Entity
    field: Field | None = None
    """For a count, the field whose distinct values are counted instead of rows."""
    metric: Metric | None = None
    times: Field | None = None
    """What the field of each row is multiplied by: a quantity, by its price."""

    @property
    def is_filtered(self) -> bool:
        return self.metric is not None and any(part.where for part in self.metric.parts)

    @property
    def starts_at_zero(self) -> bool:
        """Whether no rows mean zero, and not an unknown value."""
        if self.metric:
            return all(part.adds_up for part in self.metric.parts) and "/" not in self.metric.template
        return self.function in ("count", "sum")

    @property
    def is_total(self) -> bool:
        return self.starts_at_zero and not (self.metric and self.metric.formula)

    @property
    def format(self) -> str:
        if self.metric:
            return self.metric.format
        return self.field.column.format if self.field and self.function != "count" and not self.times else ""


Value = str | bool | Decimal | Period | Measure


@dataclass(frozen=True, slots=True)
class Check:
    """A condition on a field or, for whole groups, on a measure."""

    subject: Field | Measure
    operator: Operator
    values: tuple[Value, ...] = ()
    negated: bool = False

    @property
    def entity(self) -> Entity:
        return self.subject.entity


@dataclass(frozen=True, slots=True)
class Either:
    checks: tuple[Check, ...]

    @property
    def entity(self) -> Entity:
        return self.checks[0].entity


@dataclass(frozen=True, slots=True)
class Related:
    """There is a related row. Conditions on its side of the join hold for that same row."""

    entity: Entity


@dataclass(frozen=True, slots=True)
class Absent:
    """`owner` has no related row that meets the conditions."""

    owner: Entity
    entity: Entity
    conditions: tuple[Check | Either | Related, ...] = ()


Condition = Check | Either | Related | Absent


@dataclass(frozen=True, slots=True)
class Sort:
    key: Field | Measure
    descending: bool


@dataclass(frozen=True, slots=True)
class LogicalQuery:
    base: Entity
    """Its rows are the ones listed or measured, each exactly once."""
    fields: tuple[Field, ...] = ()
    measures: tuple[Measure, ...] = ()
    groups: tuple[Field | Entity, ...] = ()
    conditions: tuple[Condition, ...] = ()
    thresholds: tuple[Check, ...] = ()
    order: tuple[Sort, ...] = ()
    limit: int | None = None
    ranked: bool = False
    """Whether the order is the point: rows with no value are left out, and a limit keeps ties."""
    distinct: bool = False
    keeps_empty_groups: bool = False
    """Whether an entity with no rows to measure counts as zero."""
    summary: Literal["count", "avg"] | None = None
    """Taken over the groups, in place of listing them."""
    named: frozenset[Table] = frozenset()
    """The tables that the question speaks of. They decide between join paths."""
