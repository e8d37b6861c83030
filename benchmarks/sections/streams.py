"""Many streamed questions at once against one, with a model that takes 1 s a call."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from statistics import median

from benchmarks.conversation import prosa_script, question
from benchmarks.programs import ProsaServer
from benchmarks.report import print_table
from prosa.client import Client
from tests.support.providers import ScriptedModel


def run(lab):
    with (
        ScriptedModel(prosa_script(delay=1), record=False) as model,
        ProsaServer(lab, lab.shop(), model) as server,
        ExitStack() as cleanup,
    ):
        tokens = [server.token, *(lab.new_token() for _ in range(3))]
        clients = [
            cleanup.enter_context(Client(server.url, token)) for token in tokens * lab.size(25, quick=3)
        ]
        _at_once(lab, clients[:1])
        rows, alone = {}, None
        for group in (clients[:1], clients):
            rounds = [_at_once(lab, group) for _ in range(lab.size(3, quick=1))]
            slowest = median(map(max, rounds))
            alone = alone or slowest
            rows[str(len(group))] = {
                "Median, s": median(map(median, rounds)),
                "Slowest, s": slowest,
                "Slowest against one": f"{slowest / alone:.2f}x",
                "Memory, MB": server.memory_mb(),
            }
    print_table("Streams", rows)


def _at_once(lab, clients):
    start = threading.Barrier(len(clients))

    def ask(client):
        number = lab.fresh_number()
        start.wait()
        started = time.perf_counter()
        (result,) = client.ask(question(number)).results
        assert f"<> {number} " in result.sql, "an answer crossed to another stream"
        return time.perf_counter() - started

    with ThreadPoolExecutor(len(clients)) as threads:
        return list(threads.map(ask, clients))
