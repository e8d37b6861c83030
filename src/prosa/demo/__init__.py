"""Invented databases on an embedded PostgreSQL, for trying Prosa with nothing to set up."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import psycopg
from psycopg.sql import SQL, Identifier, Literal

from prosa.core.errors import SetupError
from prosa.core.settings import Settings
from prosa.postgres.embedded import EmbeddedPostgres

DATABASES = ("ecommerce", "clinica")
# Only when named: it has customers and products too, and would make questions about those ambiguous.
_ERP = "erp"
FOLDER = Path(__file__).parent
_READER = "leitor"


@dataclass(frozen=True, slots=True)
class Demo:
    urls: list[str] = field(repr=False)
    """For a role that can only SELECT."""
    notes: Path = FOLDER


@contextmanager
def open_demo(settings: Settings, names: Sequence[str] = DATABASES) -> Iterator[Demo]:
    if not {*DATABASES, _ERP}.issuperset(names):
        raise SetupError(f"With --demo, --db names one of its databases: {', '.join(DATABASES)} or {_ERP}.")
    password = secrets.token_urlsafe(18)
    with EmbeddedPostgres(settings.prosa_postgres_bin) as server:
        with psycopg.connect(server.url(), autocommit=True) as admin:
            admin.execute(
                SQL("CREATE ROLE {} LOGIN PASSWORD {}").format(Identifier(_READER), Literal(password))
            )
            for name in names:
                admin.execute(SQL("CREATE DATABASE {}").format(Identifier(name)))
                _load(server, name)
        yield Demo([server.url(name, _READER, password) for name in names])


def _load(server: EmbeddedPostgres, name: str) -> None:
    with psycopg.connect(server.url(name), autocommit=True) as owner:
        owner.execute((FOLDER / f"{name}.sql").read_bytes())
        owner.execute(SQL("REVOKE TEMPORARY ON DATABASE {} FROM PUBLIC").format(Identifier(name)))
        owner.execute(SQL("GRANT SELECT ON ALL TABLES IN SCHEMA public TO {}").format(Identifier(_READER)))
