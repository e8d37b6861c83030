import signal
import subprocess
import sys
from pathlib import Path

import psutil
import psycopg
import pytest

from prosa.core.errors import SetupError
from prosa.postgres.embedded import EmbeddedPostgres
from tests.support.postgres import run_sql
from tests.support.waiting import wait_until

HOLD_A_SERVER = """
import time
from prosa.postgres.embedded import EmbeddedPostgres
with EmbeddedPostgres() as server:
    print(server.folder, flush=True)
    time.sleep(600)
"""


def test_two_run_at_once_and_each_is_closed_to_others():
    with EmbeddedPostgres() as first, EmbeddedPostgres() as second:
        assert run_sql(first.url(), "SHOW listen_addresses") == [("",)]
        assert run_sql(second.url(), "SELECT 'AÇÃO' ILIKE 'ação'") == [(True,)]
        assert first.folder.stat().st_mode & 0o077 == 0
        with pytest.raises(psycopg.OperationalError, match="password"):
            run_sql(first.url(password=second.password), "SELECT 1")
    assert not first.folder.exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_it_ends_with_the_program(number):
    with subprocess.Popen(
        [sys.executable, "-c", HOLD_A_SERVER], stdout=subprocess.PIPE, text=True
    ) as program:
        folder = Path(program.stdout.readline().strip())
        postmaster = int((folder / "data" / "postmaster.pid").read_text().split()[0])
        program.send_signal(number)
    wait_until(lambda: not folder.exists() and not psutil.pid_exists(postmaster))


def test_a_wrong_binaries_folder_is_named(tmp_path):
    with pytest.raises(SetupError, match="PROSA_POSTGRES_BIN"), EmbeddedPostgres(tmp_path):
        pass
