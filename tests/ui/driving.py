"""Starting `prosa chat`, and using its page as a person would."""

import os
import re
import subprocess
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.support.commands import PROSA

expect.set_options(timeout=30_000)


@contextmanager
def chat_process(*arguments, **env):
    """The process has the printed `link`, and the `address` in it."""
    command = [*PROSA, "chat", *arguments]
    with subprocess.Popen(command, env=os.environ | env, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.link, process.address = re.search(
                r"((http://[\d.:]+)\S*)", process.stdout.readline()
            ).group(1, 2)
            yield process
        finally:
            process.kill()


def button(page, name):
    return page.get_by_role("button", name=name)


def type_question(page, question):
    box = page.get_by_test_id("stChatInputTextArea")
    box.fill(question)
    box.press("Enter")


def exchanges(page):
    return page.locator('[class*="st-key-exchange_"]')


def ask(page, question):
    """Returns the finished exchange."""
    expect(page.get_by_test_id("stChatInputTextArea")).to_be_visible()
    place = exchanges(page).count()
    type_question(page, question)
    exchange = exchanges(page).nth(place)
    expect(exchange.locator(".prosa-answer, .prosa-failure")).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    return exchange


def column(exchange, place):
    return exchange.locator(f"tbody td:nth-child({place + 1})")


def download(page, name):
    with page.expect_download() as started:
        button(page, name).last.click()
    return started.value


def toast(page, text):
    return page.get_by_test_id("stToast").filter(has_text=text).first


def close_panel(page):
    page.get_by_role("dialog").get_by_label("Close").click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def sign_in(page, token):
    page.get_by_role("textbox", name="Token de acesso").fill(token)
    button(page, "Entrar").click()


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()
