"""A pack's databases on an embedded PostgreSQL."""

import gzip
import os
import subprocess
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg
from psycopg.sql import SQL, Identifier

from prosa.core.errors import SetupError
from prosa.core.settings import Settings
from prosa.core.text import one_line
from prosa.evaluate.pack import Pack
from prosa.postgres.embedded import EmbeddedPostgres


@contextmanager
def load_databases(pack: Pack, names: Iterable[str], settings: Settings) -> Iterator[list[str]]:
    """Yields a URL for each."""
    dumps = {name: pack.dump_of(name) for name in names}
    with EmbeddedPostgres(settings.prosa_postgres_bin) as server:
        with psycopg.connect(server.url(), autocommit=True) as admin:
            for name, dump in dumps.items():
                if name != admin.info.dbname:
                    admin.execute(SQL("CREATE DATABASE {}").format(Identifier(name)))
                _restore(server, name, dump)
        yield [server.url(name) for name in dumps]


def _restore(server: EmbeddedPostgres, name: str, dump: Path) -> None:
    """With psql, since what pg_dump writes is more than SQL."""
    try:
        script = gzip.decompress(dump.read_bytes()) if dump.suffix == ".gz" else dump.read_bytes()
    except (OSError, EOFError, zlib.error) as error:
        raise SetupError(f"{dump} cannot be read ({error}). Write the file again.") from None
    url = server.url(name).replace(f":{server.password}@", "@")
    psql = subprocess.run(
        [server.binaries / "psql", "-Xq", "--set=ON_ERROR_STOP=1", "--file=-", "--command=ANALYZE", url],
        input=script,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env={"PATH": os.defpath, "PGPASSWORD": server.password, "PGCLIENTENCODING": "UTF8"},
    )
    if psql.returncode:
        lines = psql.stderr.decode(errors="replace").splitlines() or ["psql failed"]
        cause = next((line for line in lines if "ERROR" in line), lines[-1]).replace("psql:<stdin>:", "line ")
        raise SetupError(
            f"{dump} did not load ({one_line(cause)}). "
            "Correct it; with pg_dump, use --no-owner --no-privileges."
        )
