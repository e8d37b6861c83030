import io
import re
import threading

import httpx
import openpyxl
import pytest

from prosa.client import ApiError
from prosa.events import Chart
from prosa.query.source import Source

BY_BRANCH = "SELECT filial, sum(valor) AS total FROM vendas GROUP BY 1 ORDER BY 2 DESC"
SECRET = "SELECT sum(margem) FROM vendas"
CLOSED = "Você não tem permissão para ler esses dados."


def board_of(user, *queries, title="Diretoria"):
    client = user.typed()
    board = client.create_board(title)
    return board.id, [client.pin(board.id, user.ask(query)["results"][0]["id"]).id for query in queries]


def test_each_card_runs_as_its_viewer_and_fails_alone(api, ana, sul):
    board, _ = board_of(ana, BY_BRANCH, SECRET, "SELECT salario FROM folha_sigilosa")
    assert (sul.get(f"/v1/boards/{board}").status_code, sul.typed().boards()) == (404, [])
    ana.typed().change_board(board, shared_with=[sul.name])
    assert [len(card.result.rows) for card in ana.typed().board(board).cards] == [4, 1, 1]
    shown = sul.get(f"/v1/boards/{board}").json()
    assert shown["cards"][0]["result"]["rows"] == [["Curitiba", "103"], ["São José", "20"]]
    # The role has a column with nearly that name, which a repair would have read instead.
    assert [sorted(card) for card in shown["cards"][1:]] == [["error", "id", "question"]] * 2
    assert (shown["owned"], shown["shared_with"]) == (False, [])
    assert [line.channel for line in api.store.audit.lines(user=sul.name)] == ["board"] * 3


def test_only_the_owner_changes_a_board_and_only_with_their_own_results(api, ana, sul):
    board, [card] = board_of(ana, BY_BRANCH)
    theirs = {"result_id": sul.ask("SELECT 1")["results"][0]["id"]}
    assert ana.post(f"/v1/boards/{board}/cards", json=theirs).status_code == 404
    changes = [
        ("PATCH", ""),
        ("DELETE", ""),
        ("POST", "/cards"),
        ("PATCH", f"/cards/{card}"),
        ("DELETE", f"/cards/{card}"),
    ]
    for status in (404, 403):
        assert {sul.request(m, f"/v1/boards/{board}{p}", json=theirs).status_code for m, p in changes} == {
            status
        }
        ana.typed().change_board(board, shared_with=[sul.name])
    with pytest.raises(ApiError, match="ninguém"):
        ana.typed().change_board(board, title="Outro", shared_with=["ninguém"])
    assert [summary.title for summary in sul.typed().boards()] == ["Diretoria"]
    api.store.users.remove(sul.name)
    assert api.user(sul.name).get(f"/v1/boards/{board}").status_code == 404


def test_cards_are_arranged_keep_their_chart_and_outlive_their_conversation(ana):
    board, [first, second] = board_of(ana, "SELECT 1", "SELECT 2")
    client, answer = ana.typed(), ana.ask(BY_BRANCH)
    share = Chart(kind="share", x=0, y=[1])
    assert ana.put(f"/v1/results/{answer['results'][0]['id']}/chart", json=share.model_dump()).is_success
    third = client.pin(board, answer["results"][0]["id"], "Por filial").id
    client.delete_conversation(answer["conversation_id"])
    client.change_board(board, card_order=[third, "gone", second])
    client.change_card(board, second, question="Dois")
    cards = client.board(board).cards
    assert [card.question for card in cards] == ["Por filial", "Dois", "SELECT 1"]
    assert cards[0].result.chart == share
    client.unpin(board, first)
    assert [(card.id, card.result) for card in client.board(board, run=False).cards] == [
        (third, None),
        (second, None),
    ]
    client.delete_board(board)
    assert client.boards() == []


def test_an_answer_is_shared_by_link_in_one_call_until_the_link_is_closed(ana, sul):
    answer = ana.ask(BY_BRANCH)
    assert sul.post(f"/v1/answers/{answer['id']}/share").status_code == 404
    board = ana.typed().share_answer(answer["id"])
    assert (len(sul.typed().board(board.id).cards[0].result.rows), sul.typed().boards()) == (2, [])
    assert httpx.get(f"{ana.url}/v1/boards/{board.id}", trust_env=False).status_code == 401
    ana.typed().change_board(board.id, shared_by_link=False)
    assert sul.get(f"/v1/boards/{board.id}").status_code == 404


def test_twelve_cards_run_in_at_most_two_waves(ana, monkeypatch):
    board, _ = board_of(ana, "SELECT 1")
    result = ana.ask("SELECT 2")["results"][0]["id"]
    for _ in range(11):
        ana.post(f"/v1/boards/{board}/cards", json={"result_id": result})
    six_at_once, run = threading.Barrier(6), Source.run

    def run_together(*arguments, **options):
        six_at_once.wait(20)
        return run(*arguments, **options)

    monkeypatch.setattr(Source, "run", run_together)
    assert [card.result.rows for card in ana.typed().board(board).cards] == [[[1]]] + [[[2]]] * 11


def test_the_report_is_one_file_in_which_text_stays_text(ana, sul):
    markup = "SELECT '<script>alert(1)</script>' AS \"<b>\", 5 AS n UNION ALL SELECT '<img src=x>', 7"
    board, _ = board_of(ana, BY_BRANCH, markup, SECRET, title="<i>Diretoria</i>")
    ana.typed().change_board(board, shared_with=[sul.name])
    link = sul.typed().board_link(board, "html").url
    html = httpx.get(ana.url + link, trust_env=False).text
    assert (html.count("<svg"), "São José" in html, "Manaus" in html) == (2, True, False)
    assert CLOSED in html
    assert not re.search(r"<(script|img|link|i|b)\b|href=|url\((?!#)", html)
    ana.typed().change_board(board, shared_with=[])
    assert httpx.get(ana.url + link, trust_env=False).status_code == 404


def test_the_workbook_has_every_row_of_each_card(ana, sul):
    board, _ = board_of(ana, "SELECT n /* [a]: ? */ FROM generate_series(1, 1200) n", SECRET)
    ana.typed().change_board(board, shared_with=[sul.name])
    sul.typed().export_board(board, "xlsx", file := io.BytesIO())
    numbers, failed, about = openpyxl.load_workbook(file)
    assert (numbers.max_row, numbers["A1201"].value, about.max_row) == (1201, 1200, 3)
    assert failed["A2"].value == CLOSED
    empty = ana.typed().create_board("Vazio").id
    assert all(
        ana.get(f"/v1/boards/{empty}/export?format={format}").is_success for format in ("html", "xlsx")
    )
