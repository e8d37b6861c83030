from tests.support.commands import run_prosa
from tests.support.postgres import free_port, run_sql
from tests.support.providers import Reply, ScriptedModel


def test_the_sql_that_it_prints_makes_a_login_that_only_reads(server, new_database):
    url = new_database(
        'CREATE SCHEMA "RH"; CREATE TABLE "RH".pessoas(id int); CREATE TABLE a(id int)', "Loja 1"
    )
    as_owner = run_prosa("doctor", "--db", url)
    assert as_owner.returncode == 0
    run_sql(url, "".join(line for line in as_owner.stdout.splitlines() if line.endswith(";")))

    as_reader = run_prosa("doctor", "--db", server.url("Loja 1", "prosa_reader", "choose-a-password"))
    assert "2 tables" in as_reader.stdout
    assert "warning" not in as_reader.stdout


def test_it_reports_every_problem_and_exits_with_1(awkward_url, tmp_path):
    (tmp_path / "schema_awkward.yaml").write_text("tables:\n  fantasma:\n    description: Não existe\n")
    down = f"postgresql://127.0.0.1:{free_port()}/parado"
    with ScriptedModel([Reply("bad key", status=401)]) as model:
        done = run_prosa("doctor", "--db", down, "--db", awkward_url, env=model.env | {"PROSA_NOTES": "."})
    assert done.returncode == 1
    for finding in (
        "Cannot connect to the database parado",
        "awkward: PostgreSQL",
        "fantasma",
        "OPENAI_API_KEY",
    ):
        assert finding in done.stdout
