"""What a user waits for on starting Prosa, as the catalog grows."""

import json
import subprocess
import sys
import time
from collections import defaultdict
from statistics import median

import httpx

from benchmarks.conversation import prosa_script, question
from benchmarks.lab import PROSA
from benchmarks.programs import Program, prosa_mcp
from benchmarks.report import print_table
from tests.support.providers import ScriptedModel


def run(lab):
    rows = defaultdict(dict)
    with ScriptedModel(prosa_script(), record=False) as model:
        for tables in lab.catalog_sizes:
            url, repeats = lab.shop(tables), lab.size(3, quick=1)
            runs = [dict(_seconds(lab, url, model)) for _ in range(repeats)]
            for name in runs[0]:
                rows[name][f"{tables:,} tables"] = median(seconds[name] for seconds in runs)
    print_table("Seconds", rows)


def _seconds(lab, url, model):
    yield "`prosa ask`, no model", _ask(lab, url, "quantos customers?", "direct")
    yield "`prosa ask`, 0 ms model", _ask(lab, url, question(lab.fresh_number()), "model", **model.env)
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", "import crewai"], env=lab.environment(HOME=str(lab.folder)), check=True
    )
    yield "Importing CrewAI alone", time.perf_counter() - started

    with Program(lab, [PROSA, "chat", "--db", url, "--port=0", "--no-browser"], **model.env) as chat:
        httpx.get(chat.receive_url(), trust_env=False, verify=False).raise_for_status()
        yield "`prosa chat` to its page being served", time.perf_counter() - chat.started

    with prosa_mcp(lab, url) as server:
        yield "`prosa mcp` to tools/list", server.start_ms / 1000
        first = server.call("executar_sql", sql="SELECT name FROM products WHERE id = 1")
        assert "Produto 1" in first.text, first.text
        yield "First query, which loads the catalog", first.ms / 1000


def _ask(lab, url, text, source, **env):
    started = time.perf_counter()
    answer = json.loads(lab.prosa("ask", text, "--json", "--db", url, **env))
    assert (answer["source"], len(answer["results"])) == (source, 1), answer
    return time.perf_counter() - started
