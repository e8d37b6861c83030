"""Noticing cheaply that a catalog has changed."""

from prosa.postgres.database import Database

_LASTING_RELATIONS = (
    "(SELECT oid FROM pg_class WHERE oid >= 16384 AND relpersistence <> 't' AND relkind <> 't')"
)

# TRUNCATE and REFRESH rewrite a row of pg_class too, so that one is compared by what it says.
_RELATIONS = """(
    SELECT sum(hashtext((oid, relname, relnamespace, relowner, relacl, reloptions, relrowsecurity,
                         relforcerowsecurity, relispopulated)::text))
    FROM pg_class WHERE oid >= 16384 AND relpersistence <> 't' AND relkind IN ('r', 'p', 'v', 'm', 'f')
)"""
# DDL, GRANT and COMMENT each write a row in one of these, and a new row has a new xmin.
_WATCHED = (
    f"pg_index WHERE indisunique AND indrelid IN {_LASTING_RELATIONS}",
    "pg_inherits",
    f"pg_attribute WHERE attrelid >= 16384 AND attnum > 0 AND attrelid IN {_LASTING_RELATIONS}",
    f"pg_constraint WHERE conrelid IN {_LASTING_RELATIONS}",
    "pg_description WHERE objoid >= 16384",
    "pg_proc WHERE oid >= 16384",
    "pg_operator WHERE oid >= 16384",
    "pg_rewrite WHERE oid >= 16384",
    "pg_namespace WHERE nspname !~ '^pg_'",
    "pg_enum",
    "pg_policy",
    "pg_auth_members",
)
# pg_authid is closed to most logins, and its view has no xmin.
_ROLE = "(SELECT (rolsuper, rolbypassrls, rolinherit)::text FROM pg_roles WHERE rolname = current_user)"
_FINGERPRINT = f"SELECT current_schemas(false)::text, {_ROLE}, {_RELATIONS}, " + ", ".join(
    f"(SELECT count(*) || ':' || sum(xmin::text::int8) FROM {rows})" for rows in _WATCHED
)


class CatalogWatch:
    def __init__(self, database: Database, role: str | None, timeout_ms: int) -> None:
        """`timeout_ms` is how long a database that hangs may keep a caller waiting."""
        self._database = database
        self._role = role
        self._timeout_ms = timeout_ms
        self._fingerprint = ""
        self.snapshot = ""
        """As of the last look. While it stays the same, nothing at all was committed, rows included."""

    def fingerprint(self) -> str:
        """A text that changes whenever the role's catalog may have."""
        [[snapshot]] = self._database.fetch(
            "SELECT txid_current_snapshot()::text", self._role, self._timeout_ms
        )
        if snapshot != self.snapshot:
            self._fingerprint = str(self._database.fetch(_FINGERPRINT, self._role))
            self.snapshot = snapshot
        return self._fingerprint
