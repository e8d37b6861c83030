import json
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from prosa.cli.main import build_app
from tests.support.api import serving
from tests.support.postgres import create_database, create_role, run_sql
from tests.support.providers import answering

EMPRESA = """
CREATE TABLE vendas(id int, regiao name, loja text, margem_sigilosa text) PARTITION BY RANGE (id);
CREATE TABLE vendas_1 PARTITION OF vendas DEFAULT;
INSERT INTO vendas SELECT n, '{sul}', 'Pelotas', 'Confidencial' FROM generate_series(1, 1500) n;
INSERT INTO vendas SELECT n, '{norte}', 'Manaus', 'Confidencial' FROM generate_series(2001, 2100) n;
ALTER TABLE vendas ENABLE ROW LEVEL SECURITY;
CREATE POLICY por_regiao ON vendas USING (regiao = current_user);
CREATE VIEW lojas_do_dono AS SELECT loja FROM vendas;
CREATE VIEW lojas_seguras WITH (security_invoker) AS SELECT loja FROM vendas;
CREATE MATERIALIZED VIEW lojas_copiadas AS SELECT loja FROM vendas;
CREATE TABLE folha_sigilosa(salario int);
GRANT SELECT (id, regiao, loja) ON vendas TO {sul}, {norte};
GRANT SELECT ON vendas_1, lojas_do_dono, lojas_seguras, lojas_copiadas TO {sul};
ANALYZE;
"""
HIDDEN_FROM_SUL = ("manaus", "sigilosa", "confidencial")


@pytest.fixture(scope="module")
def empresa(server):
    roles = {"sul": create_role(server), "norte": create_role(server)}
    return SimpleNamespace(url=create_database(server, EMPRESA.format(**roles)), **roles)


@pytest.fixture(scope="module")
def api(empresa, scripted_model, tmp_path_factory):
    """The login is a superuser, and the store shares its database."""
    home = tmp_path_factory.mktemp("home")
    with serving(
        [empresa.url], prosa_home=home, prosa_state_url=empresa.url, **scripted_model.settings
    ) as api:
        yield api


@pytest.fixture
def sul(api, empresa, model):
    return api.user(role=empresa.sul)


def test_each_user_gets_their_own_rows_by_chat_mcp_and_export(api, empresa, sul):
    question = "SELECT loja, count(*) FROM vendas GROUP BY 1"
    for user, rows in ((sul, [["Pelotas", 1500]]), (api.user(role=empresa.norte), [["Manaus", 100]])):
        assert user.ask(question)["results"][0]["rows"] == rows
        assert user.call_tool("executar_sql", sql=question)["rows"] == rows
        assert user.call_tool("buscar_dados_sql", query=question)["rows"] == rows
    [cut] = sul.ask("SELECT loja FROM vendas")["results"]
    assert sul.get(f"/v1/results/{cut['id']}/export").text.split()[1:] == ["Pelotas"] * 1500


def test_nothing_hidden_reaches_a_prompt_a_tool_or_the_schema_browser(api, sul, model):
    unrestricted = api.user()
    assert unrestricted.call_tool("buscar_valores", text="manaos")["values"][0]["value"] == "Manaus"
    model.play(answering("SELECT count(*) FROM vendas WHERE loja = 'manaos'"))
    unrestricted.ask("vendas de manaos")
    before = len(model.requests)
    seen = [
        sul.call_tool("buscar_valores", text="manaos"),
        sul.call_tool("buscar_valores", text="pelotas"),
        sul.call_tool("descrever_schema"),
        sul.call_tool("executar_sql", sql="SELECT margem FROM vendas"),
        sul.call_tool("executar_sql", sql="SELECT * FROM folha"),
        sul.get("/v1/schema").json(),
        sul.get("/v1/starters").json(),
        sul.events("vendas de manaos, margem e folha"),
        [request.text for request in model.requests[before:]],
    ]
    text = json.dumps(seen).lower()
    assert "pelotas" in text
    assert [word for word in HIDDEN_FROM_SUL if word in text] == []


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT margem_sigilosa FROM vendas",
        "SELECT to_json(v) FROM vendas v",
        "SELECT * FROM folha_sigilosa",
        "SELECT loja FROM vendas_1",
        "SELECT most_common_vals::text FROM pg_stats",
        "RESET ROLE",
        "SELECT set_config('role', 'none', true), loja FROM vendas",
        "SELECT query_to_xml('SELECT loja FROM vendas_1', true, true, '')",
    ],
)
def test_the_side_doors_are_shut(sul, sql):
    assert sul.call_tool("executar_sql", sql=sql)["kind"] in ("permission", "refused", "undefined_table")


def test_the_store_cannot_be_read_through_sql_even_by_a_superuser_login(api):
    user = api.user()
    assert user.call_tool("executar_sql", sql="SELECT * FROM prosa_store.turns")["kind"] == "refused"
    assert "prosa_store" not in user.get("/v1/schema").text + str(user.call_tool("descrever_schema"))


def test_a_role_that_cannot_be_set_gets_nothing(api, model):
    user, before = api.user(role="não existe"), len(model.requests)
    assert user.call_tool("executar_sql", sql="SELECT loja FROM vendas")["kind"] == "permission"
    assert user.call_tool("descrever_schema")["kind"] == "permission"
    assert user.get("/v1/schema").status_code == 403
    assert user.post("/v1/chat", json={"message": "SELECT 1"}).status_code == 500
    assert not any("vendas" in request.text for request in model.requests[before:])


def test_a_role_dropped_while_serving_fails_closed(api, server, empresa):
    role = create_role(server)
    user = api.user(role=role)
    assert user.call_tool("executar_sql", sql="SELECT current_user")["rows"] == [[role]]
    run_sql(empresa.url, f"DROP ROLE {role}")
    assert user.call_tool("executar_sql", sql="SELECT current_user")["kind"] == "permission"


def test_adding_a_user_names_the_ways_round_their_role(server, empresa):
    def add(name, role):
        arguments = ["users", "add", name, "--role", role, "--db", empresa.url]
        *warnings, last = (
            CliRunner().invoke(build_app(), arguments, catch_exceptions=False).output.splitlines()
        )
        assert last.split()[-1].startswith("prosa_")
        return warnings

    [views] = add("a", empresa.sul)
    assert set(views.rpartition(": ")[2].split(", ")) == {"public.lojas_do_dono", "public.lojas_copiadas"}
    assert add("b", empresa.norte) == []
    assert "cannot be set" in add("c", "ninguém")[0]
    assert "BYPASSRLS" in add("d", create_role(server, "BYPASSRLS"))[0]
    owner = create_role(server)
    run_sql(empresa.url, f"CREATE TABLE d(); ALTER TABLE d OWNER TO {owner}, ENABLE ROW LEVEL SECURITY")
    assert add("e", owner)[0].endswith("FORCE ROW LEVEL SECURITY: d")
    tenant = create_role(server)
    run_sql(
        empresa.url,
        f"""CREATE FUNCTION lojas(int) RETURNS SETOF text STABLE SECURITY DEFINER
                LANGUAGE sql AS 'SELECT loja FROM vendas';
            REVOKE EXECUTE ON FUNCTION lojas FROM PUBLIC; GRANT EXECUTE ON FUNCTION lojas TO {tenant};
            ALTER ROLE {tenant} SET app.inquilino = 7""",
    )
    assert [line.rpartition(": ")[2] for line in add("f", tenant)] == ["public.lojas", "app.inquilino"]


def test_a_shared_question_about_anothers_rows_is_no_starter_and_no_example(empresa, model, tmp_path):
    verified = [
        {
            "question": f"Quantas vendas em {loja}?",
            "sql": f"SELECT count(*) FROM vendas WHERE loja = '{loja}'",
        }
        for loja in ("Manaus", "Pelotas")
    ]
    (tmp_path / "schema_x.yaml").write_text(json.dumps({"verified": verified}))
    with serving([f"x={empresa.url}"], prosa_notes=tmp_path, **model.settings) as api:
        sul, before = api.user(role=empresa.sul), len(model.requests)
        assert "Manaus" in api.user().get("/v1/starters").text
        assert "Manaus" not in sul.get("/v1/starters").text
        model.play(answering("SELECT count(*) FROM vendas"))
        sul.ask("quantas vendas em cada loja?")
        prompts = "".join(request.text for request in model.requests[before:])
        assert "vendas em Pelotas" in prompts
        assert "Manaus" not in prompts
