"""The page in real Chromium, with a long conversation open."""

import shutil
import time
from statistics import median

from playwright.sync_api import expect, sync_playwright

from benchmarks.conversation import prosa_script, question
from benchmarks.lab import PROSA
from benchmarks.programs import Program, ProsaServer
from benchmarks.report import print_table
from prosa.client import Client
from tests.support.providers import ScriptedModel
from tests.ui.conftest import CHROMIUM_FLAGS
from tests.ui.driving import type_question

# Asked at every frame. A locator would wait up to half a second between its looks.
IS_DRAWN = """text => document.querySelector("[data-test-script-state=notRunning]")
    && [...document.querySelectorAll("[class*=st-key-exchange_]")].some(
        exchange => exchange.textContent.includes(text) && exchange.querySelector(".prosa-answer"))"""


def run(lab):
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        print("\nNot measured: Chromium is not on PATH.")
        return
    with (
        ScriptedModel(prosa_script(), record=False) as model,
        ProsaServer(lab, lab.shop(), model) as api,
        Program(lab, [PROSA, "chat", "--api", api.url, "--port=0", "--no-browser"]) as chat,
        sync_playwright() as playwright,
    ):
        address = chat.receive_url()
        browser = playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)
        rows = {}
        for turns in lab.size((5, 50, 500), quick=(2, 12)):
            token = lab.new_token()
            _converse(lab, api.url, token, turns)
            with browser.new_context() as profile:
                page = profile.new_page()
                page.goto(f"{address}/#token={token}")
                rows[f"{turns} turns"] = _use(lab, page, chat)
    print_table("Page", rows)


def _converse(lab, url, token, turns):
    conversation_id = None
    with Client(url, token) as client:
        for _ in range(turns):
            conversation_id = client.ask(
                question(lab.fresh_number()), conversation_id=conversation_id
            ).conversation_id


def _use(lab, page, chat):
    past = page.get_by_test_id("stSidebar").get_by_role("button", name="Quais os 3 produtos")
    expect(past.first).to_be_visible()
    opening = _until_drawn(page, past.first.click, "")
    cpu_before, times = chat.cpu_ms(), []
    for _ in range(lab.size(5, quick=2)):
        text = question(lab.fresh_number())
        times.append(_until_drawn(page, lambda text=text: type_question(page, text), text))
    return {
        "Open the conversation, ms": opening,
        "Ask and redraw, 0 ms model, ms": median(times),
        "Page server's CPU for that, ms": (chat.cpu_ms() - cpu_before) / len(times),
    }


def _until_drawn(page, act, text):
    started = time.perf_counter()
    act()
    page.wait_for_function(IS_DRAWN, arg=text)
    return 1000 * (time.perf_counter() - started)
