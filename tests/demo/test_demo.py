import os
import subprocess

import psycopg
import pytest

from prosa.core.settings import Settings
from prosa.demo import DATABASES, FOLDER, open_demo
from tests.support.postgres import run_sql

COLUMNS = {
    "ecommerce": {
        "clientes": "id nome email cidade",
        "produtos": "id nome categoria preco",
        "pedidos": "id cliente_id produto_id quantidade valor_total data_pedido",
    },
    "clinica": {
        "pacientes": "id nome nascimento cidade",
        "medicos": "id nome especialidade",
        "consultas": "id paciente_id medico_id data_consulta status",
    },
}
SALES = "pedidos JOIN produtos p ON p.id = produto_id JOIN clientes c ON c.id = cliente_id"
VISITS = "consultas JOIN medicos m ON m.id = medico_id JOIN pacientes p ON p.id = paciente_id"
RANKINGS = [
    *(
        ("ecommerce", f"SELECT {measure} FROM {SALES} GROUP BY {group}")
        for group in ("p.nome", "categoria", "c.nome", "cidade")
        for measure in ("count(*)", "sum(quantidade)", "sum(valor_total)")
    ),
    ("ecommerce", "SELECT preco FROM produtos"),
    ("ecommerce", "SELECT valor_total FROM pedidos"),
    ("ecommerce", "SELECT count(*) FROM clientes GROUP BY cidade"),
    ("ecommerce", "SELECT count(*) FROM produtos GROUP BY categoria"),
    *(
        ("clinica", f"SELECT count(*) FROM {VISITS} GROUP BY {group}")
        for group in ("m.nome", "especialidade", "p.nome", "cidade")
    ),
    ("clinica", "SELECT count(*) FROM pacientes GROUP BY cidade"),
]


@pytest.fixture(scope="module")
def urls():
    with open_demo(Settings.load()) as demo:
        yield dict(zip(DATABASES, demo.urls, strict=True))


def contents(url):
    tables = run_sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    return {table: run_sql(url, f"SELECT * FROM {table} ORDER BY id") for (table,) in tables}


@pytest.mark.parametrize("database", DATABASES)
def test_the_named_tables_have_exactly_the_named_columns(urls, database):
    with psycopg.connect(urls[database]) as connection:
        for table, columns in COLUMNS[database].items():
            assert [
                column.name for column in connection.execute(f"TABLE {table}").description
            ] == columns.split()


@pytest.mark.parametrize(
    ("database", "table", "column"),
    [("ecommerce", "pedidos", "data_pedido"), ("clinica", "consultas", "data_consulta")],
)
def test_a_few_thousand_rows_cover_every_month_of_two_years(urls, database, table, column):
    months = run_sql(
        urls[database], f"SELECT to_char({column}, 'YYYY-MM'), count(*) FROM {table} GROUP BY 1 ORDER BY 1"
    )
    assert [month for month, _ in months] == [f"{y}-{m:02}" for y in (2025, 2026) for m in range(1, 13)]
    assert 2000 < sum(count for _, count in months) < 5000


@pytest.mark.parametrize(("database", "query"), RANKINGS)
def test_no_ranking_has_a_tie_in_its_first_three(urls, database, query):
    assert len(set(run_sql(urls[database], f"{query} ORDER BY 1 DESC LIMIT 4"))) == 4


@pytest.mark.parametrize(
    ("database", "table", "references"),
    [
        ("ecommerce", "clientes", "cliente_id FROM pedidos"),
        ("ecommerce", "produtos", "produto_id FROM pedidos"),
        ("clinica", "pacientes", "paciente_id FROM consultas"),
    ],
)
def test_names_are_unique_and_some_are_never_referred_to(urls, database, table, references):
    [(rows, names, unused)] = run_sql(
        urls[database],
        f"SELECT count(*), count(DISTINCT nome), count(*) FILTER (WHERE id NOT IN (SELECT {references})) "
        f"FROM {table}",
    )
    assert rows == names
    assert 0 < unused < rows / 10


@pytest.mark.parametrize(
    "statement",
    ["DELETE FROM avaliacoes", "CREATE TABLE t (n int)", "CREATE TEMP TABLE t (n int)", "CREATE SCHEMA s"],
)
def test_the_demo_role_can_only_select(urls, statement):
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        run_sql(urls["ecommerce"], statement)


@pytest.mark.parametrize("database", DATABASES)
def test_psql_loads_the_same_rows_into_another_server(urls, server, new_database, database):
    url = new_database()
    subprocess.run(
        [server.binaries / "psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-f", FOLDER / f"{database}.sql", url],
        env=os.environ | {"PGCLIENTENCODING": "LATIN1", "PGTZ": "Asia/Tokyo", "PGDATESTYLE": "SQL, DMY"},
        check=True,
    )
    assert contents(url) == contents(urls[database])
