"""Whether a model calls tools, as far as its replies have shown."""

import hashlib
from contextlib import suppress
from pathlib import Path

from prosa.llm.choice import ModelChoice

_ENOUGH_LAPSES = 2
_CALLS_TOOLS = "calls tools"


class ToolHabit:
    """Kept in a file, since each `prosa ask` is a new process. One real call settles it for good."""

    def __init__(self, choice: ModelChoice, home: Path) -> None:
        self._setting = choice.tools
        self._refused = False
        name = hashlib.sha256(f"{choice.provider}/{choice.name} {choice.base_url}".encode()).hexdigest()[:16]
        self._path = home / "models" / name
        self._seen = "0"
        """That it calls tools, or else the number of its lapses."""
        with suppress(OSError, ValueError):
            self._seen = self._path.read_text(encoding="ascii")

    @property
    def offers_tools(self) -> bool:
        """Also to a model that has ignored them so far, which is how it can prove that wrong."""
        return self._setting != "off" and not self._refused

    @property
    def writes_text(self) -> bool:
        return not self.offers_tools or (self._setting == "auto" and self._lapses >= _ENOUGH_LAPSES)

    def give_up_tools(self) -> bool:
        """Whether the setting allows it. It is not kept: the server may be set up for them tomorrow."""
        self._refused = self._setting == "auto"
        return self._refused

    def saw_call(self) -> None:
        self._keep(_CALLS_TOOLS)

    def saw_lapse(self, imitated_a_call: bool) -> None:
        """SQL came as text, though a tool was there for it."""
        if self._seen != _CALLS_TOOLS and not self.writes_text:
            self._keep(str(_ENOUGH_LAPSES if imitated_a_call else self._lapses + 1))

    @property
    def _lapses(self) -> int:
        return int(self._seen) if self._seen.isdecimal() else 0

    def _keep(self, seen: str) -> None:
        if seen != self._seen:
            self._seen = seen
            with suppress(OSError):
                self._path.parent.mkdir(mode=0o700, exist_ok=True)
                self._path.write_text(seen, encoding="ascii")
