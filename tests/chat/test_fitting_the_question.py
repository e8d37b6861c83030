from prosa.core.cancellation import Cancellation
from tests.chat.harness import ANA, COUNT
from tests.support.providers import Reply, sql

WORDS = Reply("Pronto.")
IN_2026 = f"{COUNT} WHERE dia >= '2026-01-01' AND dia < '2027-01-01'"
CUSTOMERS = "SELECT count(*) AS total FROM clientes"
TWO_PARTS = "quantos pedidos temos e quantos clientes temos?"
RANKING = "SELECT nome FROM clientes ORDER BY nome"


def kinds(result):
    return [warning.kind for warning in result.warnings]


def test_a_doubt_goes_back_once_and_then_shows(shop):
    assert shop.ask("quantos pedidos em 2026?", [sql(COUNT), sql(IN_2026), WORDS]).rows == [[[2]]]
    assert "2026-01-01" in shop.requests[1].tool_results[0]
    [result] = shop.ask("quantos pedidos em 2026?", [sql(COUNT), sql(COUNT), WORDS]).ending.results
    assert kinds(result) == ["wrong_period"]


def test_an_outside_agent_is_warned_too(shop):
    shop.model.play([sql(COUNT)] * 2)
    find_rows = shop.application.chat.find_rows
    assert kinds(find_rows("quantos pedidos em 2026?", None, ANA, Cancellation())) == ["wrong_period"]
    shop.model.play([sql(COUNT)])
    assert kinds(find_rows(TWO_PARTS, None, ANA, Cancellation())) == ["partial"]


def test_parts_sent_together_cost_no_more_calls(shop):
    turn = shop.ask("quantos clientes temos e quantos pedidos em 2026?", [sql(CUSTOMERS, IN_2026), WORDS])
    assert (turn.rows, turn.ending.partial) == ([[[3]], [[2]]], False)


def test_a_part_with_no_query_is_asked_for(shop):
    turn = shop.ask(TWO_PARTS, [sql(COUNT), sql(CUSTOMERS), WORDS])
    assert (len(turn.rows), turn.ending.partial) == (2, False)
    assert "quantos clientes temos" in shop.requests[1].tool_results[0]


def test_a_part_that_the_model_gives_up_on_is_said_to_be_missing(shop):
    for giving_up in (Reply("Não sei."), sql(COUNT)):
        turn = shop.ask(TWO_PARTS, [sql(COUNT), giving_up, WORDS])
        assert (turn.rows, turn.ending.partial) == ([[[3]]], True)


def test_so_is_one_that_it_promised(shop):
    script = [sql(COUNT, more_to_come=True), Reply("Não achei o resto."), WORDS]
    assert shop.ask("quantos pedidos, e o lucro", script).ending.partial


def test_the_second_part_on_the_same_table_is_no_correction_of_the_first(shop):
    inflated = "SELECT sum(valor) AS soma FROM pedidos p JOIN itens i ON i.pedido_id = p.id"
    script = [sql(inflated), sql(COUNT), WORDS]
    turn = shop.ask("qual a soma dos pedidos e quantos pedidos temos?", script)
    assert sorted(map(kinds, turn.ending.results)) == [[], ["inflated_by_join"]]


def test_a_follow_up_sees_the_last_labels_only_where_rows_are_shared(start):
    for shares in (True, False):
        shop = start(prosa_share_rows=shares)
        first = shop.ask("nomes dos clientes", [sql(RANKING), WORDS])
        third = sql(f"{RANKING} OFFSET 2 LIMIT 1")
        turn = shop.ask("E o terceiro da lista?", [third, WORDS], after=first)
        assert (turn.rows, kinds(turn.ending.results[0])) == ([[["Zuleica Prado"]]], [])
        assert ('3. "Zuleica Prado"' in shop.requests[0].text) is shares
