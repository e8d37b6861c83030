import pytest

from prosa.core.caller import Caller
from prosa.sql.literals import states_its_dates
from tests.chat.harness import COUNT, SHOP
from tests.support.postgres import run_sql
from tests.support.providers import answering


def test_a_marked_answer_runs_afresh_with_no_model_call(start, new_database):
    url = new_database(SHOP)
    shop = start(url)
    shop.mark(shop.ask("Quantos pedidos há?", answering(COUNT, "São três.")))
    run_sql(url, "INSERT INTO pedidos VALUES (4)")
    again = shop.ask("quantos  pedidos ha")
    assert (again.ending.source, again.rows, shop.requests) == ("verified", [[[4]]], [])
    assert again.ending.text.endswith("Total: 4.")


def test_a_mark_serves_only_its_user_and_is_an_example_for_similar_questions(shop):
    above = f"{COUNT} WHERE valor > 250"
    shop.mark(shop.ask("pedidos com valor > 250", answering(above)))
    for question, user, is_example in [
        ("pedidos com valor < 250", "ana", True),
        ("cidades dos clientes", "ana", False),
        ("pedidos com valor > 250", "bia", False),
    ]:
        assert shop.ask(question, answering(COUNT), caller=Caller(user)).ending.source == "model"
        assert (above in shop.requests[0].text) is is_example


def test_quotes_do_not_change_a_question_but_every_sign_does(shop):
    shop.mark(shop.ask("pedidos com valor = 5?", answering(f"{COUNT} WHERE valor = 5")))
    assert shop.ask('"Pedidos com valor=5"', answering(COUNT)).ending.source == "verified"
    for ending in ("≠ 5", "!= 5", "= .5", "= -5", "= 5%"):
        assert shop.ask(f"pedidos com valor {ending}?", answering(COUNT)).ending.source == "model"


def test_those_in_the_notes_serve_everyone_even_with_no_model(start, tmp_path):
    notes = f"database: loja\nverified:\n  - question: como vai a loja?\n    sql: {COUNT}\n"
    (tmp_path / "schema_loja.yaml").write_text(notes)
    turn = start(provider=None, prosa_notes=tmp_path).ask("Como vai a loja?")
    assert (turn.ending.source, turn.rows) == ("verified", [[[3]]])


def test_a_follow_up_is_replayed_only_under_the_question_that_its_user_confirms(shop):
    in_santos = f"{COUNT} WHERE cliente_id = 3"
    first = shop.ask("pedidos de Santos", answering(COUNT))
    follow_up = shop.ask("Quantos pedidos são?", answering(in_santos), after=first)
    assert not shop.mark(follow_up).confirmed
    assert shop.ask("Quantos pedidos são?", answering(COUNT)).ending.source == "model"
    assert in_santos not in shop.requests[0].text
    shop.mark(follow_up, question="Quantos pedidos vêm do litoral?")
    assert shop.ask("Quantos pedidos são?", answering(COUNT)).ending.source == "model"
    again = shop.ask("quantos pedidos vem do litoral")
    assert (again.ending.source, again.rows, again.ending.mark_id) == (
        "verified",
        [[[1]]],
        follow_up.ending.id,
    )


def test_sql_that_fixes_an_unstated_date_is_not_replayed(shop):
    shop.mark(shop.ask("pedidos do mês passado", answering(f"{COUNT} WHERE dia >= '2026-03-01'")))
    assert shop.ask("pedidos do mês passado", answering(COUNT)).ending.source == "model"


@pytest.mark.parametrize(
    ("question", "condition", "stated"),
    [
        ("em 2025", "d >= '2025-01-01' AND d < '2026-01-01'", True),
        ("em 2025", "d BETWEEN DATE '2025-01-01' AND '2025-12-31 23:59:59'", True),
        ("em março de 2026", "d >= '2026-03-01' AND d < '2026-04-01'", True),
        ("em 03/04/2026", "d = '2026-04-03'", True),
        ("Q2 2026", "d >= '2026-04-01' AND d < '2026-07-01'", True),
        ("acima de 2000 reais", "v > 2000", True),
        ("no mês passado", "d >= date_trunc('month', current_date) - interval '1 month'", True),
        ("neste mês", "extract(month FROM d) = extract(month FROM now())", True),
        ("neste mês", "extract(month FROM d) = 6", False),
        ("em março", "d >= '2026-03-01'", False),
        ("no ano passado", "extract(year FROM d) = 2026", False),
        ("de 2026 até agora", "d BETWEEN '2026-01-01' AND '2026-06-17'", False),
        ("média de 2026", "d < '2026-06-01'", False),
        ("ontem", "d = '17/06/2026'", False),
        ("ontem", "d = make_date(2026, 6, 17)", False),
        ("ontem", "to_char(d, 'YYYYMMDD') = '20260617'", False),
    ],
)
def test_a_date_counts_as_stated_only_when_the_question_fixes_it(question, condition, stated):
    assert states_its_dates(question, f"SELECT 1 FROM t WHERE {condition}") is stated


def test_one_that_no_longer_runs_is_set_aside(start, new_database):
    url = new_database("CREATE TABLE antiga (n int)")
    session = start(url)
    session.mark(session.ask("quantos?", answering("SELECT count(*) FROM antiga")))
    run_sql(url, "DROP TABLE antiga")
    turn = session.ask("quantos?", answering("SELECT 1"))
    assert (turn.ending.source, turn.of("tool_error")) == ("model", [])
    assert "antiga" not in session.requests[0].text
    assert session.store.verified.marks("ana") == []
