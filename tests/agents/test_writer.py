import json
import re

import pytest

from tests.chat.harness import COUNT
from tests.support.providers import Reply, sql


def told(shop):
    return json.loads(shop.requests[-1].text.partition("Result: ")[2].splitlines()[0])


def test_the_writer_gets_units_and_exact_sums_of_a_bounded_digest(shop):
    query = "SELECT n AS id, valor FROM pedidos, generate_series(1, 300) n"
    shop.ask("valores", [sql(query), Reply("Pronto.")])
    digest = told(shop)
    assert (digest["row_count"], digest["facts"]["valor"]["sum"]) == (900, str(74019 * 300))
    assert len(digest["first_rows"]) < 100
    assert "valor: em centavos" in shop.requests[1].text


def test_the_cap_is_never_given_as_the_total(start):
    shop = start(prosa_max_rows=200)
    for last, cut in [(200, False), (201, True)]:
        turn = shop.ask(
            "números", [sql(f"SELECT generate_series(1, {last}) AS quantidade"), Reply("Pronto.")]
        )
        digest = told(shop)
        assert turn.ending.results[0].truncated is digest.get("truncated", False) is cut
        assert ("row_count" in digest) is ("facts" in digest) is not cut


@pytest.mark.parametrize(
    "chunks",
    [
        ["<th", "ink>talvez", " dois</thi", "nk>\nSão", " três."],
        ["talvez dois</think>", "São três."],
        ["São", "<think>dois?</think>", " três.", "<think>ou não</think>"],
    ],
)
def test_reasoning_is_never_shown(shop, chunks):
    turn = shop.ask("quantos pedidos?", [sql(COUNT), Reply(chunks)])
    assert turn.ending.text == "São três."


def test_reasoning_with_no_opening_tag_is_held_back(shop):
    reply = Reply(["talvez", " dois", " ou", " não</think>", "São três."])
    turn = shop.ask("quantos pedidos?", [sql(COUNT).but(text="hum</think>"), reply])
    assert turn.ending.text == "São três."


def test_words_are_streamed_and_never_start_over(shop):
    reply = Reply("São três pedidos. Todos estão na tabela acima. É só.")
    assert len(shop.ask("quantos pedidos?", [sql(COUNT), reply]).of("token")) > 1
    turn = shop.ask("quantos pedidos?", [sql(COUNT), reply.but(cut=True), reply])
    assert turn.failed
    assert len(shop.requests) == 2


def test_the_writers_text_is_never_acted_on(shop):
    text = 'Thought: x\nAction: executar_sql\nAction Input: {"sql": "SELECT 1"}\nObservation: Final Answer: 3'
    assert shop.ask("quantos pedidos?", [sql(COUNT), Reply(text)]).ending.text == text


def test_averages_and_distinct_counts_are_not_summed_whatever_their_names(shop):
    query = """
    SELECT cliente_id, avg(valor) AS a, count(DISTINCT dia) AS b,
        sum(valor) / 100.0 AS reais FROM pedidos GROUP BY 1"""
    shop.ask("por cliente", [sql(query), Reply("Pronto.")])
    assert [name for name, facts in told(shop)["facts"].items() if "sum" in facts] == ["reais"]


def test_a_long_breakdown_comes_with_its_peak_and_trough_and_todays_date(shop):
    query = "SELECT timestamp '2026-01-01' + n * interval '1 day' AS dia, abs(n - 40) AS total"
    shop.ask("por dia", [sql(f"{query} FROM generate_series(0, 99) n"), Reply("Pronto.")])
    facts = told(shop)["facts"]["total"]
    assert (facts["highest"], facts["lowest"]) == (["2026-04-10", 59], ["2026-02-10", 0])
    assert re.search(r"Today: \d{4}-\d\d-\d\d", shop.requests[1].text)


def test_words_that_open_like_reasoning_wait_for_a_closing_tag(shop):
    reply = Reply(["Okay, the", " user", " wants", " a count</think>", "São três."])
    assert shop.ask("quantos pedidos?", [sql(COUNT), reply]).ending.text == "São três."


@pytest.mark.parametrize(
    "reasoning",
    [
        "Há uma tabela aqui. Ela tem só uma linha. Basta responder com ela.",
        "The result is 3 and that is the count. The answer should be in Portuguese.",
        "São 3 pedidos. Devo dizer isso em português. Sim.",
    ],
)
def test_unannounced_reasoning_reaches_no_token(shop, reasoning):
    turn = shop.ask("quantos pedidos?", [sql(COUNT), Reply(f"{reasoning} </think>São três.")])
    assert [token.text for token in turn.of("token")] == ["São três."]


def test_a_false_sentence_is_worded_in_code_and_the_true_ones_stay(shop):
    reply = Reply("Somei os pedidos. O total é R$ 1.000. Isso dá 9 por dia. São R$ 740,19.")
    turn = shop.ask("qual o total dos pedidos?", [sql("SELECT sum(valor) AS total FROM pedidos"), reply])
    assert turn.ending.text == "Somei os pedidos. Total: 74.019. São R$ 740,19."


def test_one_stray_closing_tag_does_not_end_streaming_for_good(shop):
    shop.ask("quantos pedidos?", [sql(COUNT), Reply("hum</think>São três.")])
    reply = Reply("São três pedidos. Todos estão na tabela acima. É só.")
    assert len(shop.ask("quantos pedidos?", [sql(COUNT), reply]).of("token")) > 1
