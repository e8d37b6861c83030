import os
import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from prosa.core.errors import SetupError
from prosa.core.settings import Settings
from prosa.store import StoreError, open_store
from prosa.store.tables import metadata
from tests.support.pgbouncer import pgbouncer
from tests.support.postgres import create_role, free_port, run_sql

PRELUDE = """
import sys
from prosa.core.settings import Settings
from prosa.store import open_store
"""


def python(settings, script):
    url = settings.prosa_state_url
    env = os.environ | ({"PROSA_STATE_URL": url.get_secret_value()} if url else {})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-uc", PRELUDE + script], env=env, text=True, **pipes)


def test_the_migrations_build_exactly_the_tables_that_the_code_uses(store):
    with store._backend.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_store_from_a_newer_release_is_left_alone(store, settings):
    with store._backend.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(SetupError, match="newer release"):
        open_store(settings)


def test_processes_that_start_together_share_one_store_and_one_key(settings):
    script = (
        "import alembic.command; print(); input(); print(open_store(Settings.load()).credentials.link_key)"
    )
    processes = [python(settings, script) for _ in range(3)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        print(file=process.stdin, flush=True)
    [key] = {process.communicate()[0] for process in processes}
    assert len(key.strip()) == 64


def test_what_was_acknowledged_survives_kill_9(store, settings):
    script = """
from prosa.core.caller import OWNER
store = open_store(Settings.load())
print("alembic" in sys.modules)
for number in range(10**9):
    store.memory.write(f"user{number}", {"cargo": "x"})
    store.audit.record(OWNER, channel="mcp", row_count=number, outcome="ok")
    print(number)
"""
    store.close()
    with python(settings, script) as process:
        assert process.stdout.readline() == "False\n", "a current store opens without Alembic"
        while process.stdout.readline() != "50\n":
            assert process.poll() is None
        process.kill()
        last = max([50, *map(int, process.stdout.read().split())])
    with closing(open_store(settings)) as reopened:
        assert reopened.memory.read(f"user{last}") == {"cargo": "x"}
        assert [line.row_count for line in reopened.audit.lines()][: last + 1] == list(range(last + 1))


def test_the_files_are_closed_to_other_users(private_home):
    with closing(open_store(Settings.load())) as store:
        store.users.add("ana")
        modes = {path.name: path.stat().st_mode & 0o777 for path in private_home.iterdir()}
    assert modes == dict.fromkeys(["store.db", "store.db-wal", "store.db-shm", "store.lock"], 0o600)


def test_a_damaged_file_is_one_line_and_is_not_overwritten(private_home):
    private_home.mkdir()
    (private_home / "store.db").write_text("not a database" * 100)
    with pytest.raises(SetupError, match=r"^The store cannot be used: file is not a database\. Check .*$"):
        open_store(Settings.load())
    assert (private_home / "store.db").read_text() == "not a database" * 100


@pytest.mark.parametrize("url", ["sqlite:///x.db", "postgresql://u:hunter2@127.0.0.1:{port}/d"])
def test_a_wrong_state_url_is_one_line_without_the_password(url):
    with pytest.raises(SetupError, match=r"^.*PROSA_STATE_URL.*$") as raised:
        open_store(Settings.load(prosa_state_url=url.format(port=free_port())))
    assert "hunter2" not in str(raised.value)


def test_a_login_needs_only_a_schema_that_was_made_for_it(server, new_database):
    role = create_role(server)
    new_database(f"CREATE SCHEMA prosa_store AUTHORIZATION {role}", f"for_{role}")
    with closing(open_store(Settings.load(prosa_state_url=server.url(f"for_{role}", role)))) as store:
        store.users.add("ana")
        assert len(store.users.all()) == 1


def test_lost_connections_go_unnoticed(new_database):
    with closing(open_store(Settings.load(prosa_state_url=(url := new_database())))) as store:
        store.memory.write("ana", {"cargo": "x"})
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        assert run_sql(url, f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")
        assert store.memory.read("ana") == {"cargo": "x"}


def test_a_connection_that_hangs_is_given_up_and_replaced(new_database, monkeypatch):
    with closing(open_store(Settings.load(prosa_state_url=new_database()))) as store:
        monkeypatch.setattr("prosa.store.postgresql.SILENCE_SECONDS", 1)
        with pytest.raises(StoreError), store._backend.writing() as connection:
            connection.exec_driver_sql("SELECT pg_sleep(60)")
        store.memory.write("ana", {"cargo": "x"})
        assert store.memory.read("ana") == {"cargo": "x"}


def test_the_store_works_through_pgbouncer_and_leaves_nothing_on_the_connection(new_database):
    with pgbouncer(new_database()) as url:
        settings = Settings.load(prosa_state_url=url)
        with closing(open_store(settings)) as one, closing(open_store(settings)) as other:
            for number in range(20):
                one.memory.write("ana", {"cargo": str(number)})
                assert other.memory.read("ana") == {"cargo": str(number)}
        left = "SELECT current_setting('search_path'), count(*) FROM pg_prepared_statements"
        assert run_sql(url, left) == [('"$user", public', 0)]
