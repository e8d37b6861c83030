import pytest
from psycopg.conninfo import conninfo_to_dict

from prosa.core.errors import SetupError
from prosa.core.settings import Settings
from prosa.postgres.database import Database
from prosa.postgres.targets import find_targets
from tests.support.postgres import run_sql


def test_a_database_is_known_by_its_name_or_the_one_given():
    urls = ["postgresql://127.0.0.1/loja?sslmode=disable", "rh=postgresql+psycopg://127.0.0.1/loja"]
    assert [target.name for target in find_targets(Settings.load(), urls)] == ["loja", "rh"]


def test_the_command_line_comes_before_the_url_and_the_url_before_the_parts():
    parts = {"pg_host": "127.0.0.1", "pg_databases": "a, b,"}
    with_url = Settings.load(database_url="postgresql://127.0.0.1/c", **parts)
    assert [target.name for target in find_targets(Settings.load(**parts))] == ["a", "b"]
    assert [target.name for target in find_targets(with_url)] == ["c"]
    assert [target.name for target in find_targets(with_url, ["postgresql://127.0.0.1/d"])] == ["d"]


@pytest.mark.parametrize(
    ("urls", "cause"),
    [
        ([], "No database was given"),
        (["postgresql://127.0.0.1/a", "postgresql://localhost/a"], "Two databases are called a"),
        (["postgresql://127.0.0.1"], "names no database"),
        (["mysql://ana:segredo@127.0.0.1/a"], "not valid"),
        (["postgresql://ana:se@segredo@127.0.0.1/a"], "percent-encoded"),
        (["postgresql://ana:segredo/x@127.0.0.1/a"], "percent-encoded"),
        (["postgresql://ana:segredo%zz@127.0.0.1/a"], "percent-encoded"),
    ],
)
def test_a_mistake_is_named_without_the_password(urls, cause):
    with pytest.raises(SetupError, match=cause) as failure:
        find_targets(Settings.load(), urls)
    assert "segredo" not in str(failure.value)


def test_any_password_works_in_pg_password(server, awkward_url, monkeypatch):
    run_sql(awkward_url, "CREATE ROLE simbolos LOGIN PASSWORD 'a@b/c#d%e $f:ç'")
    monkeypatch.setenv("PG_PASSWORD", "a@b/c#d%e $f:ç")
    port = conninfo_to_dict(awkward_url)["port"]
    settings = Settings.load(pg_host="127.0.0.1", pg_port=port, pg_user="simbolos", pg_databases="awkward")
    database = Database(find_targets(settings)[0], settings)
    assert database.execute("SELECT current_user").rows == [["simbolos"]]
    database.close()
