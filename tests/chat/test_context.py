"""What the analyst is shown."""

from datetime import UTC, datetime

import pytest

from prosa.catalog.tokens import estimate_tokens
from tests.chat.harness import COUNT
from tests.support.postgres import create_database, free_port
from tests.support.providers import Reply, answering, sql

ODD_NAMES = """
CREATE TABLE "OrderItem"("unitPrice" numeric); INSERT INTO "OrderItem" VALUES (5), (7);
CREATE TABLE "Região"("Descrição" text, "preço médio" numeric); INSERT INTO "Região" VALUES ('Sul', 9.5);
CREATE SCHEMA rh; CREATE TABLE rh.pessoas(id int); CREATE TABLE public.pessoas(id int);
INSERT INTO rh.pessoas VALUES (1), (2);
CREATE MATERIALIZED VIEW receita AS SELECT 12500 AS v; COMMENT ON COLUMN receita.v IS 'em centavos';
CREATE TYPE "Estado" AS ENUM ('Pago', 'Aberto'); CREATE TABLE f(e "Estado", tags text[], j jsonb);
INSERT INTO f VALUES ('Pago', '{a,NULL}', '{"n":1}');
CREATE TABLE c(cidade text); INSERT INTO c VALUES ('São Paulo'), ('São Paulo'), ('Santos');
CREATE TABLE ev(dia date) PARTITION BY RANGE (dia); CREATE TABLE ev_1 PARTITION OF ev DEFAULT;
INSERT INTO ev VALUES ('2026-01-31');
"""


@pytest.fixture(scope="module")
def odd_url(server):
    return create_database(server, ODD_NAMES)


@pytest.mark.parametrize(
    ("question", "shown", "query", "rows"),
    [
        (
            "average unit price?",
            ['"OrderItem"("unitPrice"'],
            'SELECT avg("unitPrice")::int FROM "OrderItem"',
            [[6]],
        ),
        ("qual o preco medio por regiao?", ['"Região"', '"preço médio"'], 'TABLE "Região"', [["Sul", "9.5"]]),
        (
            "quantos em sao paulo?",
            ["c.cidade = 'São Paulo'"],
            "SELECT count(*) FROM c WHERE cidade = 'São Paulo'",
            [[2]],
        ),
        (
            "quantas pessoas no RH?",
            ["rh.pessoas(", "public.pessoas("],
            "SELECT count(*) FROM rh.pessoas",
            [[2]],
        ),
        ("list the events", ["ev(dia date)"], "SELECT dia FROM ev", [["2026-01-31"]]),
        ("receita em reais?", ["receita(", "em centavos"], "SELECT (v / 100.0)::int FROM receita", [[125]]),
        (
            "list the paid ones",
            ["'Pago'", "'Aberto'", "text[]", "jsonb"],
            "SELECT tags, j FROM f WHERE e = 'Pago'",
            [[["a", None], {"n": 1}]],
        ),
    ],
)
def test_the_model_is_shown_what_the_query_needs(start, odd_url, question, shown, query, rows):
    session = start(odd_url)
    assert session.ask(question, answering(query)).rows == [rows]
    assert [text for text in shown if text not in session.requests[0].text] == []


def test_a_question_may_hold_words_that_sql_would_be_refused_for(shop):
    for question in ("liste os pedidos", "pedidos sem update; drop ou delete"):
        assert shop.ask(question, answering(COUNT)).rows == [[[3]]]


def test_braces_are_plain_text(shop):
    question = "pedidos com a etiqueta {urgente} {input} {tools} {tool_names} {role}"
    shop.ask(question, answering(COUNT))
    assert [request.question for request in shop.requests] == [question] * 2
    assert "em centavos {a} {input} {tools}" in shop.requests[0].system


def test_today_is_the_time_zones(start, monkeypatch):
    class Clock(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime(2026, 2, 1, 1, tzinfo=UTC).astimezone(tz)

    monkeypatch.setattr("prosa.chat.turn.datetime", Clock)
    shop = start(prosa_timezone="America/Sao_Paulo")
    shop.ask("pedidos deste mês", answering(COUNT))
    assert "Saturday 2026-01-31 22:00, time zone America/Sao_Paulo" in shop.requests[0].text


def test_the_stable_part_comes_first_and_no_personal_value_comes_unasked(shop):
    analysts = []
    for question in ("quantos pedidos?", "clientes de santos"):
        shop.ask(question, answering(COUNT))
        analysts.append(shop.requests[0])
    assert (analysts[0].system, analysts[0].tools) == (analysts[1].system, analysts[1].tools)
    assert "descrever_schema" not in analysts[0].tools
    assert "Zuleica" not in analysts[0].text
    assert sum(estimate_tokens(request.prompt) for request in shop.requests) <= 1800


def test_a_thousand_tables_share_the_budget_and_a_follow_up_keeps_its_table(start, new_database, shop_url):
    filler = "".join(f"CREATE VIEW registro_{n} AS SELECT 1 id, '' nome, now() dia;" for n in range(1000))
    session = start(new_database(filler + "CREATE TABLE faturas(valor numeric)"), shop_url)
    first = session.ask("total das faturas?", answering("SELECT sum(valor) FROM faturas"))
    assert sum(estimate_tokens(request.prompt) for request in session.requests) <= 5000
    session.ask("e a média?", answering("SELECT avg(valor) FROM faturas"), after=first)
    analyst = session.requests[0]
    assert "descrever_schema" in analyst.tools
    assert "faturas(valor" in analyst.text
    assert "pedidos(" in analyst.system


def test_the_analyst_picks_the_database_unless_the_user_did(start, shop_url, odd_url):
    session = start(f"loja={shop_url}", f"outra={odd_url}")
    which = "SELECT current_database()"
    picked = session.ask("qual?", [sql(which, database_name="Outra"), Reply("Ok.")])
    assert picked.ending.results[0].database == "outra"
    assert session.ask("quantos?", answering("SELECT count(*) FROM c")).ending.results[0].database == "outra"
    held = session.ask("qual?", [sql(which, database_name="outra"), Reply("Ok.")], database="loja")
    assert held.ending.results[0].database == "loja"
    assert "OrderItem" not in session.requests[0].text


def test_a_query_that_fits_two_databases_is_not_run_on_a_guess(start, shop_url):
    turn = start(f"norte={shop_url}", f"sul={shop_url}").ask(
        "quantos pedidos?", [Reply(COUNT), Reply("Qual?")]
    )
    assert [notice.kind for notice in turn.of("tool_error")] == ["unknown_database"]


def test_a_database_that_is_down_does_not_stop_the_others(start, shop_url):
    session = start(f"morta=postgresql://127.0.0.1:{free_port()}/x", shop_url)
    assert session.ask("quantos pedidos?", answering(COUNT)).rows == [[[3]]]
    assert "down now; say so if asked about them:\nmorta" in session.requests[0].system
    turn = session.ask("quantos pedidos?", database="morta")
    assert turn.failed
    assert [notice.kind for notice in turn.of("tool_error")] == ["unavailable"]
    assert "127.0.0.1" not in turn.seen
