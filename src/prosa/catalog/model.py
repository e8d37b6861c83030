"""A database as one role sees it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from prosa.language.folding import fold
from prosa.postgres.quoting import quote_name

TableKey = tuple[str, str]
"""Schema and name, unquoted."""

_ASKS_WHO = re.compile(r"select|table|user|current_(user|role|schema)")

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
    sql: str = ""
    """Its value over the stored columns, unless it is the stored column of the same name."""
    values: tuple[tuple[str, str], ...] = ()
    """Each stored code, with the word that is shown in its place."""
    needs_filter: bool = False
    """Whether `sql` could fail on a row that the table's filter removes."""

    def is_stored_as(self, name: str) -> bool:
        """Whether it has the values of that stored column, unchanged."""
        return (self.sql or self.sql_name) == quote_name(name)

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


@dataclass(frozen=True, slots=True)
class Definition:
    """How the notes make a table out of a stored one."""

    stored: "Table"
    """With its hidden columns, so never to be shown."""
    filter: str
    """A condition over the stored columns; empty if all rows count."""
    hidden_columns: frozenset[str]
    enforced_keys: tuple[tuple[str, ...], ...]
    changes_columns: bool
    filtered_query: Callable[[], str] | None = None
    """Of a view over filtered tables: its own query with their filters, or empty if that cannot be run."""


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
    stored_in: tuple[int, ...] = ()
    """Its oid, then that of each relation whose rows decide what it shows."""
    remote: bool = False
    """Whether reading it reaches another server."""
    row_secured: bool = False
    """Whether it draws on a table of which this role sees only some rows."""
    without_policy: bool = False
    """Row security shows the login none of its rows, so any figure from it would be wrong."""
    label: str = ""
    """The column that names a row, if the notes say."""
    date: str = ""
    """The column that a period means when the question names none, if the notes say."""
    definition: Definition | None = None

    @property
    def stored(self) -> "Table":
        """The relation that the server has. Its `key` is the same under either of a table's names."""
        return self.definition.stored if self.definition else self

    @property
    def filter(self) -> str:
        return self.definition.filter if self.definition else ""

    @property
    def filtered_query(self) -> str:
        query = self.definition and self.definition.filtered_query
        return query() if query else ""

    @property
    def is_redefined(self) -> bool:
        """Whether its name, rows or columns differ from the stored ones."""
        changes_columns = self.definition is not None and self.definition.changes_columns
        return changes_columns or bool(self.filter or self.filtered_query) or self.name != self.stored.name

    @property
    def enforced_keys(self) -> tuple[tuple[str, ...], ...]:
        """The unique keys that the server vouches for, unlike the notes' `key`."""
        return self.definition.enforced_keys if self.definition else self.unique_keys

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
    returns_set: bool = False
    runs_sql: bool = False
    calls: frozenset[str] = frozenset()
    """Names that a user function's body calls, as far as its text shows."""
    untrusted: bool = False
    """It reaches what is hidden, or goes round row security."""


@dataclass(frozen=True, slots=True)
class Aggregate:
    """A metric of one table, ready to run."""

    name: str
    table: TableKey
    sql: str
    where: str
    columns: tuple[str, ...]
    """The stored ones that `sql` reads."""
    type: str
    adds_up: bool
    """Whether it is a sum or a count."""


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
    parts: tuple[Aggregate, ...] = field(default=(), compare=False)
    """Itself, or every metric of one table that its formula comes down to."""
    template: str = "{0}"
    """Its SQL, with a numbered place for each part."""


@dataclass(frozen=True, slots=True)
class VerifiedQuestion:
    question: str
    sql: str


@dataclass(frozen=True, eq=False)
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
    hidden_columns: Mapping[TableKey, frozenset[str]] = field(default_factory=dict)
    """By stored names, whether or not the role may read them."""
    renamed: Mapping[TableKey, Table] = field(default_factory=dict)
    """The tables that are listed under a business name, as their stored name shows them."""
    unlisted: Mapping[TableKey, Table] = field(default_factory=dict)
    """Other tenants' copies of the tables on the search path."""
    untrusted: frozenset[TableKey] = frozenset()
    """The views and functions that are hidden for want of being `trusted`."""
    business_names: Mapping[str, TableKey] = field(default_factory=dict)
    """A business name reaches its table from any search path."""
    skips_a_filter: Callable[[TableKey], bool] | None = None
    """Whether a stored relation or a function draws on a filtered table without its filter."""

    @cached_property
    def has_definitions(self) -> bool:
        return any(table.definition for table in (*self.tables.values(), *self.unlisted.values()))

    def may_define_a_table_of(self, sql: str) -> bool:
        """Told from its words alone, which costs far less than parsing it."""
        return self.has_definitions and not self._defined_words.isdisjoint(["", *_words(sql)])

    @cached_property
    def _defined_words(self) -> frozenset[str]:
        """The longest of each name that reaches a defined table."""
        tables = {**self.tables, **self.renamed, **self.unlisted}
        keys = {key for key, table in tables.items() if table.definition}
        keys |= {key for key, parent in self.partitions.items() if parent in keys}
        return frozenset(max(_words(name), key=len, default="") for _, name in keys)

    def is_the_same_for_all(self, table: Table) -> bool:
        """Whether every role that may read it gets the same rows."""
        return table.stored.key not in self._varying

    @cached_property
    def _varying(self) -> frozenset[TableKey]:
        """A view may ask who is reading, and so may the SQL of the notes."""

        def may_ask(sql: str) -> bool:
            names = _words(sql)
            calls_own = any(not one.built_in for name in names for one in self.functions.get(name, ()))
            return calls_own or any(map(_ASKS_WHO.fullmatch, names))

        return frozenset(
            table.stored.key
            for table in (*self.tables.values(), *self.unlisted.values())
            if table.kind == "view"
            or table.row_secured
            or may_ask(" ".join([table.filter, *(column.sql for column in table.columns.values())]))
        )

    @cached_property
    def has_formats(self) -> bool:
        columns = (column for table in self.tables.values() for column in table.columns.values())
        return any(metric.format for metric in self.metrics) or any(column.format for column in columns)

    @cached_property
    def inherited(self) -> frozenset[TableKey]:
        """The tables that show their children's rows too, across which no key is unique."""
        return frozenset(parent for table in self.tables.values() for parent in table.ancestors)

    def metric(self, name: str) -> Metric | None:
        return self._metrics.get(metric_key(name))

    @cached_property
    def _metrics(self) -> dict[str, Metric]:
        return {metric_key(metric.name): metric for metric in self.metrics}

    def locate(self, schema: str | None, name: str) -> TableKey | None:
        """The relation that the server would take this name for, whether or not it may be queried."""
        everything = (self.tables, self.renamed, self.unlisted, self.partitions, self.off_limits, self.hidden)
        for candidate in (schema,) if schema else self.search_path:
            key = (candidate, name)
            if any(key in known for known in everything):
                return key
        return None if schema else self.business_names.get(name)

    def resolve(self, schema: str | None, name: str) -> Table | None:
        """The table that a name in a query stands for; for a partition, its parent."""
        if not (key := self.locate(schema, name)):
            return None
        key = self.partitions.get(key, key)
        return self.tables.get(key) or self.renamed.get(key) or self.unlisted.get(key)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def full_name(key: TableKey) -> str:
    """A spelling that no CTE can take."""
    return ".".join(map(quote_name, key))


def metric_key(name: str) -> str:
    """Case, accents and separators do not tell metrics apart."""
    return "_".join(re.findall(r"[^\W_]+|%", fold(name))) or name
