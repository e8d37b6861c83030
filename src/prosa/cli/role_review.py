"""What an operator should know before trusting a role to keep a user to their own rows."""

from collections.abc import Iterator

from prosa.core.caller import Caller
from prosa.core.errors import ErrorKind, SetupError, ToolError
from prosa.postgres.quoting import quote_name
from prosa.query.source import Source

_EXEMPT = "SELECT rolsuper OR rolbypassrls FROM pg_catalog.pg_roles WHERE rolname = current_user"
_OWNED_TABLES = """
SELECT oid::regclass::text FROM pg_catalog.pg_class
WHERE relrowsecurity AND NOT pg_catalog.row_security_active(oid) ORDER BY 1
"""
# Settings with a dot are the application's own, such as app.tenant.
_ROLE_SETTINGS = """
SELECT DISTINCT split_part(setting, '=', 1)
FROM pg_catalog.pg_db_role_setting, unnest(setconfig) AS setting
WHERE pg_catalog.pg_get_userbyid(setrole) IN (current_user, session_user) AND setting ~ '^[^=]*[.]'
ORDER BY 1
"""


def review_role(source: Source, role: str) -> Iterator[str]:
    try:
        source.database.check_connection()
        yield from (f"{source.name}: {warning}" for warning in _side_doors(source, role))
    except SetupError as error:
        yield f"The role was not checked. {error}"
    except ToolError as error:
        if error.kind is ErrorKind.PERMISSION:
            yield (
                f"{source.name}: the role cannot be set, so every query of this user will be refused. "
                f"Check that it exists, then: GRANT {quote_name(role)} TO <Prosa's login>;"
            )
        else:
            yield f"{source.name}: the role was not checked ({error.kind})."


def _side_doors(source: Source, role: str) -> Iterator[str]:
    def listed(sql: str) -> str:
        return ", ".join(name for [name] in source.database.fetch(sql, role))

    catalog = source.knowledge(Caller("", role)).catalog
    if source.database.fetch(_EXEMPT, role) == [[True]]:
        yield "the role is a superuser or has BYPASSRLS, and ignores row security."
    elif owned := listed(_OWNED_TABLES):
        yield (
            "the role owns these tables, so it sees all their rows until you "
            f"ALTER TABLE ... FORCE ROW LEVEL SECURITY: {owned}"
        )
    if catalog.untrusted:
        yield (
            "these views and functions go round row security or reach what is hidden, so the user will not "
            "have them. Set security_invoker, or `trusted: true` in the notes: "
            + ", ".join(sorted(map(".".join, catalog.untrusted)))
        )
    if settings := listed(_ROLE_SETTINGS):
        yield (
            "PostgreSQL loads the settings of Prosa's login and never those of the role, so a policy "
            f"cannot tell users apart by these. Write it on current_user: {settings}"
        )
