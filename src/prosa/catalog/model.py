"""A database as one role sees it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from prosa.postgres.quoting import quote_name

TableKey = tuple[str, str]
"""Schema and name, unquoted."""

TableKind = Literal["table", "view", "materialized view", "foreign table"]
ValueKind = Literal["integer", "number", "text", "enum", "boolean", "date", "timestamp", "other"]


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: str
    """As declared: `numeric(10,2)`, or a domain's or enum's own name."""
    base_type: str
    """Beneath any domain: `numeric(10,2)`, `character(2)`, `double precision`."""
    kind: ValueKind
    nullable: bool = True
    comment: str = ""
    enum_labels: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    noted_labels: tuple[str, ...] = ()
    """The notes' `(a|b|c)`, which the comment shows too."""
    checked_labels: tuple[str, ...] = ()
    """All that a CHECK constraint lets it hold."""
    in_utc: bool = False
    """A timestamp with no zone, whose default says that it is in UTC."""
    format: str = ""
    """How to show a value: an ISO currency, `percent` (of a fraction) or `integer`."""

    @property
    def sql_name(self) -> str:
        return quote_name(self.name)


@dataclass(frozen=True, slots=True)
class ForeignKey:
    table: TableKey
    columns: tuple[str, ...]
    target: TableKey
    target_columns: tuple[str, ...]
    origin: Literal["declared", "notes", "inferred"] = "declared"


@dataclass(frozen=True, slots=True, eq=False)
class Table:
    schema: str
    name: str
    kind: TableKind
    columns: Mapping[str, Column]
    """Those that the role may read, by name, in their order."""
    primary_key: tuple[str, ...] = ()
    unique_keys: tuple[tuple[str, ...], ...] = ()
    """Every set of columns that is unique, the primary key included."""
    foreign_keys: tuple[ForeignKey, ...] = ()
    comment: str = ""
    synonyms: tuple[str, ...] = ()
    estimated_rows: int | None = None
    on_search_path: bool = True
    """Whether the bare name reaches this table."""
    ancestors: tuple[TableKey, ...] = ()
    """The tables that it inherits from, which show its rows too."""
    bypasses_row_security: bool = False
    """A view or materialized view that reads a row-secured table with its owner's rights."""
    label: str = ""
    """The column that names a row, if the notes say."""
    date: str = ""
    """The column that a period means when the question names none, if the notes say."""

    @property
    def key(self) -> TableKey:
        return (self.schema, self.name)

    @property
    def qualified_name(self) -> str:
        """`schema.table`, unquoted."""
        return f"{self.schema}.{self.name}"

    @property
    def short_name(self) -> str:
        """The shortest name that reaches it, unquoted."""
        return self.name if self.on_search_path else self.qualified_name

    @property
    def sql_name(self) -> str:
        """The shortest spelling that reaches it."""
        name = quote_name(self.name)
        return name if self.on_search_path else f"{quote_name(self.schema)}.{name}"


@dataclass(frozen=True, slots=True)
class Function:
    """One overload, with what the guard judges it by."""

    schema: str
    name: str
    min_arguments: int
    max_arguments: int
    volatile: bool
    built_in: bool
    takes_row: bool = False
    """Whether its first argument may be a whole row, so that `alias.name` may call it."""
    runs_sql: bool = False
    calls: frozenset[str] = frozenset()
    """Names that a user function's body calls, as far as its text shows."""


@dataclass(frozen=True, slots=True)
class Metric:
    """A named calculation from the notes: one aggregate over one table, or a formula over such metrics."""

    name: str
    table: TableKey
    """For a formula, the table of its first metric."""
    sql: str
    """An aggregate expression with bare column names: `sum(quantidade * preco)`."""
    where: str = ""
    """A condition that always goes with it, also with bare column names."""
    description: str = ""
    synonyms: tuple[str, ...] = ()
    format: str = ""
    formula: str = ""
    """Arithmetic over the names of other metrics, in place of `sql` and `where`."""


@dataclass(frozen=True, slots=True)
class VerifiedQuestion:
    question: str
    sql: str


@dataclass(frozen=True, slots=True, eq=False)
class Catalog:
    database: str
    tables: Mapping[TableKey, Table]
    """What may be queried, partitions folded into their parents."""
    search_path: tuple[str, ...] = ("pg_catalog", "public")
    partitions: Mapping[TableKey, TableKey] = field(default_factory=dict)
    """Each partition that the role may read, with the listed table that it belongs to."""
    off_limits: frozenset[TableKey] = frozenset()
    """Relations of the server, its extensions and Prosa's store, and partitions that skip row security."""
    functions: Mapping[str, tuple[Function, ...]] = field(default_factory=dict)
    operators: Mapping[str, tuple[Function, ...]] = field(default_factory=dict)
    """The functions behind each operator that is not built in."""
    restricted: bool = False
    """Whether it is seen through a user's role rather than the login."""

    description: str = ""
    rules: tuple[str, ...] = ()
    metrics: tuple[Metric, ...] = ()
    verified: tuple[VerifiedQuestion, ...] = ()
    allowed_functions: frozenset[str] = frozenset()
    hidden: frozenset[TableKey] = frozenset()
    """Left out of `tables` by the notes. They still shadow their namesakes later on the search path."""
    trusted: frozenset[TableKey] = frozenset()
    """Views and functions, by schema and name, that may reach hidden tables or go round row security."""

    def locate(self, schema: str | None, name: str) -> TableKey | None:
        """The relation that the server would take this name for, whether or not it may be queried."""
        for candidate in (schema,) if schema else self.search_path:
            key = (candidate, name)
            if key in self.tables or key in self.partitions or key in self.off_limits or key in self.hidden:
                return key
        return None

    def resolve(self, schema: str | None, name: str) -> Table | None:
        """The table that a name in a query stands for; for a partition, its parent."""
        key = self.locate(schema, name)
        return self.tables.get(self.partitions.get(key, key)) if key else None
