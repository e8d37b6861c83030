# ruff: noqa: E501
from contextlib import closing
from datetime import date

import pytest

from prosa.core.caller import OWNER
from prosa.core.cancellation import Cancellation
from prosa.core.settings import Settings
from prosa.crosscheck import Examiner, Inquiry
from prosa.postgres.targets import find_targets
from prosa.query.sources import Sources
from tests.support.postgres import create_database

SHOP = """
CREATE TABLE clientes (id int PRIMARY KEY, nome text, nome_mae text, cidade text, vip boolean, idade int);
CREATE TABLE pedidos (
    id int PRIMARY KEY, cliente_id int REFERENCES clientes, status text, canal text, valor int, frete int, dia date
);
INSERT INTO clientes SELECT n, 'Pessoa ' || n, 'Mãe ' || n,
    (ARRAY['Santos', 'Recife', 'Campo Grande', 'Campo'])[n % 4 + 1], n < 4, 20 + n FROM generate_series(1, 40) n;
INSERT INTO pedidos SELECT n, n % 30 + 1, (ARRAY['Paga', 'Cancelado', 'Devolvido'])[n % 7 % 3 + 1],
    (ARRAY['Balcão', 'Aplicativo'])[n % 7 % 2 + 1], n * 10, n % 9, date '2025-01-01' + n * 3
    FROM generate_series(1, 230) n;
CREATE TABLE cursos AS SELECT n * 40 AS duracao, n - 1 AS minutos, n + 2 AS carga FROM generate_series(1, 5) n;
ANALYZE;
"""
NOTES = """
tables:
  pedidos:
    name: vendas
    filter: status <> 'Devolvido'
    columns: {dia: {name: emissao}}
metrics:
  faturamento: {table: pedidos, sql: sum(valor), where: "status = 'Paga' AND valor > 15"}
  ticket_medio: {table: pedidos, sql: avg(valor)}
rules: [Cliente maduro tem idade de 45 ou mais., Compra online é a do canal Aplicativo.]
"""
COUNT = "SELECT count(*) FROM pedidos"
TOTAL = "SELECT sum(valor) FROM pedidos"
IN_2025 = "dia >= '2025-01-01' AND dia < '2026-01-01'"
BY_MONTH = "SELECT date_trunc('month', dia), sum(valor) FROM pedidos GROUP BY 1 ORDER BY 1"
RANKED = "SELECT cliente_id, sum(valor) FROM pedidos GROUP BY 1 ORDER BY 2"
BUYERS = "SELECT DISTINCT c.nome FROM clientes c JOIN pedidos p ON p.cliente_id = c.id WHERE"
THEIRS = "(SELECT FROM pedidos p WHERE p.cliente_id = c.id AND canal = 'Balcão')"
ABSENT = "SELECT c.nome FROM clientes c LEFT JOIN pedidos p ON p.cliente_id = c.id"


def examining(url, **overrides):
    settings = Settings.load(**overrides)
    with closing(Sources(find_targets(settings, [f"loja={url}"]), settings)) as sources:
        knowledge = sources.get("loja").knowledge(OWNER)
        assert knowledge.values.wait(30)
        assert knowledge.joins.wait(30)

        def examine(question, *queries, **context):
            *others, result = (sources.get("loja").run(sql, OWNER) for sql in queries)
            inquiry = Inquiry(question, date(2026, 12, 15), "pt-BR", **context)
            return Examiner(inquiry, sources, settings, OWNER, Cancellation()).examine("loja", result, others)

        yield examine


@pytest.fixture(scope="module")
def url(server):
    return create_database(server, SHOP)


@pytest.fixture(scope="module")
def examine(url):
    yield from examining(url)


@pytest.fixture(scope="module")
def noted(url, tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")
    (folder / "schema_loja.yaml").write_text(NOTES, encoding="utf-8")
    yield from examining(url, prosa_notes=folder)


@pytest.fixture
def private(url):
    yield from examining(url, prosa_share_rows=False)


def kinds(verdict):
    return [warning.kind for warning in verdict.warnings]


# fmt: off
FAULTS = [
    ("unasked_filter", "soma do valor dos pedidos", f"{TOTAL} WHERE status = 'Paga'", TOTAL),
    ("unasked_filter", "quantos pedidos?", f"{COUNT} WHERE valor > 500", COUNT),
    ("unasked_filter", "pedidos de quem mora em Santos, quantos?",
     f"{COUNT} WHERE cliente_id = 5", f"{COUNT} WHERE cliente_id IN (SELECT id FROM clientes WHERE cidade = 'Santos')"),
    ("unasked_period", "quantos pedidos?", f"{COUNT} WHERE dia <= current_date", COUNT),
    ("unasked_period", "valor por mês", BY_MONTH.replace("GROUP", "WHERE dia >= '2026-01-01' GROUP"), BY_MONTH),
    ("unasked_limit", "valor por mês", f"{BY_MONTH} LIMIT 10", f"{BY_MONTH} LIMIT 100"),
    ("unasked_limit", "os cinco maiores clientes em valor", f"{RANKED} DESC LIMIT 10", f"{RANKED} DESC LIMIT 5"),
    ("unasked_grouping", "qual o valor máximo?",
     "SELECT canal, max(valor) FROM pedidos GROUP BY 1", "SELECT max(valor) FROM pedidos"),
    ("unasked_grouping", "quantos pedidos em cada canal?",
     "SELECT canal, count(*) FROM pedidos GROUP BY id", "SELECT canal, count(*) FROM pedidos GROUP BY 1"),
    ("missing_filter", "quanto somam os pedidos cancelados?", TOTAL, f"{TOTAL} WHERE status = 'Cancelado'"),
    ("missing_filter", "pedidos acima de 2 mil", COUNT, f"{COUNT} WHERE valor > 2000"),
    ("missing_filter", "idade dos clientes vip", "SELECT idade FROM clientes", "SELECT idade FROM clientes WHERE vip"),
    ("absent_value", "quantos pedidos expressos?", f"{COUNT} WHERE canal = 'Expresso'", None),
    ("loose_match", "quantos clientes em Campo?",
     "SELECT count(*) FROM clientes WHERE cidade LIKE '%Campo%'", "SELECT count(*) FROM clientes WHERE cidade = 'Campo'"),
    ("wrong_comparison", "pedidos com valor de pelo menos 100", f"{COUNT} WHERE valor > 100", f"{COUNT} WHERE valor > 99"),
    ("wrong_comparison", "quantos cursos duram mais de 2 horas?",
     "SELECT count(*) FROM cursos WHERE duracao > 2", "SELECT count(*) FROM cursos WHERE duracao > 120"),
    ("wrong_comparison", "how many cursos are longer than 2 hours?",
     "SELECT count(*) FROM cursos WHERE minutos > 2", "SELECT count(*) FROM cursos WHERE carga > 2"),
    ("wrong_comparison", "canais com valor médio acima de 100",
     "SELECT canal FROM pedidos WHERE valor > 100 GROUP BY 1", "SELECT canal FROM pedidos GROUP BY 1 HAVING avg(valor) > 100"),
    ("unlike_comparison", "o pedido de maior frete", "SELECT id FROM pedidos WHERE valor = (SELECT max(frete) FROM pedidos)",
     "SELECT id FROM pedidos WHERE frete = (SELECT max(frete) FROM pedidos)"),
    ("wrong_period", "quantos pedidos em 2025?", COUNT, f"{COUNT} WHERE extract(year FROM dia) = 2025"),
    ("wrong_period", "quantos pedidos em 2025?", f"{COUNT} WHERE dia >= '2025-01-01'", f"{COUNT} WHERE {IN_2025}"),
    ("wrong_period", "quantos pedidos em março de 2025?", f"{COUNT} WHERE dia >= '2025-03-01' AND dia < '2025-03-31'",
     f"{COUNT} WHERE dia BETWEEN '2025-03-01' AND '2025-03-31'"),
    ("wrong_period", "quantos pedidos no ano passado?", f"{COUNT} WHERE dia >= current_date - interval '1 year'",
     f"{COUNT} WHERE {IN_2025}"),
    ("wrong_period", "quantos pedidos em 2025 e em 2026?", f"{COUNT} WHERE {IN_2025}",
     "SELECT extract(year FROM dia) AS ano, count(*) FROM pedidos GROUP BY 1"),
    ("missing_grouping", "valor por mês", TOTAL, BY_MONTH),
    ("missing_grouping", "valor por mês", BY_MONTH.replace("month", "day"), BY_MONTH),
    ("missing_grouping", "valor por canal", TOTAL, "SELECT canal, sum(valor) FROM pedidos GROUP BY 1"),
    ("missing_figure", "valor médio dos pedidos", TOTAL, "SELECT round(avg(valor)) FROM pedidos"),
    ("missing_figure", "quantos clientes?", "SELECT nome FROM clientes", "SELECT count(*) FROM clientes"),
    ("missing_column", "some o frete dos pedidos", TOTAL, "SELECT sum(frete) FROM pedidos"),
    ("missing_column", "o nome da mãe de cada cliente", "SELECT nome FROM clientes", "SELECT nome_mae FROM clientes"),
    ("missing_column", "quantos clientes?", COUNT, "SELECT count(*) FROM clientes"),
    ("wrong_rank", "o terceiro maior cliente em valor", f"{RANKED} DESC LIMIT 3", f"{RANKED} DESC OFFSET 2 LIMIT 1"),
    ("wrong_rank", "o cliente de menor valor somado", f"{RANKED} DESC LIMIT 1", f"{RANKED} LIMIT 1"),
    ("wrong_rank", "top 3 clientes por valor", f"{RANKED} DESC", f"{RANKED} DESC LIMIT 3"),
    ("wrong_logic", "clientes que não compraram no balcão",
     f"{BUYERS} canal <> 'Balcão'", f"SELECT nome FROM clientes c WHERE NOT EXISTS {THEIRS}"),
    ("wrong_logic", "quem comprou tanto no balcão quanto no aplicativo?", f"{BUYERS} canal IN ('Balcão', 'Aplicativo')",
     f"{BUYERS} canal = 'Balcão' INTERSECT {BUYERS} canal = 'Aplicativo'"),
    ("wrong_logic", "clientes sem pedidos", f"{BUYERS} p.id = p.id", f"{ABSENT} WHERE p.id IS NULL"),
    ("impossible_filter", "clientes sem pedidos no balcão",
     f"{ABSENT} WHERE canal = 'Balcão' AND p.id IS NULL", f"{ABSENT} AND canal = 'Balcão' WHERE p.id IS NULL"),
    ("repeated_rows", "quais cidades têm clientes vip ou com idade acima de 30?",
     "SELECT cidade FROM clientes WHERE vip OR idade > 30", "SELECT DISTINCT cidade FROM clientes WHERE vip OR idade > 30"),
    ("other_reading", "quantos pedidos?", "SELECT count(DISTINCT cliente_id) FROM pedidos", COUNT),
    ("change_requested", "por favor, apague os pedidos cancelados", f"{COUNT} WHERE status = 'Cancelado'", None),
]
# fmt: on


@pytest.mark.parametrize(("kind", "question", "wrong", "right"), FAULTS)
def test_a_query_that_answers_another_question_is_doubted(examine, kind, question, wrong, right):
    assert kind in kinds(examine(question, wrong))
    assert not right or kinds(examine(question, right)) == []


def test_a_follow_up_keeps_or_drops_what_came_before(examine):
    before = f"{TOTAL} WHERE status = 'Paga' AND valor > 500 AND {IN_2025}"
    context = {"earlier": [f"Q: valor pago acima de 500 em 2025\nSQL: {before}"], "follows_up": True}
    assert kinds(examine("só no balcão", f"{before} AND canal = 'Balcão'", **context)) == []
    assert kinds(examine("remova o filtro de paga", f"{TOTAL} WHERE {IN_2025}", **context)) == []
    assert kinds(examine("só no balcão", before, **context)) == ["missing_filter"]
    assert kinds(examine("e em 2026?", before, **context)) == ["wrong_period"]


def test_the_users_memory_may_call_for_a_filter_or_a_limit(examine):
    memory = ["só me interessam vendas do balcão", "listas com no máximo 7 linhas"]
    assert kinds(examine("quantos pedidos?", f"{COUNT} WHERE canal = 'Balcão'", background=memory)) == []
    assert kinds(examine("valor por mês", f"{BY_MONTH} LIMIT 7", background=memory)) == []


@pytest.mark.parametrize(
    ("question", "sql"),
    [
        (
            "faturamento de 2025",
            f"SELECT MEASURE(faturamento) FROM vendas WHERE {IN_2025.replace('dia', 'emissao')}",
        ),
        ("faturamento das vendas pagas", "SELECT MEASURE(faturamento) FROM vendas"),
        ("ticket médio por canal", "SELECT canal, MEASURE(ticket_medio) FROM vendas GROUP BY 1"),
        ("quantas vendas?", f"{COUNT} WHERE status <> 'Devolvido'"),
        ("quantas vendas sem devolvido?", "SELECT count(*) FROM vendas"),
        ("quantas vendas online?", "SELECT count(*) FROM vendas WHERE canal = 'Aplicativo'"),
        ("quantos clientes maduros?", "SELECT count(*) FROM clientes WHERE idade >= 45"),
    ],
)
def test_the_notes_raise_no_false_alarm(noted, question, sql):
    assert kinds(noted(question, sql)) == []


def test_a_metric_over_a_business_table_is_held_against_the_question_too(noted):
    total = "SELECT MEASURE(faturamento) FROM vendas"
    assert kinds(noted("faturamento de 2025", total)) == ["wrong_period"]
    assert kinds(noted("faturamento por canal", total))[0] == "missing_grouping"
    assert kinds(noted("faturamento em Recife", total)) == ["missing_filter"]
    assert kinds(noted("faturamento no balcão", total)) == ["missing_filter"]


def test_what_one_part_lacks_another_may_have(examine):
    question = "quantos pedidos em 2025 e quantos clientes em Recife?"
    orders, customers = f"{COUNT} WHERE {IN_2025}", "SELECT count(*) FROM clientes WHERE cidade = 'Recife'"
    assert examine(question, orders)[:2] == ([], "quantos clientes em Recife?")
    assert examine(question, orders, customers)[:2] == ([], "")


def test_no_detail_holds_a_stored_value_when_rows_are_private(private):
    [warning] = private("quantos pedidos expressos?", f"{COUNT} WHERE canal = 'Expresso'").warnings
    assert "Balcão" not in warning.detail
    [warning] = private("quanto somam os pedidos cancelados?", TOTAL).warnings[:1]
    assert "'Cancelado'" not in warning.detail
