import socket

import pytest
from playwright.sync_api import sync_playwright

from tests.support.api import serving
from tests.support.postgres import create_database
from tests.support.programs import require_program
from tests.support.providers import ScriptedModel
from tests.ui.driving import chat_process

SHOP = """
CREATE TABLE vendas (id int PRIMARY KEY, loja text, valor numeric(12, 2), dia date);
COMMENT ON TABLE vendas IS 'Uma venda por linha';
COMMENT ON COLUMN vendas.valor IS '<b>Em reais</b>';
INSERT INTO vendas VALUES
    (1, 'Centro', 1500.5, '2026-01-31'), (2, 'Água Verde', 20, '2026-02-01'), (3, 'Batel', 300, '2025-12-25');
CREATE TABLE metas (venda_id int REFERENCES vendas, alvo int);
INSERT INTO metas VALUES (1, 5), (1, 6);
"""
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


# Playwright keeps an event loop running in this thread, which other modules' tests could not live with.
@pytest.fixture(scope="module")
def browser():
    program = require_program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)


@pytest.fixture
def open_tab(browser):
    """`open_tab(url)` gives a page in a fresh profile, which must ask nothing of any other address."""
    opened, requested = [], []

    def open_tab(url, **options):
        context = browser.new_context(**options)
        context.on("request", lambda request: requested.append((request.url, "/".join(url.split("/")[:3]))))
        opened.append(context)
        page = context.new_page()
        page.goto(url)
        return page

    yield open_tab
    for context in opened:
        context.close()
    assert [url for url, origin in requested if not url.removeprefix("blob:").startswith(f"{origin}/")] == []


@pytest.fixture(scope="session")
def shop_url(server):
    return create_database(server, SHOP)


@pytest.fixture(scope="session")
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture(scope="session")
def api(shop_url, model, tmp_path_factory):
    limits = {"prosa_max_rows": 250, "prosa_export_max_rows": 5000, "pg_statement_timeout_ms": 120_000}
    home = tmp_path_factory.mktemp("home")
    # No report falls due in these tests, so the mail server only holds its port.
    with socket.create_server(("127.0.0.1", 0)) as mail:
        limits["prosa_smtp_url"] = f"smtp://127.0.0.1:{mail.getsockname()[1]}"
        with serving([f"loja={shop_url}"], prosa_home=home, **limits, **model.settings) as served:
            yield served


@pytest.fixture(scope="session")
def page_address(api, tmp_path_factory):
    home = str(tmp_path_factory.mktemp("page"))
    with chat_process("--api", api.url, "--port=0", "--no-browser", PROSA_HOME=home) as process:
        yield process.address


@pytest.fixture
def user(api):
    return api.user()


@pytest.fixture
def page(open_tab, page_address, user):
    return open_tab(f"{page_address}/#token={user.token}")
