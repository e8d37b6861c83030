"""Ways to hidden data, and round row security, that do not name the table."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from prosa.core.caller import OWNER, Caller
from prosa.core.errors import ToolError
from prosa.core.settings import Settings
from prosa.postgres.privileges import read_only_role_advice
from prosa.postgres.targets import find_targets
from prosa.query.source import Source
from tests.support.postgres import create_database, create_role, is_oldest, run_sql

SCRIPT = """
CREATE TABLE salarios (nome text, valor int) PARTITION BY LIST (valor);
CREATE TABLE salarios_1 PARTITION OF salarios DEFAULT;
CREATE TABLE pessoas (id int, nome text, cpf text, senha text);
CREATE TABLE vendas (dono name, cliente text);
INSERT INTO vendas VALUES ('{role}', 'Minha'), ('outro', 'Alheia');
ALTER TABLE vendas ENABLE ROW LEVEL SECURITY;
CREATE POLICY proprias ON vendas USING (dono = current_user);
CREATE TABLE mae (n int); CREATE TABLE filha () INHERITS (mae); ALTER TABLE filha ENABLE ROW LEVEL SECURITY;

CREATE VIEW direta AS TABLE salarios;
CREATE MATERIALIZED VIEW copia AS TABLE direta;
CREATE VIEW da_particao AS TABLE salarios_1;
CREATE FUNCTION folha() RETURNS bigint STABLE LANGUAGE sql AS 'SELECT sum(valor) FROM public.salarios';
CREATE FUNCTION atomica() RETURNS bigint STABLE BEGIN ATOMIC SELECT count(*) FROM direta; END;
CREATE FUNCTION de_fora(int, int) RETURNS bigint STABLE LANGUAGE plpgsql AS 'BEGIN RETURN Folha(); END';
CREATE OPERATOR ### (LEFTARG = int, RIGHTARG = int, FUNCTION = de_fora);
CREATE VIEW por_operador AS SELECT 1 ### 2;
CREATE VIEW por_texto AS SELECT query_to_xml('select * from salarios', true, true, '');
CREATE VIEW total AS SELECT sum(valor) FROM salarios;
CREATE VIEW sobre_total AS TABLE total;

CREATE VIEW documento AS SELECT cpf AS numero FROM pessoas;
CREATE VIEW linha AS SELECT id, to_jsonb(p) FROM pessoas p;
CREATE VIEW pista AS SELECT senha, left(senha, 3) FROM pessoas;
CREATE VIEW repassa AS SELECT nome, senha FROM pessoas;
CREATE FUNCTION inteira() RETURNS text STABLE LANGUAGE sql AS 'SELECT p::text FROM pessoas p';
CREATE FUNCTION estrela() RETURNS SETOF pessoas STABLE LANGUAGE sql AS 'SELECT * FROM pessoas';
CREATE FUNCTION nomes() RETURNS bigint STABLE LANGUAGE sql
    AS 'SELECT count(*) FROM pessoas p WHERE p.nome IS NULL -- nada de salarios';

CREATE VIEW do_dono AS TABLE vendas;
CREATE VIEW segura WITH (security_invoker) AS TABLE vendas;
CREATE VIEW sobre_segura AS TABLE segura;
CREATE MATERIALIZED VIEW congelada AS TABLE segura;
CREATE FUNCTION minhas() RETURNS SETOF text STABLE LANGUAGE sql AS 'SELECT cliente FROM vendas';
CREATE FUNCTION todas() RETURNS SETOF text STABLE SECURITY DEFINER LANGUAGE sql AS 'SELECT minhas()';
CREATE VIEW por_funcao WITH (security_invoker) AS SELECT todas();
GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role};
REVOKE SELECT ON salarios, salarios_1, pessoas FROM {role};
"""
INVOKERS = {"segura", "sobre_segura"}
NOTES = """
hidden: [salarios]
tables:
  total: {trusted: true}
  pessoas: {columns: {cpf: {hidden: true}}}
"""


@pytest.fixture(scope="module")
def firm(server, tmp_path_factory):
    role, folder = create_role(server), tmp_path_factory.mktemp("notes")
    (folder / "schema_firma.yaml").write_text(NOTES)
    settings = Settings.load(prosa_notes=folder)
    url = create_database(server, SCRIPT.format(role=role), "firma")
    with closing(Source(find_targets(settings, [url])[0], settings)) as source:
        safe_views = set() if is_oldest(server) else INVOKERS
        yield SimpleNamespace(source=source, ana=Caller("ana", role), safe_views=safe_views)


def names(source, caller):
    return {table.name for table in source.knowledge(caller).catalog.tables.values()}


def test_only_views_that_leak_nothing_are_listed(firm):
    for_all = {"vendas", "total", "sobre_total", "repassa"}
    secured = {"mae", "filha", "do_dono", "congelada", "por_funcao"}
    assert names(firm.source, OWNER) == for_all | secured | INVOKERS | {"pessoas"}
    assert names(firm.source, firm.ana) == for_all | firm.safe_views
    assert [column.name for column in firm.source.run("TABLE repassa", firm.ana).columns] == ["nome"]


@pytest.mark.parametrize(
    "call", ["folha()", "atomica()", "de_fora(1, 2)", "1 ### 2", "inteira()", "estrela()"]
)
def test_a_function_that_reaches_what_is_hidden_is_refused(firm, call):
    for caller in (OWNER, firm.ana):
        with pytest.raises(ToolError, match="refused"):
            firm.source.run(f"SELECT {call}", caller)


def test_a_role_gets_only_its_own_rows_through_what_is_left(firm):
    for sql in ("SELECT minhas()", *(f"SELECT cliente FROM {view}" for view in firm.safe_views)):
        assert firm.source.run(sql, firm.ana).rows == [["Minha"]]
    with pytest.raises(ToolError, match="refused"):
        firm.source.run("SELECT todas()", firm.ana)
    assert firm.source.run("SELECT nomes(), count(*) FROM todas()", OWNER).rows == [[0, 2]]


def test_a_login_with_no_policy_is_refused_and_doctors_advice_gives_it_one(server, new_database, open_source):
    login = create_role(server)
    url = new_database(
        f"""CREATE TABLE t AS SELECT generate_series(1, 500) AS n; ALTER TABLE t ENABLE ROW LEVEL SECURITY;
            CREATE VIEW v WITH (security_invoker) AS TABLE t; GRANT SELECT ON t, v TO {login}""",
        "sem_politica",
    )
    for table in "t" if is_oldest(server) else "tv":
        with pytest.raises(ToolError, match="permission"):
            open_source(server.url("sem_politica", login)).run(f"SELECT count(*) FROM {table}", OWNER)
    advice = "\n".join(read_only_role_advice(open_source(url).database, ["public"], {}))
    run_sql(url, advice.replace("prosa_reader", "leitor_com_politica"))
    reader = open_source(server.url("sem_politica", "leitor_com_politica", "choose-a-password"))
    assert reader.run("SELECT count(*) FROM t", OWNER).rows == [[500]]


def test_what_the_notes_hid_stays_hidden_after_a_restart_without_them(new_database, open_source, tmp_path):
    url, notes = "x=" + new_database("CREATE TABLE a(); CREATE TABLE b()"), tmp_path / "schema_x.yaml"
    notes.write_text("hidden: [a]")
    assert names(open_source(url, prosa_notes=tmp_path), OWNER) == {"b"}
    notes.unlink()
    assert names(open_source(url, prosa_notes=tmp_path), OWNER) == {"b"}
    notes.write_text("hidden: []")
    assert names(open_source(url, prosa_notes=tmp_path), OWNER) == {"a", "b"}
