"""CrewAI left to itself reports, prints, asks and stores. A fresh process shows that here it does not."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.chat.harness import COUNT
from tests.support.providers import ScriptedModel, answering

PROGRAM = """
import json, os, sys
from prosa.application import open_application
from prosa.core.caller import OWNER
from prosa.core.settings import Settings

hosts = set()

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        target = arguments[0 if "get" in event else 1]
        hosts.add(host := target[0] if isinstance(target, tuple) else target)
        if host != "127.0.0.1":
            raise OSError("not loopback")

sys.addaudithook(watch)
rows = []
for model in json.loads(sys.argv[2]):
    with open_application(Settings.load(**model), [sys.argv[1]]) as application:
        rows += application.chat.ask("PERGUNTA-MARCADA", OWNER, lambda _: None).results[0].rows
kept = [
    name for folder, _, names in os.walk(os.environ["TMPDIR"]) for name in names
    if b"MARCADA" in open(os.path.join(folder, name), "rb").read()
]
json.dump({"rows": rows, "hosts": [*hosts], "kept": kept, "stdin": sys.stdin.read()}, open("seen.json", "w"))
"""


@pytest.mark.parametrize(
    ("providers", "writable_home"),
    [(("openai", "anthropic", "gemini"), True), (("openrouter", "ollama"), False)],
)
def test_nothing_leaves_loopback_is_printed_or_is_kept(shop_url, tmp_path, providers, writable_home):
    home, temporary = tmp_path / "user", tmp_path / "temporary"
    temporary.mkdir()
    # Not even root can make a folder inside a file.
    home.mkdir() if writable_home else home.touch()
    environment = {"HOME": str(home), "TMPDIR": str(temporary), "PROSA_HOME": os.environ["PROSA_HOME"]}
    with ExitStack() as stack:
        models = [stack.enter_context(ScriptedModel(answering(COUNT), name)).settings for name in providers]
        command = [sys.executable, "-c", PROGRAM, shop_url, json.dumps(models)]
        process = subprocess.run(command, env=environment, input="untouched", capture_output=True, text=True)
    assert (process.returncode, process.stdout, process.stderr) == (0, "", "")
    assert json.loads((tmp_path / "seen.json").read_text()) == {
        "rows": [[3]] * len(providers),
        "hosts": ["127.0.0.1"],
        "kept": [],
        "stdin": "untouched",
    }
    assert [*home.glob("*"), *temporary.iterdir()] == []
    assert {path.name for path in tmp_path.iterdir()} == {"user", "temporary", "home", "seen.json"}
