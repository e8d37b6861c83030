"""The page as a team has it: two databases, behind the docs' TLS proxy, on a server that restarts."""

import re
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from tests.support.api import serving
from tests.support.postgres import create_database
from tests.support.programs import require_program
from tests.support.providers import answering
from tests.support.waiting import wait_until
from tests.ui.driving import (
    ask,
    button,
    chat_process,
    choose,
    close_panel,
    download,
    exchanges,
    sign_in,
    toast,
    type_question,
)

DOCS = Path(__file__).parents[2] / "docs" / "team.md"
TOTAL = "SELECT sum(valor) AS total FROM vendas"
NOTES = """
database: sul
tables:
  vendas:
    columns:
      valor: {synonyms: [montante]}
metrics:
  faturamento: {table: vendas, sql: sum(valor), synonyms: [receita]}
"""


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def nginx(folder, upstream):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1"
    files = ["-keyout", folder / "prosa.key", "-out", folder / "prosa.crt"]
    subprocess.run([require_program("openssl"), *request.split(), *files], check=True, capture_output=True)
    site = re.search(r"```nginx\n(.*?)```", DOCS.read_text(), re.DOTALL)[1]
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}").replace("/etc/ssl", str(folder))
    site = site.replace("http://127.0.0.1:8501", upstream)
    paths = "".join(f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ {paths} {site} }}"
    )
    with subprocess.Popen(
        [require_program("nginx"), "-p", folder, "-e", "error.log", "-c", "nginx.conf"]
    ) as proxy:
        try:
            wait_until(lambda: is_listening(port))
            yield f"https://127.0.0.1:{port}"
        finally:
            proxy.kill()


class Deployment:
    def __init__(self, api, folder, cleanup):
        self.api, self._folder, self._cleanup, self._port = api, folder, cleanup, "0"
        self.start()
        self.address = cleanup.enter_context(nginx(folder, self._process.address))

    def start(self):
        command = chat_process(
            "--api", self.api.url, "--port", self._port, "--no-browser", PROSA_HOME=str(self._folder)
        )
        self._process = self._cleanup.enter_context(command)
        self._port = self._process.address.rpartition(":")[2]

    def freeze(self):
        """Its connections stay open and carry nothing, as when the network is cut."""
        psutil.Process(self._process.pid).suspend()

    def stop(self):
        self._process.kill()
        self._process.wait()


@pytest.fixture(scope="module")
def deployed(server, model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("deployed")
    (folder / "notes").mkdir()
    (folder / "notes" / "schema_sul.yaml").write_text(NOTES)
    urls = [
        f"{name}={create_database(server, f'CREATE TABLE vendas AS SELECT {total} AS valor')}"
        for name, total in (("norte", 6000), ("sul", 600))
    ]
    with (
        serving(urls, prosa_home=folder / "home", prosa_notes=folder / "notes", **model.settings) as api,
        ExitStack() as cleanup,
    ):
        yield Deployment(api, folder, cleanup)


def another_tab(page, url):
    tab = page.context.new_page()
    tab.goto(url)
    return tab


def test_a_browser_has_one_user_and_a_restart_loses_neither_them_nor_their_work(open_tab, deployed, model):
    ana, bia = deployed.api.user("ana"), deployed.api.user("bia")
    link = f"{deployed.address}/#token={ana.token}"
    page = open_tab(link, ignore_https_errors=True)
    expect(button(page, "Sair")).to_contain_text("ana")
    other = another_tab(page, link)
    expect(button(other, "Sair")).to_contain_text("ana")
    other.goto(f"{deployed.address}/#token=morto")
    expect(other.get_by_role("alert")).to_contain_text("Este token não é válido")
    other.goto(link)
    button(other, "Sair").click()
    sign_in(page, bia.token)
    expect(button(other, "Sair")).to_contain_text("bia")
    button(other, "O que o Prosa guarda").click()
    other.get_by_label("Cargo").fill("Gerente")

    model.play(answering(TOTAL))
    choose(page, "Banco de dados", "sul")
    expect(page).to_have_url(re.compile("db=sul"))
    expect(ask(page, "total").locator(".prosa-number")).to_have_text("600")
    deployed.freeze()
    type_question(page, "e de novo?")
    deployed.stop()
    expect(page.locator(".prosa-banner")).to_contain_text("Não foi possível falar com o servidor")
    page.get_by_text("Connection error").wait_for(state="attached")
    expect(page.get_by_text("Connection error")).to_be_hidden()
    deployed.start()

    expect(page.locator(".prosa-banner")).to_contain_text("pode não ter chegado")
    expect(page.get_by_test_id("stChatInputTextArea")).to_have_value("e de novo?")
    page.get_by_test_id("stChatInputTextArea").press("Enter")
    expect(page.locator(".prosa-number")).to_have_text(["600", "600"])
    assert b"600" in download(page, "CSV").path().read_bytes()
    button(other, "Salvar").click()
    expect(toast(other, "Memória salva.")).to_be_visible()
    assert bia.typed().memory()["cargo"] == "Gerente"
    button(page, "Nova conversa").dblclick()
    expect(exchanges(page)).to_have_count(0)
    expect(button(page, "Sair")).to_contain_text("bia")
    button(page, "Sair").click()
    expect(button(other, "Entrar")).to_be_visible()


def test_a_reopened_conversation_keeps_its_database_and_the_search_covers_them_all(open_tab, deployed, model):
    user = deployed.api.user()
    model.play(answering(TOTAL))
    user.ask("total do ano", database="sul")
    page = open_tab(f"{deployed.address}/#token={user.token}", ignore_https_errors=True)
    button(page, "Tabelas e colunas").click()
    panel = page.get_by_role("dialog")
    expect(panel.locator(".prosa-heading")).to_have_text(["norte", "sul"])
    page.get_by_label("Buscar tabela ou coluna").fill("montante")
    expect(panel.locator(".prosa-heading")).to_have_text(["sul"])
    page.get_by_label("Buscar tabela ou coluna").fill("receita")
    expect(panel.locator(".prosa-name")).to_have_text(["faturamento"])
    close_panel(page)

    button(page, "total do ano").click()
    expect(page.get_by_role("combobox", name="Banco de dados")).to_have_value("sul")
    expect(ask(page, "e agora?").locator(".prosa-number")).to_have_text("600")
    choose(page, "Banco de dados", "norte")
    expect(ask(page, "e neste?").locator(".prosa-number")).to_have_text("6.000")
