import json

import pytest

from prosa.agents.digest import totals
from prosa.results import Result, ResultColumn
from tests.chat.harness import COUNT
from tests.support.providers import Reply, sql


def told(shop):
    return json.loads(shop.requests[-1].text.partition("Result: ")[2].splitlines()[0])


def test_the_writer_gets_units_and_exact_sums_of_a_bounded_digest(shop):
    query = "SELECT n AS id, valor FROM pedidos, generate_series(1, 300) n"
    shop.ask("valores", [sql(query), Reply("Pronto.")])
    digest = told(shop)
    assert (digest["row_count"], digest["sums_of_these_rows"]) == (900, {"valor": str(74019 * 300)})
    assert len(digest["first_rows"]) < 100
    assert "valor: em centavos" in shop.requests[1].text


def test_the_cap_is_never_given_as_the_total(start):
    shop = start(prosa_max_rows=200)
    for last, cut in [(200, False), (201, True)]:
        turn = shop.ask("números", [sql(f"SELECT generate_series(1, {last}) AS n"), Reply("Pronto.")])
        digest = told(shop)
        assert turn.ending.results[0].truncated is digest.get("truncated", False) is cut
        assert ("row_count" in digest) is ("sums_of_these_rows" in digest) is not cut


def test_sums_keep_every_digit_and_skip_what_does_not_add_up():
    columns = [
        ResultColumn(name=name, type="numeric") for name in ("valor", "ano", "preco_medio", "estranho")
    ]
    rows = [["123456789012345678901234567890.01", "2025", "1", "NaN"], ["0.02", "2026", "2", "1"]]
    assert totals(Result(sql="", columns=columns, rows=rows)) == {
        "valor": "123456789012345678901234567890.03"
    }


@pytest.mark.parametrize(
    "chunks",
    [["<th", "ink>talvez", " dois</thi", "nk>\nSão", " três."], ["talvez dois</think>", "São três."]],
)
def test_reasoning_is_never_shown(shop, chunks):
    turn = shop.ask("quantos pedidos?", [sql(COUNT), Reply(chunks)])
    assert turn.ending.text == "São três."


def test_slow_reasoning_with_no_opening_tag_is_held_back(shop):
    slow = Reply(["talvez", " dois", " ou", " não</think>", "São três."], chunk_delay=0.08)
    turn = shop.ask("quantos pedidos?", [sql(COUNT).but(text="hum</think>"), slow])
    assert turn.ending.text == "São três."


def test_words_are_streamed_and_never_start_over(shop):
    slow = Reply("um dois três quatro", chunk_delay=0.08)
    assert len(shop.ask("quantos pedidos?", [sql(COUNT), slow]).of("token")) > 1
    turn = shop.ask("quantos pedidos?", [sql(COUNT), slow.but(cut=True), slow])
    assert turn.failed
    assert len(shop.requests) == 2


def test_the_writers_text_is_never_acted_on(shop):
    text = 'Thought: x\nAction: executar_sql\nAction Input: {"sql": "SELECT 1"}\nObservation: Final Answer: 3'
    assert shop.ask("quantos pedidos?", [sql(COUNT), Reply(text)]).ending.text == text
