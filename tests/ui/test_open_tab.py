"""What happens in a tab that stays open: stopping, moving about, and other tabs' doings."""

import re

from playwright.sync_api import expect

from prosa.ui.desk import Desk
from prosa.ui.thread import Thread
from tests.support.postgres import ENDLESS, endless_queries
from tests.support.providers import Reply, answering, call, sql
from tests.support.waiting import wait_until
from tests.ui.driving import ask, button, close_panel, column, download, exchanges, toast, type_question

BY_SHOP = "SELECT loja, sum(valor) AS total FROM vendas GROUP BY 1 ORDER BY 2 DESC"
MEMORY_PANEL = "O que o Prosa guarda sobre você"


def test_an_answer_on_its_way_survives_clicks_and_a_reload_and_stop_ends_it_alone(page, model, user):
    model.play(
        [
            sql(BY_SHOP),
            Reply("O Centro lidera. " * 5, chunk_delay=0.05, stall=True),
            sql("SELECT 2 AS n"),
            Reply("Dois."),
        ]
    )
    type_question(page, "vendas por loja")
    expect(page.locator(".prosa-answer")).to_contain_text("O Centro lidera.")
    writing = model.requests[-1]
    assert b"Centro" in download(page, "CSV").path().read_bytes()
    page.get_by_text("Só tabela").click()
    expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(0)

    listed = button(page.get_by_test_id("stSidebar"), "vendas por loja")
    listed.click()
    button(page, "Nova conversa").click()
    expect(exchanges(page)).to_have_count(0)
    listed.click()
    expect(page).to_have_url(re.compile(r"\?c="))
    page.reload()
    expect(column(exchanges(page), 0)).to_have_count(3)
    expect(button(page, "Parar")).to_be_in_viewport()
    assert not writing.client_left.is_set()

    type_question(page, "e agora?")
    expect(page.get_by_text("Aguardando a resposta anterior")).to_be_visible()
    button(page, "Parar").click()
    expect(page.get_by_text("Resposta interrompida.")).to_be_visible()
    expect(page.get_by_text("Dois.")).to_be_visible()
    assert writing.client_left.wait(30)
    assert "vendas por loja" in model.requests[-2].text
    expect(button(page, "Parar")).to_have_count(0)
    [summary] = user.typed().conversations()
    turns = user.typed().conversation(summary.id).turns
    assert [(turn.question, len(turn.results)) for turn in turns] == [("vendas por loja", 1), ("e agora?", 1)]


def test_a_silent_model_is_counted_and_the_question_after_a_stop_follows_it(page, model):
    model.play([Reply(stall=True), sql(BY_SHOP), Reply("Pronto.")])
    type_question(page, "quanto vendeu cada loja?")
    expect(page.locator(".prosa-progress")).to_have_text(re.compile(r"… \d+ s$"))
    button(page, "Parar").click()
    expect(ask(page, "e agora?")).to_contain_text("Pronto.")
    assert "quanto vendeu cada loja?" in model.requests[-2].text


def test_the_query_ends_when_the_last_tab_does_not_come_back(model, user, shop_url):
    model.play([sql(ENDLESS)])
    desk, thread = Desk(patience_seconds=0.05), Thread(user.typed())
    desk.tab_came()
    thread.ask("conte tudo")
    desk.hold(thread)
    wait_until(lambda: endless_queries(shop_url))
    desk.tab_left()
    wait_until(lambda: not endless_queries(shop_url))


def test_conversations_are_dated_searched_and_renamed_and_one_removed_elsewhere_spoils_nothing(
    open_tab, page_address, model, user
):
    model.play(answering("SELECT 1 AS um"))
    first = user.ask("primeira")["conversation_id"]
    mark = user.typed().mark(user.ask("e em São Paulo?", conversation_id=first)["id"])
    second, third = (user.ask(question)["conversation_id"] for question in ("segunda", "terceira"))
    page = open_tab(f"{page_address}/#token={user.token}")
    listed = page.locator('[class*="st-key-conversation_"]')
    expect(page.locator(".st-key-conversations .prosa-heading")).to_have_text(["Hoje"])
    page.get_by_label("Buscar nas conversas").fill("sao paulo")
    expect(listed).to_have_text(["primeira"])
    listed.click()
    expect(page.get_by_text("Certa, mas não será repetida")).to_be_visible()
    user.typed().unmark(mark.id)
    button(page, "Desmarcar").click()
    expect(button(page, "Desmarcar")).to_have_count(0)
    button(page, "Renomear ou apagar conversa").click()
    page.get_by_label("Título").fill("Lojas *SP*")
    page.get_by_label("Título").press("Enter")
    expect(listed).to_have_text(["Lojas *SP*"])
    page.get_by_label("Buscar nas conversas").fill("")
    button(page, "segunda").click()
    expect(page).to_have_url(re.compile(second))
    page.go_back()
    expect(page.locator(".prosa-question")).to_have_text(["primeira", "e em São Paulo?"])
    page.go_forward()
    expect(page.locator(".prosa-question")).to_have_text(["segunda"])

    user.typed().delete_conversation(second)
    expect(ask(page, "quarta").get_by_role("alert")).to_contain_text("Esta conversa foi apagada")
    button(page, "Tentar de novo").click()
    expect(exchanges(page).last.locator(".prosa-number")).to_have_text("1")
    expect(button(page, "Parar")).to_have_count(0)
    button(page, "terceira").click()
    expect(page.locator(".prosa-question")).to_have_text(["terceira"])
    user.typed().delete_conversation(third)
    button(page, "Renomear ou apagar conversa").click()
    button(page, "Apagar esta conversa de vez").click()
    expect(toast(page, "já tinha sido removido")).to_be_visible()
    expect(page.get_by_text("O que você quer saber?")).to_be_visible()


def test_on_a_phone_memory_saves_only_what_was_edited_and_asks_before_erasing(
    open_tab, page_address, model, user
):
    model.play([call("gravar_memoria", field="cargo", value="*Gerente*"), Reply("Anotado.")])
    user.typed().update_memory({"nome_tratamento": "Ana"})
    page = open_tab(f"{page_address}/#token={user.token}", viewport={"width": 390, "height": 660})
    expect(ask(page, "sou gerente")).to_contain_text("Cargo: *Gerente*")
    page.get_by_test_id("stExpandSidebarButton").click()
    button(page, MEMORY_PANEL).click()
    expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
    expect(page.get_by_label("Cargo")).to_have_value("*Gerente*")

    page.get_by_label("Preferências").fill("ç" * 2001)
    expect(page.locator("[data-over]")).to_have_attribute("data-count", "2001 / 2000")
    button(page, "Salvar").click()
    expect(toast(page, "Nada foi salvo")).to_be_in_viewport()
    user.typed().update_memory({"cargo": "Diretora", "nome_tratamento": None})
    page.get_by_label("Preferências").fill("ç" * 2000)
    button(page, "Salvar").click()
    expect(toast(page, "Memória salva.")).to_be_in_viewport()
    expect(page.get_by_label("Cargo").first).to_have_value("Diretora")  # The old form leaves a moment later.
    assert user.typed().memory() == {"cargo": "Diretora", "preferencias": "ç" * 2000}

    button(page, "Apagar os cinco campos").click()
    assert user.typed().memory()
    button(page, "Apagar a memória de vez").click()
    expect(page.get_by_label("Cargo").first).to_have_value("")
    assert not user.typed().memory()
    close_panel(page)
