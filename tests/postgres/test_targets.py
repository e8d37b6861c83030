import pytest
from psycopg.conninfo import conninfo_to_dict

from prosa.core.caller import OWNER
from prosa.core.errors import SetupError
from prosa.core.settings import Settings
from prosa.postgres.database import Database
from prosa.postgres.targets import find_targets
from tests.support.postgres import create_encoded_database, run_sql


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
        (["postgresql://ana:segredo@127.0.0.1/a?sslmode=require&tenant=7"], "does not know: tenant"),
        (["postgresql://ana:x?segredo=1&y/z@127.0.0.1/a"], "percent-encoded"),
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


@pytest.mark.parametrize(
    ("printed", "path"),
    [
        ("schema=public", "public"),
        ("pgbouncer=true&connection_limit=1&schema=Loja%20A", '"Loja A"'),
        ("currentSchema=a,public&application_name=x", "a,public"),
        ("ssl=false&supa=base-pooler.x", '"$user", public'),
    ],
)
def test_a_url_connects_as_its_host_prints_it(awkward_url, open_source, printed, path):
    database = open_source(f"{awkward_url.partition('?')[0]}?{printed}").database
    assert database.fetch("SHOW search_path") == [[path]]


def test_the_url_says_what_the_bytes_of_an_sql_ascii_database_mean(server, awkward_url, open_source):
    create_encoded_database(server, "bytes", "SQL_ASCII")
    run_sql(server.url("bytes"), r"CREATE TABLE t AS SELECT E'S\xe3o Paulo \x80'::text AS cidade")
    source = open_source(server.url("bytes") + "&client_encoding=WIN1252")
    result = source.run("SELECT cidade AS região FROM t WHERE cidade LIKE 'São%'", OWNER)
    assert (result.columns[0].name, result.rows) == ("região", [["São Paulo €"]])
    assert [found.value for found in source.knowledge(OWNER).values.search("sao", 1)] == ["São Paulo €"]
    assert open_source(awkward_url + "&client_encoding=LATIN1").run("SELECT '☕'", OWNER).rows == [["☕"]]
