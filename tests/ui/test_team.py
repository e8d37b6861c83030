"""The team's screens: verdicts, the curators' page and boards."""

import re

from playwright.sync_api import expect

from tests.support.postgres import run_sql
from tests.support.providers import answering
from tests.ui.driving import ask, button, choose, close_panel, column, download, exchanges, toast

BY_SHOP = "SELECT loja, sum(valor) AS total FROM vendas GROUP BY 1 ORDER BY 2 DESC"


def press(page, name, key="Tab"):
    """By keyboard alone: moves the focus until it is on this button, which must show it, and presses it."""
    target = button(page, name).last
    expect(target).to_be_visible()
    for _ in range(40):
        if target.evaluate("button => button.matches(':focus-visible')"):
            return page.keyboard.press("Enter")
        page.keyboard.press(key)
    raise AssertionError(f"{key} never reaches {name}")


def test_by_keyboard_a_follow_up_is_marked_as_a_whole_question_replayed_and_unmarked(page, model, user):
    def say(question, answers):
        expect(page.get_by_test_id("stChatInputTextArea")).to_be_focused()
        page.keyboard.insert_text(question)
        page.keyboard.press("Enter")
        expect(button(page, "Fixar")).to_have_count(answers)

    model.play(answering(BY_SHOP))
    say("quais lojas venderam?", 1)
    say("quanto?", 2)
    press(page, "Certa", "Shift+Tab")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("confira se diz tudo sozinha")
    expect(dialog.get_by_label("Pergunta que será guardada")).to_be_focused()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text("Quanto vendeu cada loja?")
    press(page, "Marcar como certa")
    expect(toast(page, "esta pergunta rodará esta mesma consulta")).to_be_visible()
    assert [mark.question for mark in user.typed().marks()] == ["Quanto vendeu cada loja?"]

    model.play([])
    say("quanto vendeu cada loja", 3)
    expect(exchanges(page).last).to_contain_text("Consulta já marcada como certa")
    press(page, "Desmarcar", "Shift+Tab")
    expect(button(page, "Desmarcar")).to_have_count(0)
    assert user.typed().marks() == []
    press(page, "Ajuda", "Shift+Tab")
    expect(page.get_by_role("heading", name="O que fica guardado")).to_be_visible()
    page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)


def test_a_wrong_answer_reaches_a_curator_who_mends_it_for_everyone(
    open_tab, page, page_address, api, model, user
):
    question = "qual a venda <b>típica</b>?"
    model.play(answering("SELECT max(valor) AS valor FROM vendas", "Texto reservado."))
    button(ask(page, question), "Está errada").click()
    expect(page.get_by_role("dialog")).to_contain_text("Nunca veem as linhas")
    page.get_by_label("O que está errado?").fill("É a *menor*")
    button(page, "Enviar").click()
    expect(button(page, "Marcada como errada")).to_be_visible()
    expect(button(page, "Revisões")).to_have_count(0)

    curator = open_tab(f"{page_address}/?view=reviews#token={api.store.users.add('curadora', curator=True)}")
    review = curator.locator('[class*="st-key-entry_"]').filter(has_text=question)
    expect(review.locator(".prosa-comment")).to_have_text("É a *menor*")
    button(review, "Revisar").click()
    editor = curator.get_by_role("textbox", name="SQL")
    expect(editor).to_have_value("SELECT max(valor) AS valor FROM vendas")
    assert not re.search("Texto reservado|1.500", curator.locator("body").inner_text())
    editor.fill("DELETE FROM vendas")
    button(curator, "Publicar para a equipe").click()
    expect(curator.get_by_role("alert")).to_contain_text("recusada pelas regras")
    editor.fill("SELECT min(valor) AS valor FROM vendas")
    button(curator, "Rodar").click()
    expect(curator.locator(".prosa-number")).to_contain_text("20")
    button(curator, "Publicar para a equipe").click()
    expect(toast(curator, "Publicada.")).to_be_visible()
    expect(review).to_have_count(0)

    model.play([])
    expect(ask(page, question).locator(".prosa-number")).to_contain_text("20")
    curator.get_by_text("Publicadas").click()
    button(review, "Retirar").click()
    button(curator, "Retirar de toda a equipe").click()
    expect(review).to_have_count(0)


def test_a_board_is_pinned_to_arranged_shared_exported_and_subscribed_to(
    open_tab, page_address, api, model, shop_url
):
    owner = api.bearing(api.store.users.add("dona", email="dona@example.com"), "dona")
    colleague = api.user("colega")
    run_sql(shop_url, "CREATE TABLE efemera AS SELECT 41 AS n")
    page = open_tab(f"{page_address}/#token={owner.token}")
    model.play(answering(lambda request: BY_SHOP if "loja" in request.question else "SELECT n FROM efemera"))
    button(ask(page, "vendas por loja"), "Fixar").click()
    page.get_by_label("Novo painel").fill("Semana *1*")
    button(page, "Criar e fixar").click()
    expect(toast(page, "Fixada em “Semana *1*”.")).to_be_visible()
    button(ask(page, "qual o número da efêmera?"), "Fixar").click()
    button(page, "Semana *1*").click()
    expect(page.get_by_role("dialog")).to_have_count(0)

    button(exchanges(page).first, "Compartilhar").click()
    link = page.get_by_role("dialog").locator("pre").inner_text()
    viewer = open_tab(f"{link}#token={colleague.token}")
    expect(column(viewer, 0)).to_have_text(["Centro", "Batel", "Água Verde"])
    expect(button(viewer, "Organizar")).to_have_count(0)
    page.get_by_text("Qualquer usuário com o link").click()
    expect(page.get_by_label("Qualquer usuário com o link")).not_to_be_checked()
    close_panel(page)
    button(viewer, "Atualizar").click()
    expect(viewer.get_by_text("não foi compartilhado com você")).to_be_visible()

    button(page, "Painéis").click()
    button(page, "Semana *1*").click()
    expect(page.locator(".prosa-number")).to_have_text("41")
    button(page, "Organizar").click()
    button(page, "Subir").click()
    expect(page.get_by_label("Título do cartão").first).to_have_value("qual o número da efêmera?")
    close_panel(page)
    expect(page.locator(".prosa-card")).to_have_text(["qual o número da efêmera?", "vendas por loja"])
    button(page, "Compartilhar").click()
    choose(page, "Pessoas", "colega")
    close_panel(page)
    button(page, "Receber por e-mail").click()
    page.get_by_text("Toda segunda-feira").click()
    button(page, "Salvar").click()
    expect(page.get_by_text("próximo e-mail em")).to_be_visible()
    assert "Água Verde" in download(page, "HTML").path().read_text()

    run_sql(shop_url, "DROP TABLE efemera")
    [subscription] = api.store.subscriptions.of("dona").values()
    assert subscription.frequency == "weekly"
    api.store.subscriptions.advance(subscription, subscription.due_at, "refused")
    button(page, "Atualizar").click()
    expect(page.locator(".prosa-failure")).to_contain_text(
        ["recusou o último relatório", "calcular este cartão"]
    )
    expect(column(page, 0)).to_have_count(3)
    button(viewer, "Painéis").click()
    expect(button(viewer, "Semana *1*")).to_be_visible()
