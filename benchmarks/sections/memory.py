"""One server's memory over thousands of questions."""

from concurrent.futures import ThreadPoolExecutor

from benchmarks.conversation import prosa_script, question
from benchmarks.programs import ProsaServer
from benchmarks.report import print_table
from prosa.client import Client
from tests.support.providers import ScriptedModel

_AT_ONCE = 4


def run(lab):
    cells, asked = {}, 0
    with (
        ScriptedModel(prosa_script(), record=False) as model,
        ProsaServer(lab, lab.shop(), model) as server,
        Client(server.url, server.token) as client,
        ThreadPoolExecutor(_AT_ONCE) as threads,
    ):
        for total in lab.size((100, 1000, 2000, 3000, 4000, 5000), quick=(10, 50)):
            questions = [question(lab.fresh_number()) for _ in range(total - asked)]
            assert all(answer.results for answer in threads.map(client.ask, questions))
            cells[f"{total:,}"], asked = server.memory_mb(), total
    print_table("After this many questions", {"Memory, MB": cells})
