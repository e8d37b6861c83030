"""`prosa chat` as a new user runs it."""

import re
import signal
import socket
from contextlib import ExitStack, suppress

import psutil
import pytest
from playwright.sync_api import expect

from prosa.api import running
from tests.support.commands import run_prosa
from tests.support.waiting import wait_until
from tests.ui.driving import ask, button, chat_process, column, exchanges


def test_the_demo_answers_with_no_key_and_leaves_nothing_behind(open_tab):
    with chat_process("--demo", "--no-browser", "--port=0") as process:
        page = open_tab(process.link)
        expect(page.get_by_text("Modo direto")).to_be_visible()
        expect(page).to_have_url(f"{process.address}/")
        exchange = ask(page, "quais os 3 produtos mais vendidos no ecommerce?")
        expect(column(exchange, 0)).to_have_text(
            ["Fone de Ouvido Bluetooth", "Camiseta Básica", "Café Especial"]
        )
        expect(exchange.locator(".mark-rect.role-mark path")).to_have_count(3)

        declined = ask(page, "clientes por cidadi")
        expect(declined).to_contain_text("LLM_MODEL")
        expect(declined).not_to_contain_text(re.compile(r"\n- "))
        button(declined, "clientes por cidade").click()
        expect(exchanges(page).nth(2).get_by_text("Ver o SQL")).to_be_visible()

        # The printed link serves a second browser too.
        other = open_tab(process.link, color_scheme="dark")
        other.locator(".st-key-welcome button").first.click()
        expect(other.get_by_text("Ver o SQL")).to_be_visible()
        expect(other.get_by_test_id("stApp")).to_have_css("background-color", "rgb(18, 23, 24)")

        sockets = psutil.Process(process.pid).net_connections()
        assert {end.ip for each in sockets for end in (each.laddr, each.raddr) if end} == {"127.0.0.1"}
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
        assert children
        assert psutil.wait_procs(children, 30)[1] == []


def test_a_busy_port_is_passed_over_and_the_browser_gets_a_link_that_works_once(open_tab, shop_url, tmp_path):
    opened, program = tmp_path / "opened", tmp_path / "browser"
    program.write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    program.chmod(0o700)
    with socket.socket() as squatter:
        with suppress(OSError):  # busy already
            squatter.bind(("127.0.0.1", 8501))
            squatter.listen()
        with chat_process("--db", shop_url, BROWSER=str(program), PROSA_LANG="en") as process:
            assert not process.address.endswith(":8501")
            link = wait_until(lambda: opened.exists() and opened.read_text().strip())
            page = open_tab(link)
            exchange = ask(page, "total valor by loja")
            expect(exchange.locator("tbody")).to_contain_text("1,500.50")
            button(page, "Help").click()
            expect(page.get_by_role("heading", name="What is remembered")).to_be_visible()
            expect(open_tab(link).get_by_text("This token is not valid")).to_be_visible()

            process.send_signal(signal.SIGHUP)
            assert process.wait(60) == 0


def test_the_page_says_so_when_its_api_is_gone_and_recovers_with_it(open_tab, api, user):
    with ExitStack() as first_api:
        url = first_api.enter_context(running(api.application))
        with chat_process("--api", url, "--port=0", "--no-browser") as process:
            page = open_tab(f"{process.address}/#token={user.token}")
            expect(button(page, "Sair")).to_be_visible()
            first_api.close()
            page.reload()
            expect(page.get_by_role("alert")).to_have_text("Não foi possível falar com o servidor.")
            with running(api.application, port=int(url.rpartition(":")[2])):
                button(page, "Tentar de novo").click()
                expect(button(page, "Sair")).to_be_visible()
            process.terminate()
            assert "Traceback" not in process.stdout.read()


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ([], "No database was given"),
        (["--api", "not a url"], "No Prosa API answers"),
        (["--api", "http://127.0.0.1:1", "--demo"], "--api was given with a database"),
    ],
)
def test_a_mistake_gets_one_line(arguments, advice):
    ended = run_prosa("chat", "--no-browser", *arguments)
    assert ended.returncode == 1
    assert re.fullmatch(f"prosa: {advice}.*\n", ended.stderr)
