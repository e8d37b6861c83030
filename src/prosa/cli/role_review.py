"""What an operator should know before trusting a role to keep a user to their own rows."""

from collections.abc import Iterator

from prosa.caller import Caller
from prosa.errors import ErrorKind, SetupError, ToolError
from prosa.postgres.quoting import quote_name
from prosa.query.source import Source

_EXEMPT = "SELECT rolsuper OR rolbypassrls FROM pg_catalog.pg_roles WHERE rolname = current_user"
_OWNED_TABLES = """
SELECT oid::regclass::text FROM pg_catalog.pg_class
WHERE relrowsecurity AND NOT pg_catalog.row_security_active(oid) ORDER BY 1
"""


def review_role(source: Source, role: str) -> Iterator[str]:
    try:
        source.database.check_connection()
        [[exempt]] = source.database.fetch(_EXEMPT, role)
        owned = [name for [name] in source.database.fetch(_OWNED_TABLES, role)]
        tables = source.knowledge(Caller("", role)).catalog.tables.values()
    except SetupError as error:
        yield f"The role was not checked. {error}"
        return
    except ToolError as error:
        if error.kind is ErrorKind.PERMISSION:
            yield (
                f"{source.name}: the role cannot be set, so every query of this user will be refused. "
                f"Check that it exists, then: GRANT {quote_name(role)} TO <Prosa's login>;"
            )
        else:
            yield f"{source.name}: the role was not checked ({error.kind})."
        return
    if exempt:
        yield f"{source.name}: the role is a superuser or has BYPASSRLS, and ignores row security."
    elif owned:
        yield (
            f"{source.name}: the role owns these tables, so it sees all their rows until you "
            f"ALTER TABLE ... FORCE ROW LEVEL SECURITY: {', '.join(owned)}"
        )
    if views := [table.qualified_name for table in tables if table.bypasses_row_security]:
        yield (
            f"{source.name}: the role can read these views, which bypass row security. Revoke SELECT, "
            f"or ALTER VIEW ... SET (security_invoker = true): {', '.join(views)}"
        )
