"""Whether a login can write, and how to make one that cannot."""

from collections.abc import Iterable, Mapping, Sequence

from prosa.postgres.database import Database
from prosa.postgres.quoting import quote_name

_READER = "prosa_reader"

_CAN_WRITE = """
SELECT current_database(), rolsuper OR EXISTS (
    SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'f') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
      AND (has_table_privilege(c.oid, 'DELETE, TRUNCATE')
           OR has_any_column_privilege(c.oid, 'INSERT, UPDATE'))
)
FROM pg_roles WHERE rolname = current_user
"""
# Only where this login sees every row, so that the new one sees no more.
_SECURED_TABLES = """
SELECT nspname, format('%I.%I', nspname, relname) FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relrowsecurity AND NOT row_security_active(c.oid) ORDER BY 2
"""


def policy_to_read_all(table: str, role: str) -> str:
    """Both are SQL."""
    return f"CREATE POLICY prosa_reads ON {table} FOR SELECT TO {role} USING (true);"


def read_only_role_advice(
    database: Database, schemas: Iterable[str], limited: Mapping[str, Sequence[str]]
) -> list[str]:
    """SQL for a role that can only read these schemas; nothing when the login already cannot write.

    `limited` has, as SQL, each table of which it is to read only some columns, or none.
    """
    [[name, can_write]] = database.fetch(_CAN_WRITE)
    if not can_write:
        return []
    schemas = sorted(set(schemas)) or ["public"]
    listed = ", ".join(map(quote_name, schemas))
    return [
        f"CREATE ROLE {_READER} LOGIN PASSWORD 'choose-a-password';",
        f"GRANT CONNECT ON DATABASE {quote_name(name)} TO {_READER};",
        f"GRANT USAGE ON SCHEMA {listed} TO {_READER};",
        f"GRANT SELECT ON ALL TABLES IN SCHEMA {listed} TO {_READER};",
        f"ALTER DEFAULT PRIVILEGES IN SCHEMA {listed} GRANT SELECT ON TABLES TO {_READER};",
        *([f"REVOKE SELECT ON {', '.join(limited)} FROM {_READER};"] if limited else []),
        *(
            f"GRANT SELECT ({', '.join(shown)}) ON {table} TO {_READER};"
            for table, shown in limited.items()
            if shown
        ),
        *(
            policy_to_read_all(table, _READER)
            for schema, table in database.fetch(_SECURED_TABLES)
            if schema in schemas
        ),
    ]
