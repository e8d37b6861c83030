"""Outcomes written down as they come, so that a run that stops can go on."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from prosa.evaluate.measures.measure import Outcome


def digest(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, default=str).encode()).hexdigest()[:24]


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path
        path.parent.mkdir(mode=0o700, exist_ok=True)

    def read(self) -> dict[str, Outcome]:
        outcomes: dict[str, Outcome] = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            # A kill can leave half a line.
            with suppress(ValueError):
                outcomes |= json.loads(line)
        return outcomes

    def write(self, key: str, outcome: Outcome) -> None:
        with self._path.open("a", encoding="ascii") as file:
            file.write("\n" + json.dumps({key: outcome}))

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)
