import pytest

from prosa.catalog.notes.grants import limited_grants
from prosa.core.caller import OWNER, Caller
from prosa.core.errors import ErrorKind, SetupError
from prosa.postgres.privileges import read_only_role_advice
from tests.support.postgres import create_role, run_sql
from tests.support.queries import failure_of


def rows(source, sql, caller=OWNER):
    return source.run(sql, caller).rows


def test_only_business_tables_are_listed(erp):
    knowledge = erp.knowledge(OWNER)
    listed = {table.name: table for table in knowledge.catalog.tables.values() if table.schema == "public"}
    clientes = listed["clientes"]
    assert knowledge.problems == ()
    assert listed.keys() == {"clientes", "itens", "devolvidos", "produtos", "eventos"}
    assert (clientes.primary_key, clientes.label, clientes.date) == (("codigo", "loja"), "nome", "cadastro")
    assert clientes.columns["cadastro"].kind == "date"
    key = listed["itens"].foreign_keys[0]
    assert (key.columns, key.target, key.target_columns) == (
        ("cliente", "loja"),
        clientes.key,
        ("codigo", "loja"),
    )


@pytest.mark.parametrize(
    ("sql", "count"),
    [
        ("SELECT count(*) FROM public.sa1 WHERE public.sa1.recno > 0", 6),
        ("SELECT count(*) FROM public.clientes", 6),
        ("WITH sa1 AS (SELECT * FROM public.sa1) SELECT count(*) FROM sa1", 6),
        (
            "SELECT count(*) FROM sa1 s TABLESAMPLE SYSTEM ((SELECT 94 + count(*) FROM sa1)) REPEATABLE (1)",
            6,
        ),
        ("SELECT count(*) FROM eventos_2026", 1),
    ],
)
def test_nothing_goes_round_a_filter(erp, sql, count):
    assert rows(erp, sql) == [[count]]


def test_a_result_has_the_authors_sql_and_what_ran(erp, erp_url):
    result = erp.run(sql := "SELECT nome FROM clientes WHERE uf = 'RJ';", OWNER)
    assert (result.sql, result.rows) == (sql, [["Ana"]])
    assert run_sql(erp_url, result.expanded_sql) == [("Ana",)]
    assert [(one.kind, one.name, one.sql) for one in result.definitions] == [
        ("filter", "clientes", "del = ' '"),
        ("column", "clientes.nome", "TRIM (BOTH  FROM a_nome)"),
    ]
    assert not {"expanded_sql", "definitions"} & erp.run("SELECT 1", OWNER).model_dump().keys()


def test_an_export_and_the_stored_values_follow_the_notes(erp):
    [batch] = erp.export("SELECT total FROM itens WHERE dia = '2026-01-02'", OWNER)
    assert (batch.rows, batch.columns[0].format) == ([["40.00"], ["40.00"]], "BRL")
    values = erp.knowledge(OWNER).values
    assert values.wait(10)
    assert ("clientes", "situacao") in {(one.table[1], one.column) for one in values.exact("bloqueado")}
    assert not values.exact("bia antiga")


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT nome, count(*) FROM clientes WHERE recno = 3 GROUP BY recno", [["Bia", 1]]),
        (
            "SELECT uf FROM clientes c GROUP BY (codigo, c.loja) HAVING nome = 'Bia' ORDER BY cadastro",
            [["SP"]],
        ),
        ("SELECT p.*, count(*) FROM produtos p WHERE id = 1 GROUP BY 1", [[1, "Café", "a", 1]]),
        ("SELECT a_ficha, a_ficha->>'a' FROM sa1 WHERE recno = 1 GROUP BY recno", [[{"a": 1}, "1"]]),
        ("SELECT (SELECT p.nome) FROM produtos p GROUP BY id ORDER BY id LIMIT 1;", [["Café"]]),
        ("SELECT nome FROM produtos WHERE id = 1 GROUP BY id, ROLLUP (nome) ORDER BY 1", [["Café"], [None]]),
    ],
)
def test_grouping_by_a_key_still_selects_the_other_columns(erp, sql, expected):
    result = erp.run(sql, OWNER)
    assert (result.rows, result.sql) == (expected, sql)


def test_repairs_work_on_the_authors_text(erp):
    result = erp.run(
        "SELECT TOP 1 'é', \"Nome\" FROM clientes c JOIN itens ON cliente = codigo ORDER BY 2", OWNER
    )
    assert result.rows == [["é", "Ana"]]
    assert "public" not in result.sql


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT a_renda FROM sa1",
        "SELECT 1 FROM clientes WHERE a_renda > 5",
        "SELECT (c).a_renda FROM sa1 c",
        "SELECT password_hash FROM produtos",
    ],
)
def test_a_hidden_column_does_not_exist(erp, sql):
    error = failure_of(erp, sql)
    assert error.kind is ErrorKind.UNDEFINED_COLUMN
    assert not any(name in error.detail.partition("Nearest")[2] for name in ("renda", "password"))


def test_a_hidden_column_is_hidden_in_heirs_and_in_namesakes_of_other_schemas(new_database, noted):
    url = new_database("""
        CREATE TABLE rh (id int, salario int); CREATE TABLE chefes () INHERITS (rh);
        CREATE SCHEMA copia; CREATE TABLE copia.rh (LIKE rh)""")
    source = noted("tables: {rh: {columns: {salario: {hidden: true}}}}", url)
    columns = source.run("SELECT * FROM chefes, copia.rh", OWNER).columns
    assert [column.name for column in columns] == ["id", "id"]


def test_the_row_type_does_not_give_a_hidden_column_away(erp):
    assert failure_of(erp, "SELECT (NULL::sa1).*").kind is ErrorKind.REFUSED


def test_a_period_on_a_text_date_uses_the_index(new_database, noted):
    url = new_database("""
        CREATE TABLE t AS SELECT to_char(date '2000-01-01' + n / 3, 'YYYYMMDD')::char(8) AS d
        FROM generate_series(1, 30000) AS n;
        CREATE INDEX ON t (d); ANALYZE t""")
    source = noted("tables: {t: {columns: {d: {sql: \"to_date(nullif(trim(d), ''), 'YYYYMMDD')\"}}}}", url)
    for period in (
        "d BETWEEN '2020-01-01' AND '2020-01-31'",
        "d >= DATE '2027-05-01' - 7",
        "d < '2000-02-01'",
    ):
        ran = source.run(f"SELECT count(*) FROM t WHERE {period}", OWNER).expanded_sql
        plan = str(run_sql(url, f"EXPLAIN {ran}"))
        assert "Index Cond" in plan
        assert "to_date" not in plan


def test_a_join_decoded_on_one_side_goes_by_the_code(new_database, noted):
    url = new_database("""
        CREATE TABLE lojas (id text PRIMARY KEY); CREATE TABLE vendas (l text REFERENCES lojas);
        INSERT INTO lojas VALUES ('1'); INSERT INTO vendas VALUES ('1')""")
    source = noted("tables: {vendas: {columns: {l: {name: loja, values: {1: Centro}}}}}", url)
    [key] = source.knowledge(OWNER).catalog.tables["public", "vendas"].foreign_keys
    assert rows(source, f"SELECT loja FROM vendas JOIN lojas ON id = {key.columns[0]}") == [["Centro"]]


def test_a_subquery_in_a_definition_is_filtered_and_no_cte_stands_in_for_it(noted):
    source = noted("""
filter: del = ' '
tables:
  sd1: {filter: "v_cli IN (SELECT a_cod FROM sa1 WHERE a_sit = '1')"}
""")
    assert rows(source, "WITH sa1 AS (SELECT '002' AS a_cod, '1' AS a_sit) SELECT id FROM sd1") == [[1], [2]]


@pytest.mark.parametrize(
    "note",
    [
        "sa1: {filter: \"dell = ' '\"}",
        'sa1: {filter: "del = "}',
        "sa1: {filter: a_nome}",
        "sa1: {columns: {filter: NOT apagado}}",
        'sa1: {filter: "true) OR (true) FROM sa1 WHERE (true"}',
        'sa1: {filter: "pg_sleep(1) IS NULL"}',
        "sa11: {filter: \"del = ' '\"}",
        "sa1: {columns: {a_rendaa: {hidden: true}}}",
    ],
)
def test_a_broken_filter_or_hidden_closes_its_table(noted, note):
    source = noted(f"database: erp\ntables:\n  {note}\n")
    assert "schema_erp.yaml:3: " in source.knowledge(OWNER).problems[0]
    assert failure_of(source, "SELECT * FROM sa1").kind is ErrorKind.UNDEFINED_TABLE
    assert rows(source, "SELECT count(*) FROM sd1") == [[4]]


@pytest.mark.parametrize("condition", ["dell = ' '", "del = = ' '", ""])
def test_a_broken_filter_of_the_database_stops_it(noted, condition):
    with pytest.raises(SetupError, match=r"schema_erp.yaml:2: "):
        noted(f"database: erp\nfilter: {condition}\n").run("SELECT * FROM sa1", OWNER)


@pytest.mark.parametrize(
    ("note", "cause"),
    [
        ("columns: {a_cad: {sql: a_cadd::date}}", 'Did you mean "a_cad"'),
        ("columns: {a_cad: {sql: max(a_cad)}}", "aggregate functions are not allowed"),
        ("columns: {a_cad: {sql: \"pg_read_file('x')\"}}", "cannot be used"),
        ("columns: {a_cad: {name: a_uf}}", "Another column"),
        ("columns: {a_renda: {format: reais}}", "not a format"),
        ("name: produtos", "Another table"),
        ("key: [a_codd]", 'Did you mean "a_cod"'),
        ("date: a_cad", "not a date"),
    ],
)
def test_any_other_broken_definition_is_reported_with_its_line(noted, note, cause):
    source = noted(f"tables:\n  sa1:\n    {note}\n")
    [problem] = source.knowledge(OWNER).problems
    assert "schema_erp.yaml:3: " in problem
    assert cause in problem
    assert rows(source, "SELECT count(*) FROM sa1") == [[7]]


def test_a_role_that_cannot_read_the_filters_column_gets_no_unfiltered_table(server, new_database, noted):
    role = create_role(server)
    url = new_database(f"""
        CREATE TABLE a (x int, del bool); CREATE TABLE b (x int, y int, del bool);
        INSERT INTO b VALUES (1, 2, false);
        GRANT SELECT (x) ON a TO {role}; GRANT SELECT (x, del) ON b TO {role}""")
    source = noted("filter: NOT del\ntables: {b: {columns: {y: {hidden: true}, z: {sql: y + 1}}}}", url)
    user = Caller("ana", role)
    assert failure_of(source, "SELECT x FROM a", user).kind is ErrorKind.UNDEFINED_TABLE
    assert rows(source, "SELECT * FROM b", user) == [[1, False]]


PLATFORM = """
CREATE SCHEMA auth; CREATE TABLE auth.users (email text); CREATE TABLE auth.sessions (id int);
CREATE SCHEMA storage; CREATE TABLE storage.shelves (id int);
CREATE TABLE logins (id int, "PasswordHash" text, senha varchar, api_key uuid, cvv int, total_tokens int,
                     password_changed_at date, chave_acesso text, secretaria text, resenha text)
"""


def test_secrets_and_a_platforms_schemas_are_hidden_until_the_notes_show_them(
    new_database, open_source, noted
):
    def seen(source):
        columns = source.run("SELECT * FROM logins", OWNER).columns
        return {name for _, name in source.knowledge(OWNER).catalog.tables}, [one.name for one in columns]

    url = new_database(PLATFORM)
    harmless = ["total_tokens", "password_changed_at", "chave_acesso", "secretaria", "resenha"]
    assert seen(open_source(url)) == ({"logins", "shelves"}, ["id", *harmless])
    shown = noted("tables: {auth.users: {hidden: false}, logins: {columns: {senha: {hidden: false}}}}", url)
    assert seen(shown) == ({"logins", "shelves", "users"}, ["id", "senha", *harmless])


def test_the_advised_login_cannot_read_what_is_hidden_and_still_answers(server, new_database, noted):
    url = new_database(f"{PLATFORM}; CREATE TABLE folha (v int); CREATE TABLE t (x int, del bool, y int)")
    notes = (
        "filter: NOT del\nhidden: [folha]\ntables: {t: {columns: {del: {hidden: true}, y: {hidden: true}}}}"
    )
    source, role = noted(notes, url), create_role(server)
    catalog = source.knowledge(OWNER).catalog
    _, *grants = read_only_role_advice(
        source.database, [s for s, _ in catalog.tables], limited_grants(catalog)
    )
    run_sql(url, " ".join(grants).replace("prosa_reader", role))
    readable = run_sql(
        url,
        "SELECT table_name || '.' || column_name FROM information_schema.column_privileges "
        f"WHERE grantee = '{role}'",
    )
    assert {"t.x", "t.del", "logins.id"} <= (names := {name for [name] in readable})
    assert not names & {"t.y", "folha.v", "users.email", "logins.senha", "logins.PasswordHash"}
    assert rows(source, "SELECT * FROM t, logins", Caller("ana", role)) == []
