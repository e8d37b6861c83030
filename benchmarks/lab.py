"""What the sections share: a PostgreSQL server, its databases, and a clean environment for each program."""

import itertools
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from benchmarks import databases
from prosa.core.settings import Settings
from prosa.postgres.embedded import EmbeddedPostgres
from tests.support.postgres import create_database, create_role, free_port, run_sql

PROSA = Path(sys.executable).with_name("prosa")

_NO_TELEMETRY = {
    "ANONYMIZED_TELEMETRY": "false",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_TRACKING": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "DO_NOT_TRACK": "1",
    "LANGCHAIN_TRACING_V2": "false",
    "LANGSMITH_TRACING": "false",
    "OTEL_SDK_DISABLED": "true",
    "PYTHON_DOTENV_DISABLED": "1",
}
_TABLES_PER_TRANSACTION = 100


class Lab:
    def __init__(self, server, folder, quick, pack):
        self.folder, self.pack = folder, pack
        self._server, self._quick = server, quick
        self._reader = create_role(server, "IN ROLE pg_read_all_data")
        self._urls = {}
        self._numbers = itertools.count(1)
        self.catalog_sizes = (databases.SHOP_TABLES, *self.size((1000, 10_000), quick=(100, 200)))

    def size(self, full, *, quick):
        return quick if self._quick else full

    def fresh_number(self):
        """For SQL that no cache has seen."""
        return next(self._numbers)

    def environment(self, **extra):
        """None of the developer's own keys, databases or Prosa settings."""
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name == "PROSA_ENCODER_PATH"
            or not (name.lower() in Settings.model_fields or name.startswith("PG"))
        }
        return inherited | _NO_TELEMETRY | {"PROSA_HOME": str(self.folder / "home")} | extra

    def prosa(self, *arguments, check=True, **env):
        """Runs a command to its end and returns what it printed."""
        options = {"env": self.environment(**env), "cwd": self.folder, "stdin": subprocess.DEVNULL}
        return subprocess.run(
            [PROSA, *arguments], stdout=subprocess.PIPE, text=True, check=check, **options
        ).stdout

    def new_token(self, *options):
        return self.prosa("users", "add", f"user{self.fresh_number()}", *options).split()[-1]

    def shop(self, tables=databases.SHOP_TABLES):
        """The shop among other tables, through a role that can only read. A large one is indexed."""
        name = f"shop{tables}"
        if name not in self._urls:
            owner = create_database(self._server, databases.SHOP, name)
            statements = databases.filler_tables(tables - databases.SHOP_TABLES)
            while batch := "".join(itertools.islice(statements, _TABLES_PER_TRANSACTION)):
                run_sql(owner, batch)
            run_sql(owner, "ANALYZE pg_class, pg_attribute, pg_constraint, pg_type")
            self._urls[name] = self._server.url(name, self._reader)
            self.prosa("index", "--db", self._urls[name])
        return self._urls[name]

    def database(self, name, script):
        """The owner's URL for a new one."""
        return create_database(self._server, script, name)

    def events(self):
        """One table, `events`, of five million rows."""
        if "events" not in self._urls:
            create_database(self._server, databases.events(self.size(5_000_000, quick=50_000)), "events")
            self._urls["events"] = self._server.url("events", self._reader)
        return self._urls["events"]


@contextmanager
def open_lab(quick, pack):
    with (
        tempfile.TemporaryDirectory(prefix="prosa-bench-") as folder,
        # Its own maintenance would compete with whatever is being timed.
        EmbeddedPostgres(port=free_port(), options={"autovacuum": "off"}) as server,
    ):
        try:
            yield Lab(server, Path(folder), quick, pack)
        except Exception:
            if (log := Path(folder, "home", "support.log")).exists():
                print(f"Prosa's log ends with:\n{log.read_text()[-3000:]}", file=sys.stderr)
            raise
