"""Real databases and roles for tests."""

import itertools
import json
import re
import socket
from pathlib import Path

import psycopg
from psycopg import sql

CASES = Path(__file__).parent.parent / "cases"
AWKWARD_SQL = (CASES / "awkward.sql").read_text(encoding="utf-8")
ENDLESS = "SELECT count(*) AS endless FROM generate_series(1, 100000) a, generate_series(1, 100000) b"

_numbers = itertools.count(1)


def read_cases(name):
    return [json.loads(line) for line in (CASES / name).read_text(encoding="utf-8").splitlines()]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def run_sql(url, script):
    """Run a script outside Prosa; returns the first statement's rows, if it has any."""
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(script)
        return cursor.fetchall() if cursor.description else None


def is_oldest(server):
    """PostgreSQL 13 has no invoker's views, parsed function bodies or locale providers."""
    return run_sql(server.url(), "SHOW server_version_num")[0][0].startswith("13")


def portable(server, script):
    """The script without what `server` lacks."""
    if not is_oldest(server):
        return script
    script = re.sub(r"BEGIN ATOMIC (.*); END", r"LANGUAGE sql AS '\1'", script)
    return script.replace(" WITH (security_invoker)", "")


def create_encoded_database(server, name, encoding):
    locale = "LOCALE 'C'" if is_oldest(server) else "LOCALE 'C' LOCALE_PROVIDER libc"
    run_sql(server.url(), f"CREATE DATABASE {name} ENCODING {encoding} {locale} TEMPLATE template0")


def endless_queries(url):
    """The backends of this database that are running `ENDLESS`."""
    others = "state = 'active' AND datname = current_database() AND pid <> pg_backend_pid()"
    return run_sql(url, f"SELECT pid FROM pg_stat_activity WHERE {others} AND query LIKE '%AS endless%'")


def create_database(server, script="", name=None):
    """Returns the superuser's URL for the new database."""
    name = name or f"db{next(_numbers)}"
    run_sql(server.url(), sql.SQL("CREATE DATABASE {}").format(sql.Identifier(name)))
    if script:
        run_sql(server.url(name), portable(server, script))
    return server.url(name)


def create_role(server, attributes=""):
    """Returns the new role's name. It logs in with the server's password: `server.url(database, role)`."""
    name = f"role{next(_numbers)}"
    run_sql(server.url(), f"CREATE ROLE {name} LOGIN PASSWORD '{server.password}' {attributes}")
    return name
