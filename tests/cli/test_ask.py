import json
import subprocess
import sys

import pytest

from tests.support.commands import PROSA, run_prosa
from tests.support.providers import Reply, ScriptedModel, answering, sql

TOP_PRODUCTS = "quais os 3 produtos mais vendidos no ecommerce?"
TOP_PRODUCTS_SQL = (
    "SELECT p.nome, sum(quantidade) FROM pedidos JOIN produtos p ON p.id = produto_id "
    "GROUP BY p.id ORDER BY 2 DESC LIMIT 3"
)


def test_the_demo_gives_the_same_rows_with_a_model_and_without():
    with ScriptedModel([sql(TOP_PRODUCTS_SQL, database_name="ecommerce"), Reply("São estes.")]) as model:
        by_model = json.loads(run_prosa("ask", "--demo", "--json", TOP_PRODUCTS, env=model.env).stdout)
    direct = json.loads(run_prosa("ask", "--demo", "--json", TOP_PRODUCTS).stdout)
    assert (by_model["source"], by_model["text"], direct["source"]) == ("model", "São estes.", "direct")
    assert len(direct["results"][0]["rows"]) == 3
    assert direct["results"][0]["rows"] == by_model["results"][0]["rows"]


def test_it_prints_the_table_the_sql_and_the_answer_as_plain_text(awkward_url):
    query = r"SELECT 12345678901234567890.123456789 AS valor, E'[red]a\x1b[2J' AS texto"
    with ScriptedModel(answering(query, "Aqui está, [bold]Ana.")) as model:
        done = run_prosa("ask", "--db", awkward_url, "qual", "o", "valor?", env=model.env)
    assert (done.returncode, done.stderr) == (0, "")
    assert "12.345.678.901.234.567.890,123456789" in done.stdout
    assert "[red]a\ufffd[2J" in done.stdout
    assert done.stdout.endswith(f"{query}\n\nAqui está, [bold]Ana.\n")


def test_csv_holds_every_row_even_past_the_cap(awkward_url):
    done = run_prosa("ask", "--db", awkward_url, "--csv", "liste os itens", env={"PROSA_MAX_ROWS": "2"})
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 7)


def test_a_reader_that_leaves_early_is_no_failure(awkward_url):
    command = [*PROSA, "ask", "--db", awkward_url, "por que o céu é azul?"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as asking:
        asking.stdout.close()
        assert asking.stderr.read() == b""


def test_no_answer_exits_with_1_and_says_how_to_set_a_model(awkward_url):
    done = run_prosa("ask", "--db", awkward_url, "por que o céu é azul?")
    assert done.returncode == 1
    assert "LLM_MODEL" in done.stdout


def test_a_failure_shows_the_fixed_sentence_and_no_internals(awkward_url, private_home):
    with ScriptedModel([sql("SELECT segredo FROM nada"), Reply("A tabela nada não existe.")]) as model:
        done = run_prosa("ask", "--db", awkward_url, "--json", "qual o segredo?", env=model.env)
    failure = json.loads(done.stdout)
    assert (done.returncode, failure["message"]) == (1, "Falha ao processar com o agente.")
    assert "nada" not in done.stdout + done.stderr
    assert failure["reference"] in (private_home / "support.log").read_text()


def only_line(done):
    assert (done.returncode, done.stdout) == (1, "")
    [line] = done.stderr.splitlines()
    return line


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({"DATABASE_URL": ""}, "--db postgresql://USER:PASSWORD@HOST"),
        ({"LLM_MODEL": "anthropic/claude"}, "ANTHROPIC_API_KEY"),
        ({"LLM_MODEL": "inventado/modelo"}, "LLM_MODEL"),
        ({"PROSA_MAX_ROWS": "muitas"}, "PROSA_MAX_ROWS"),
        ({"PROSA_NOTES": "."}, "schema_awkward.yaml"),
    ],
)
def test_a_set_up_mistake_is_one_line(awkward_url, tmp_path, env, cause):
    (tmp_path / "schema_awkward.yaml").write_text("tables: [")
    assert cause in only_line(run_prosa("ask", "quantos clientes?", env={"DATABASE_URL": awkward_url} | env))


def test_a_wrong_password_is_one_line_without_it(server):
    line = only_line(run_prosa("ask", "--db", server.url(password="senha-errada"), "quantos clientes?"))
    assert "password authentication failed" in line
    assert "senha-errada" not in line


def test_an_unknown_model_is_one_line(awkward_url):
    with ScriptedModel([Reply("no such model", status=404)]) as model:
        assert "LLM_MODEL" in only_line(run_prosa("ask", "--db", awkward_url, "quantos?", env=model.env))


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "prosa", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {
        "crewai",
        "mcp",
        "numpy",
        "psycopg",
        "pydantic",
        "sqlalchemy",
        "streamlit",
    }
