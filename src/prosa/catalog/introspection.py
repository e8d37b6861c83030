"""Reading a catalog from pg_catalog, limited to what a role may read.

information_schema would hide the keys of tables that the role does not own.
"""

from collections import defaultdict
from functools import lru_cache

from prosa.catalog.declarations import add_declarations
from prosa.catalog.functions import read_functions, read_operators
from prosa.catalog.lineage import Lineage, Relation
from prosa.catalog.model import Catalog, Column, ForeignKey, Table, TableKey, TableKind, ValueKind
from prosa.postgres.database import Database

_COLUMNS = """
WITH RECURSIVE domains(oid, base, modifier) AS (
    SELECT oid, typbasetype, typtypmod FROM pg_type WHERE typtype = 'd'
    UNION ALL
    SELECT d.oid, t.typbasetype, t.typtypmod
    FROM domains d JOIN pg_type t ON t.oid = d.base AND t.typtype = 'd'
), bases AS (SELECT d.* FROM domains d JOIN pg_type t ON t.oid = d.base AND t.typtype <> 'd')
SELECT a.attrelid, a.attname, format_type(a.atttypid, a.atttypmod),
       format_type(b.base, b.modifier), t.typname, t.typcategory,
       CASE WHEN t.typcategory = 'A' THEN t.typelem ELSE t.oid END,
       NOT a.attnotnull, coalesce(d.description, '')
FROM pg_attribute a
LEFT JOIN bases b ON b.oid = a.atttypid
JOIN pg_type t ON t.oid = coalesce(b.base, a.atttypid)
LEFT JOIN pg_description d
  ON (d.objoid, d.classoid, d.objsubid) = (a.attrelid, 'pg_class'::regclass, a.attnum)
WHERE a.attrelid = ANY('{%s}'::oid[]) AND a.attnum > 0 AND NOT a.attisdropped
  AND has_column_privilege(a.attrelid, a.attnum, 'SELECT')
ORDER BY a.attrelid, a.attnum
"""

_ENUMS = "SELECT enumtypid, array_agg(enumlabel::text ORDER BY enumsortorder) FROM pg_enum GROUP BY 1"

# By name, since a partition may number its columns unlike its parent.
_NAMES = """ARRAY(
    SELECT attname::text FROM unnest({numbers}) WITH ORDINALITY AS k(number, place)
    LEFT JOIN pg_attribute ON attrelid = {table} AND attnum = number ORDER BY place
)"""

_UNIQUE_KEYS = f"""
SELECT indrelid, indisprimary,
       {_NAMES.format(table="indrelid", numbers="(indkey::int2[])[0:indnkeyatts - 1]")}
FROM pg_index JOIN pg_class c ON c.oid = indrelid
WHERE indisunique AND indisvalid AND indpred IS NULL AND c.relkind <> 't' ORDER BY indexrelid
"""

_FOREIGN_KEYS = f"""
SELECT conrelid, {_NAMES.format(table="conrelid", numbers="conkey")},
       confrelid, {_NAMES.format(table="confrelid", numbers="confkey")}
FROM pg_constraint WHERE contype = 'f' ORDER BY oid
"""

_TABLE_KINDS: dict[str, TableKind] = {"v": "view", "m": "materialized view", "f": "foreign table"}
_KIND_BY_TYPE: dict[str, ValueKind] = {
    "int2": "integer",
    "int4": "integer",
    "int8": "integer",
    "date": "date",
    "timestamp": "timestamp",
    "timestamptz": "timestamp",
}
_KIND_BY_CATEGORY: dict[str, ValueKind] = {"N": "number", "S": "text", "E": "enum", "B": "boolean"}


# Roles see mostly the same columns, and there may be many roles.
_column = lru_cache(maxsize=50_000)(Column)


def read_catalog(database: Database, role: str | None, lineage: Lineage) -> Catalog:
    listed: dict[int, Relation] = {}
    partitions: dict[TableKey, TableKey] = {}
    partition_rows: dict[TableKey, float] = defaultdict(float)
    off_limits: set[TableKey] = set()
    for relation in lineage.relations.values():
        if relation.internal or (role and relation.readable and lineage.skips_parent_policy(relation)):
            off_limits.add(relation.key)
            # Timescale keeps a hypertable's rows in children, in a schema of its own.
            for whole in lineage.ancestors(relation) if relation.internal else ():
                partition_rows[whole.key] += max(relation.rows, 0)
        elif relation.readable:
            parents = [parent for parent in lineage.ancestors(relation) if parent.readable]
            if relation.is_partition and parents:
                partitions[relation.key] = parents[-1].key
                partition_rows[parents[-1].key] += max(relation.rows, 0) if relation.kind != "p" else 0
            else:
                listed[relation.oid] = relation

    columns = _read_columns(database, role, listed)
    add_declarations(columns, database, role)

    def all_readable(oid: int, names: list[str]) -> bool:
        return oid in columns and all(name in columns[oid] for name in names)

    primary_keys: dict[int, tuple[str, ...]] = {}
    unique_keys: dict[int, list[tuple[str, ...]]] = defaultdict(list)
    for oid, is_primary, names in database.fetch(_UNIQUE_KEYS, role):
        if all_readable(oid, names):
            unique_keys[oid].append(tuple(names))
            if is_primary:
                primary_keys[oid] = tuple(names)

    oids = {relation.key: oid for oid, relation in listed.items()}
    foreign_keys: dict[int, list[ForeignKey]] = defaultdict(list)
    for oid, own, target, theirs in database.fetch(_FOREIGN_KEYS, role):
        # A key declared only on partitions, as older servers required, still describes their parent.
        if oid in lineage.relations and (parent := partitions.get(lineage.relations[oid].key)):
            oid = oids[parent]
        if all_readable(oid, own) and all_readable(target, theirs):
            foreign_keys[oid].append(
                ForeignKey(listed[oid].key, tuple(own), listed[target].key, tuple(theirs))
            )

    tables = {}
    for oid, relation in listed.items():
        rows = partition_rows.get(relation.key) or relation.rows
        tables[relation.key] = Table(
            schema=relation.schema,
            name=relation.name,
            kind=_TABLE_KINDS.get(relation.kind, "table"),
            columns=columns.get(oid, {}),
            primary_key=primary_keys.get(oid, ()),
            unique_keys=tuple(dict.fromkeys(unique_keys[oid])),
            foreign_keys=tuple(dict.fromkeys(foreign_keys[oid])),
            comment=relation.comment,
            # The estimate counts rows that a policy may hide.
            estimated_rows=int(rows) if rows > 0 and not (role and relation.row_security) else None,
            on_search_path=relation.visible,
            ancestors=tuple(parent.key for parent in lineage.ancestors(relation)),
            stored_in=lineage.stored_in(relation),
            remote=oid in lineage.remote,
            row_secured=oid in lineage.row_secured,
            without_policy=role is None and oid in lineage.without_policy,
        )
    return Catalog(
        database=database.name,
        tables=tables,
        search_path=tuple(database.fetch("SELECT current_schemas(true)::text[]", role)[0][0]),
        partitions=partitions,
        off_limits=frozenset(off_limits),
        functions=read_functions(database, role),
        operators=read_operators(database, role),
        restricted=role is not None,
    )


def _read_columns(
    database: Database, role: str | None, listed: dict[int, Relation]
) -> dict[int, dict[str, Column]]:
    labels = {oid: tuple(names) for oid, names in database.fetch(_ENUMS, role)}
    columns: dict[int, dict[str, Column]] = defaultdict(dict)
    rows = database.fetch(_COLUMNS % ",".join(map(str, listed)), role)
    for oid, name, declared, base, type_name, category, element, nullable, comment in rows:
        kind = _KIND_BY_TYPE.get(type_name) or _KIND_BY_CATEGORY.get(category, "other")
        columns[oid][name] = _column(
            name, declared, base or declared, kind, nullable, comment, labels.get(element, ())
        )
    return columns
