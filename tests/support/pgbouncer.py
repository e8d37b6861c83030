"""A real PgBouncer in transaction mode."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
from psycopg.conninfo import conninfo_to_dict

from tests.support.postgres import free_port
from tests.support.programs import require_program
from tests.support.waiting import wait_until


@contextmanager
def pgbouncer(url, pool_size=1):
    """Yields the URL of the same database through the pooler."""
    program, port, server = require_program("pgbouncer"), free_port(), conninfo_to_dict(url)
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "users.txt").write_text(f'"{server["user"]}" "{server["password"]}"\n')
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host={server['host']} port={server['port']}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = scram-sha-256\nauth_file = {folder}/users.txt\n"
            f"pool_mode = transaction\ndefault_pool_size = {pool_size}\n"
        )
        as_user = ["--user=nobody"] if os.geteuid() == 0 else []
        process = subprocess.Popen([program, "--quiet", *as_user, folder / "pgbouncer.ini"])
        pooled = url.replace(f":{server['port']}/", f":{port}/")
        try:
            wait_until(lambda: psycopg.pq.PGconn.ping(pooled.encode()) == psycopg.pq.Ping.OK)
            yield pooled
        finally:
            process.kill()
            process.wait()
