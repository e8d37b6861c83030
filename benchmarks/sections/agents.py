"""One question through each agent: model calls, time to rows, prompt tokens and CPU."""

import time
from collections import defaultdict
from contextlib import ExitStack
from functools import partial
from os.path import commonprefix
from pathlib import Path
from statistics import median

from benchmarks import peers
from benchmarks.conversation import ANSWER, prosa_script, question, right_sql
from benchmarks.programs import Program, ProsaServer
from benchmarks.report import print_table
from prosa.client import Client
from tests.support.providers import Reply, ScriptedModel, call

_DRIVERS = Path(__file__).parent.parent / "drivers"
_COLUMNS = (
    "SELECT table_name, column_name, data_type FROM information_schema.columns "
    "WHERE table_schema = 'public' AND table_name ~ 'product|order'"
)
# The shortest way to the right answer that each agent's own prompt allows.
_STEPS = {
    "Vanna": lambda sql: [call("run_sql", sql=_COLUMNS), call("run_sql", sql=sql)],
    "LangChain": lambda sql: [
        call("sql_db_list_tables", tool_input=""),
        call("sql_db_schema", table_names="products, order_items, orders"),
        call("sql_db_query_checker", query=sql),
        call("sql_db_query", query=sql),
    ],
    "CrewAI": lambda sql: [call("nl2sql_tool", sql_query=_COLUMNS), call("nl2sql_tool", sql_query=sql)],
}


def _peer_script(name, delay):
    def script(request):
        sql = right_sql(request)
        # Only LangChain's checker calls with no tools, and it wants the SQL back.
        steps = [*_STEPS[name](sql), Reply(ANSWER)] if request.tools else [Reply(sql)]
        return steps[len(request.tool_results)].but(delay=delay)

    return script


class _Contestant:
    def __init__(self, name, lab, url, cleanup):
        self.name, self._lab = name, lab
        self.model = cleanup.enter_context(ScriptedModel())
        if name == "Prosa":
            self.program = cleanup.enter_context(ProsaServer(lab, url, self.model))
            self._client = cleanup.enter_context(Client(self.program.url, self.program.token))
            self._script, self._events = prosa_script, self._prosa_events
        else:
            command = [peers.python_program(name.lower()), _DRIVERS / f"run_{name.lower()}.py", url]
            env = self.model.env | {"MODEL": self.model.model, "HOME": str(lab.folder)}
            self.program = cleanup.enter_context(Program(lab, command, **env))
            self._script, self._events = partial(_peer_script, name), self._driver_events

    def ask(self, delay=0):
        """Milliseconds to the rows and to the end, and how many calls the model had answered by the rows."""
        script, answered_at = self._script(delay), []
        self.model.play(lambda request: answered_at.append(time.perf_counter() + delay) or script(request))
        started = time.perf_counter()
        at = {event: time.perf_counter() for event in self._events(question(self._lab.fresh_number()))}
        assert "Produto " in self.model.requests[-1].text, (self.name, self.model.requests[-1].body)
        assert not self.model.rejections, (self.name, self.model.rejections)
        calls = sum(moment <= at["rows"] for moment in answered_at)
        return 1000 * (at["rows"] - started), 1000 * (at["done"] - started), calls

    def _prosa_events(self, text):
        for event in self._client.stream(text):
            yield {"result": "rows", "final": "done"}.get(event.event)

    def _driver_events(self, text):
        self.program.send(text)
        while (event := self.program.receive().decode().strip()) != "done":
            yield event
        yield event


def run(lab):
    for tables in lab.catalog_sizes[:2]:
        with ExitStack() as cleanup:
            contestants = [_Contestant(name, lab, lab.shop(tables), cleanup) for name in ("Prosa", *_STEPS)]
            rows = defaultdict(dict)
            _with_an_instant_model(lab, contestants, rows)
            _with_a_slow_model(lab, contestants, rows)
        for row, peer in (("Time to rows, 1 s model, ms", "Vanna"), ("Own CPU per question, ms", "CrewAI")):
            rows[row]["Ratio"] = f"{rows[row]['Prosa'] / rows[row][peer]:.2f}x {peer}"
        print_table(f"{tables:,} tables", rows)


def _with_an_instant_model(lab, contestants, rows):
    for contestant in contestants:
        for _ in range(lab.size(5, quick=2)):
            contestant.ask()
        earlier = contestant.model.requests[0]
        contestant.ask()
        requests = contestant.model.requests
        rows["Model calls"][contestant.name] = len(requests)
        rows["Prompt tokens, all calls"][contestant.name] = sum(
            peers.count_tokens(r.prompt) for r in requests
        )
        rows["Tokens that start every first call"][contestant.name] = _stable_tokens(earlier, requests[0])

    rounds = lab.size(40, quick=5)
    cpu_before = [contestant.program.cpu_ms() for contestant in contestants]
    times = [[contestant.ask()[1] for contestant in contestants] for _ in range(rounds)]
    for contestant, before, samples in zip(contestants, cpu_before, zip(*times, strict=True), strict=True):
        rows["Whole question, 0 ms model, ms"][contestant.name] = median(samples)
        rows["Own CPU per question, ms"][contestant.name] = (contestant.program.cpu_ms() - before) / rounds
        rows["Memory, MB"][contestant.name] = contestant.program.memory_mb()


def _stable_tokens(one, another):
    """Providers read the tools first, then the messages."""
    texts = [f"{request.body['tools']}{request.text}" for request in (one, another)]
    return peers.count_tokens(commonprefix(texts))  # noqa: RUF071


def _with_a_slow_model(lab, contestants, rows):
    rounds = [[contestant.ask(delay=1) for contestant in contestants] for _ in range(lab.size(2, quick=1))]
    for contestant, samples in zip(contestants, zip(*rounds, strict=True), strict=True):
        rows["Model calls before the rows"][contestant.name] = max(calls for _, _, calls in samples)
        rows["Time to rows, 1 s model, ms"][contestant.name] = median(to_rows for to_rows, _, _ in samples)
