"""Running `prosa` as a user does."""

import os
import subprocess
import sys

PROSA = [sys.executable, "-m", "prosa"]


def run_prosa(*arguments, env=None):
    return subprocess.run(
        [*PROSA, *arguments],
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
