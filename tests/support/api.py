"""The real API on loopback: in this process, or as `prosa serve`."""

import itertools
import json
import os
import re
import subprocess
from contextlib import ExitStack, contextmanager

import httpx

from prosa.api import running
from prosa.application import open_application
from prosa.client import Client
from prosa.core.settings import Settings
from tests.support.commands import PROSA

MCP_HEADERS = {"accept": "application/json, text/event-stream", "content-type": "application/json"}

_numbers = itertools.count(1)


def tool_call(name, arguments):
    return {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": name, "arguments": arguments},
    }


class User(httpx.Client):
    """Plain HTTP with one user's token."""

    def __init__(self, url, token, name=None):
        headers = {"Authorization": f"Bearer {token}"}
        super().__init__(base_url=url, headers=headers, timeout=60, trust_env=False, verify=False)
        self.url, self.token, self.name = url, token, name

    def ask(self, message, **fields):
        response = self.post("/v1/chat", json={"message": message, **fields})
        assert response.status_code == 200, response.text
        return response.json()

    @contextmanager
    def asking(self, message, **fields):
        """Yields the events as they come, each a name and its data."""
        with self.stream("POST", "/v1/chat", json={"message": message, "stream": True, **fields}) as response:
            assert response.status_code == 200, response.read()
            yield _events(response.iter_lines())

    def events(self, message, **fields):
        with self.asking(message, **fields) as events:
            return list(events)

    def call_tool(self, name, **arguments):
        """The decoded text of one MCP call."""
        return json.loads(self.post_tool(name, arguments).json()["result"]["content"][0]["text"])

    def post_tool(self, name, arguments):
        return self.post("/mcp", json=tool_call(name, arguments), headers=MCP_HEADERS)

    def typed(self):
        return Client(self.url, self.token)


def _events(lines):
    for line in lines:
        if line.startswith("event: "):
            yield line.removeprefix("event: "), json.loads(next(lines).removeprefix("data: "))


class Api:
    def __init__(self, application, url, cleanup):
        self.application, self.store, self.url = application, application.store, url
        self._cleanup = cleanup

    def user(self, name=None, role=None):
        name = name or f"user{next(_numbers)}"
        return self.bearing(self.store.users.add(name, role), name)

    def bearing(self, token, name=None):
        return self._cleanup.enter_context(User(self.url, token, name))

    def support_log(self):
        return (self.application.settings.prosa_home / "support.log").read_text()


@contextmanager
def serving(urls, **settings):
    with (
        open_application(Settings.load(**settings), urls) as application,
        running(application) as url,
        ExitStack() as cleanup,
    ):
        yield Api(application, url, cleanup)


@contextmanager
def serve_process(*arguments, **env):
    """Starts `prosa serve` and returns at once; `address_of` waits for it."""
    command = [*PROSA, "serve", "--port=0", *arguments]
    with subprocess.Popen(command, env=os.environ | env, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def address_of(process):
    return re.search(r"http://\S+", process.stdout.readline())[0]
