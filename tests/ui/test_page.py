"""The page in real Chromium, before the real API and a scripted model."""

import re

import openpyxl
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.providers import Reply, answering, sql
from tests.support.waiting import wait_until
from tests.ui.driving import ask, button, column, download, exchanges, sign_in, type_question

BY_SHOP = "SELECT loja, sum(valor) AS total FROM vendas GROUP BY 1 ORDER BY 2 DESC"


def test_an_answer_has_text_chart_table_and_sql_and_survives_a_reload(page, model, user):
    model.play(answering(BY_SHOP, "O **Centro** lidera."))
    exchange = ask(page, "vendas por loja")
    expect(exchange.locator(".prosa-answer strong")).to_have_text("Centro")
    expect(column(exchange, 1)).to_have_text(["1.500,50", "300,00", "20,00"])
    expect(exchange.locator(".mark-rect.role-mark path")).to_have_count(3)
    expect(exchange.locator("pre")).to_be_hidden()
    exchange.get_by_text("Ver o SQL").click()
    expect(exchange.locator("pre")).to_have_text(BY_SHOP)
    expect(page.get_by_text("Modo direto")).to_have_count(0)

    exchange.get_by_text("Linha", exact=True).click()
    expect(exchange.locator(".mark-line path")).to_have_count(1)
    exchange.get_by_text("Só tabela").click()
    expect(exchange.get_by_test_id("stVegaLiteChart")).to_have_count(0)

    expect(page).to_have_url(re.compile(r"/\?c=[\w-]+$"))
    assert user.token not in page.evaluate("JSON.stringify(localStorage)")
    page.reload()
    expect(column(exchanges(page), 0)).to_have_text(["Centro", "Batel", "Água Verde"])


def test_a_chart_says_which_of_several_measures_it_draws(page, model):
    model.play(answering("SELECT loja, id * id AS n, valor AS total FROM vendas ORDER BY 3 DESC"))
    expect(ask(page, "resumo").locator(".prosa-notice")).to_have_text("Total por Loja")


def test_each_figure_stands_level_with_its_bar(page, model):
    def middles(marks):
        return [box["y"] + box["height"] / 2 for box in (mark.bounding_box() for mark in marks.all())]

    model.play(answering("SELECT loja, 's' || n AS serie, n FROM vendas, generate_series(1, 4) n"))
    exchange = ask(page, "séries")
    bars, figures = (
        exchange.locator(".mark-rect.role-mark path"),
        exchange.locator(".mark-text.role-mark text"),
    )
    expect(figures).to_have_count(12)
    assert middles(figures) == pytest.approx(middles(bars), abs=1.5)


def test_a_table_keeps_every_digit_and_sorts_by_value(page, model):
    rows = """(9007199254740993, 'b', date '2026-01-31'), (NULL, 'Á', NULL), (10, 'C', '2026-02-01'),
              (9007199254740992, 'c', '2025-12-01'), (-9, NULL, '2026-01-02')"""
    model.play(answering(f"SELECT a AS n, b AS n, c AS n FROM (VALUES {rows}) v(a, b, c)"))
    exchange = ask(page, "números")
    headings = exchange.locator("th button")
    expect(headings).to_have_text(["N", "N", "N"])
    headings.nth(0).click()
    ascending = ["-9", "10", "9.007.199.254.740.992", "9.007.199.254.740.993"]
    expect(column(exchange, 0)).to_have_text([*ascending, "—"])
    headings.nth(0).click()
    expect(column(exchange, 0)).to_have_text([*reversed(ascending), "—"])
    headings.nth(1).click()
    expect(column(exchange, 1)).to_have_text(["Á", "b", "C", "c", "—"])
    headings.nth(2).click()
    expect(column(exchange, 2)).to_have_text(["01/12/2025", "02/01/2026", "31/01/2026", "01/02/2026", "—"])


def test_text_from_anywhere_stays_text(page, model, page_address):
    markup = (
        f"R$ 5 e R$ 6 $x$ ![i]({page_address}/i.png) <img src=/i.png> [l]({page_address}) `c` :red[r] :smile:"
    )
    query = f"""SELECT '{markup}' || n AS "<img src=/i.png>", n AS image FROM generate_series(1, 2) n"""
    model.play(answering(query, markup))
    exchange = ask(page, markup[:60])
    expect(exchange.locator(".prosa-question")).to_have_text(markup[:60])
    expect(exchange.locator(".prosa-answer")).to_have_text(markup.replace("`", ""))
    expect(column(exchange, 0)).to_have_text([f"{markup}1", f"{markup}2"])
    expect(exchange.locator("th")).to_have_text(["<img src=/i.png>", "Image"])
    expect(page.locator(".st-key-open_conversation")).to_contain_text(markup[:40])
    exchange.locator(".mark-rect.role-mark path").first.hover()
    expect(page.locator("#vg-tooltip-element")).to_contain_text(markup)
    expect(page.locator("img:not([src='logo.svg']), a[href^=http], .katex")).to_have_count(0)


def test_cut_rows_are_marked_and_downloads_hold_them_all_or_refuse(page, model):
    model.play(answering(lambda request: f"SELECT n FROM generate_series(1, {request.question}) n"))
    exchange = ask(page, "4000")
    expect(exchange.locator(".prosa-warning")).to_contain_text("só as primeiras 250")
    exchange.locator("th button").click(click_count=2)
    expect(column(exchange, 0).first).to_have_text("4.000")

    def scrolled_to_the_end():
        column(exchange, 0).last.scroll_into_view_if_needed()
        return column(exchange, 0).count() == 250

    wait_until(scrolled_to_the_end)
    assert len(download(page, "CSV").path().read_bytes().splitlines()) == 4001
    with download(page, "XLSX").path().open("rb") as file:
        assert openpyxl.load_workbook(file).active.max_row == 4001

    exchange = ask(page, "6000")
    button(exchange, "CSV").click()
    expect(exchange.get_by_role("alert")).to_contain_text("O arquivo passaria do limite")


def test_a_failure_keeps_its_cause_and_names_nothing_and_a_mended_error_goes(page, model):
    model.play([sql("SELECT segredo FROM nada"), Reply("segredo do provedor", status=400)])
    exchange = ask(page, "qual é?")
    expect(exchange.get_by_role("alert")).to_have_text(
        re.compile(r"Falha ao processar com o agente\.O modelo de IA não deu.*suporte: \w{8}")
    )
    assert "segredo" not in page.content()
    button(page, "Nova conversa").click()
    expect(exchanges(page)).to_have_count(0)
    page.go_back()
    expect(page.locator(".prosa-cause")).to_have_text("O modelo de IA não deu uma resposta.")

    model.play([sql("SELECT segredo FROM nada"), sql("SELECT 7 AS n"), Reply("| a |\n|---|\n| `7` |")])
    button(page, "Tentar de novo").click()
    expect(button(page, "Certa")).to_be_visible()
    expect(page.locator(".prosa-answer td code")).to_have_text("7")
    expect(page.get_by_text("A consulta cita uma tabela")).to_have_count(0)

    model.play(answering("SELECT sum(valor) AS total FROM vendas JOIN metas ON venda_id = vendas.id"))
    expect(ask(page, "total").locator(".prosa-number")).to_have_text("3.001,00")
    expect(page.locator(".prosa-warning")).to_be_visible()


def test_a_long_conversation_opens_at_its_end_and_can_be_deleted(open_tab, page_address, model, user):
    model.play(answering("SELECT 1 AS um"))
    conversation = None
    for number in range(12):
        conversation = user.ask(f"pergunta {number}", conversation_id=conversation)["conversation_id"]
    page = open_tab(f"{page_address}/#token={user.token}")
    button(page, "pergunta 0").click()
    expect(page.locator(".prosa-question")).to_have_text([f"pergunta {number}" for number in range(2, 12)])
    button(page, "Mostrar perguntas anteriores (2)").click()
    expect(page.locator(".prosa-question")).to_have_text([f"pergunta {number}" for number in range(12)])
    expect(button(page, "Mostrar perguntas anteriores")).to_have_count(0)
    button(page, "Renomear ou apagar conversa").click()
    button(page, "Apagar esta conversa de vez").click()
    expect(page.get_by_text("O que você quer saber?")).to_be_visible()
    assert user.typed().conversations() == []


def test_a_token_signs_in_until_signing_out_or_revocation(open_tab, page_address, api, user):
    page = open_tab(page_address)
    sign_in(page, "não é um token")
    expect(page.get_by_text("Este token não é válido")).to_be_visible()
    sign_in(page, user.token)
    expect(button(page, "Sair")).to_be_visible()
    session = page.evaluate("localStorage['prosa.session']")
    button(page, "Sair").click()
    expect(button(page, "Entrar")).to_be_visible()
    assert api.bearing(session).get("/v1/me").status_code == 401

    sign_in(page, user.token)
    expect(page.locator(".st-key-welcome button").first).to_be_visible()
    api.store.users.remove(user.name)
    type_question(page, "olá")
    expect(page.get_by_text("Este token não é válido")).to_be_visible()


def test_another_site_cannot_connect_to_the_page(page_address):
    with pytest.raises(InvalidStatus, match="403"):
        connect(
            f"{page_address.replace('http', 'ws')}/_stcore/stream", origin="http://127.0.0.1:1", proxy=None
        )
