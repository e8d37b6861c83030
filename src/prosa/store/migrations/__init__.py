"""Bringing a store, new or old, to the tables of this release."""

from pathlib import Path

from sqlalchemy import Connection, inspect

from prosa.core.errors import SetupError
from prosa.store.backend import Backend
from prosa.store.tables import REVISION


def migrate(backend: Backend) -> None:
    with backend.reading() as connection:
        if _stored_revision(connection) == REVISION:
            return
    # Alembic takes longer to import than the store takes to open.
    from alembic import command
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    with backend.migrating() as connection:
        if (stored := _stored_revision(connection)) and stored not in known:
            raise SetupError(
                f"The store was written by a newer release of Prosa (revision {stored}). Upgrade Prosa, "
                "or point PROSA_HOME or PROSA_STATE_URL at another store."
            )
        config.attributes["connection"] = connection
        command.upgrade(config, REVISION)


def _stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    return revision
