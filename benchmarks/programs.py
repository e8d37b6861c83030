"""The programs under measurement, each a process of its own."""

import json
import re
import subprocess
import threading
import time
from contextlib import contextmanager
from types import SimpleNamespace

import psutil

from benchmarks.lab import PROSA

_MB = 1_000_000


class Program:
    def __init__(self, lab, command, **env):
        self.started = time.perf_counter()
        self._log = lab.folder / f"stderr-{lab.fresh_number()}.log"
        with self._log.open("wb") as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            self._process = psutil.Popen(command, env=lab.environment(**env), cwd=lab.folder, **pipes)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.stdin.close()
        self._process.terminate()
        try:
            self._process.wait(10)
        except psutil.TimeoutExpired:
            self._process.kill()
        self._process.stdout.close()

    def send(self, line):
        self._process.stdin.write(line.encode() + b"\n")
        self._process.stdin.flush()

    def receive(self):
        if line := self._process.stdout.readline():
            return line
        raise RuntimeError(f"{self._process.args[0]} ended:\n{self._log.read_text()[-3000:]}")

    def receive_url(self):
        return re.search(r"http://\S+", self.receive().decode())[0]

    def cpu_ms(self):
        return 1000 * sum(self._process.cpu_times()[:2])

    def memory_mb(self):
        return self._process.memory_info().rss / _MB

    @contextmanager
    def watched(self):
        """Afterwards, what it yields has the block's `seconds` and its peak of `more_mb`."""
        before, done, cost = self.memory_mb(), threading.Event(), SimpleNamespace(more_mb=0.0)

        def sample():
            while not done.wait(0.002):
                cost.more_mb = max(cost.more_mb, self.memory_mb() - before)

        sampler = threading.Thread(target=sample)
        sampler.start()
        started = time.perf_counter()
        try:
            yield cost
        finally:
            cost.seconds = time.perf_counter() - started
            done.set()
            sampler.join()
            cost.more_mb = max(cost.more_mb, self.memory_mb() - before)


class McpServer(Program):
    """The same bare JSON-RPC client for every server, so that no SDK's cost is counted."""

    def __init__(self, lab, command, **env):
        super().__init__(lab, command, **env)
        self._requests = 0
        client = {"name": "benchmarks", "version": "1"}
        self._request("initialize", protocolVersion="2025-03-26", capabilities={}, clientInfo=client)
        self.send('{"jsonrpc":"2.0","method":"notifications/initialized"}')
        assert self._request("tools/list").result["tools"]
        self.start_ms = 1000 * (time.perf_counter() - self.started)

    def call(self, tool, **arguments):
        """The reply's `text`, its `bytes` on the wire and the `ms` that it took."""
        reply = self._request("tools/call", name=tool, arguments=arguments)
        reply.text = reply.result["content"][0]["text"]
        return reply

    def _request(self, method, **params):
        self._requests += 1
        request = json.dumps({"jsonrpc": "2.0", "id": self._requests, "method": method, "params": params})
        started = time.perf_counter()
        self.send(request)
        while True:
            line = self.receive()
            ms = 1000 * (time.perf_counter() - started)
            if (message := json.loads(line)).get("id") == self._requests:
                assert "result" in message, message
                return SimpleNamespace(result=message["result"], bytes=len(line), ms=ms)


def prosa_mcp(lab, url, **env):
    return McpServer(lab, [PROSA, "mcp", "--db", url], **env)


class ProsaServer(Program):
    """`prosa serve`, with a user's `token`. The rate limit is lifted, since one user asks everything."""

    def __init__(self, lab, url, model=None, *, curator=False):
        self.token = lab.new_token(*["--curator"] * curator)
        command = [PROSA, "serve", "--port=0", "--db", url]
        super().__init__(lab, command, PROSA_TURNS_PER_MINUTE="1000000", **(model.env if model else {}))
        self.url = self.receive_url()
