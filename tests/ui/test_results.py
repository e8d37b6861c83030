from playwright.sync_api import expect

from tests.support.providers import answering
from tests.ui.driving import ask, button, column, exchanges


def test_a_cut_table_is_sorted_by_the_database_and_a_chosen_chart_is_kept(page, model):
    model.play(answering("SELECT n AS valor FROM generate_series(1, 900) n"))
    cut = ask(page, "valores")
    for first in ("1", "900"):
        button(cut, "Valor").click()
        expect(cut.locator("th[aria-sort]")).to_have_count(1)
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        expect(column(cut, 0).first).to_have_text(first)
    with page.expect_download() as download:
        button(cut, "CSV").click()
    assert download.value.path().read_text(encoding="utf-8-sig").split()[:3] == ["valor", "900", "899"]

    model.play(answering("SELECT loja, sum(valor) AS total, count(*) AS vendas FROM vendas GROUP BY 1"))
    ask(page, "total por loja").get_by_text("Pizza", exact=True).click()
    expect(exchanges(page).last.locator(".mark-arc path")).to_have_count(3)
    page.reload()
    expect(exchanges(page).last.locator(".mark-arc path")).to_have_count(3)
