"""The analyst and the writer, with what they share between turns. Importing this loads CrewAI."""

from collections.abc import Callable, Sequence

from prosa.agents.analyst import Analyst
from prosa.agents.assignment import Assignment, Findings, Observer
from prosa.agents.bridge import Bridge
from prosa.agents.choice import choose_model
from prosa.agents.model import Model
from prosa.agents.writer import write
from prosa.cancellation import Cancellation
from prosa.events import Usage
from prosa.settings import Settings
from prosa.tools.tool import Call, Tool


class Team:
    def __init__(self, settings: Settings, tools: Sequence[Tool]) -> None:
        self.model = Model(choose_model(settings))
        self._bridge = Bridge(tools, settings)

    def analyse(self, assignment: Assignment, call: Call, observer: Observer, usage: Usage) -> Findings:
        return Analyst(self.model, self._bridge, assignment, call, observer, usage).work()

    def write(
        self, request: str, cancellation: Cancellation, usage: Usage, show: Callable[[str], None]
    ) -> str:
        return write(self.model, request, cancellation, usage, show)

    def close(self) -> None:
        self._bridge.close()
        self.model.close()
