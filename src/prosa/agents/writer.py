"""The writer: a few sentences from the rows. It has no tool and never sees a schema or an error."""

from collections.abc import Callable

from prosa.agents import prompts
from prosa.agents.kickoff import Run, kick_off
from prosa.core.cancellation import Cancellation
from prosa.events import Usage
from prosa.llm.attempt import Message
from prosa.llm.model import Model, Reply


class Writer(Run):
    def __init__(
        self,
        model: Model,
        request: str,
        cancellation: Cancellation,
        usage: Usage,
        show: Callable[[str], None],
    ) -> None:
        super().__init__(prompts.WRITER, "", request)
        self._model, self._cancellation, self._usage, self._show = model, cancellation, usage, show
        self._text = ""

    def work(self) -> str:
        """Raises `ModelError` or `CancelledError`."""
        kick_off(self)
        return self._text

    def ask_model(self, messages: list[Message], tools: list[Message]) -> Reply:
        reply = self._model.complete(messages, (), self._cancellation, self._usage, self._show)
        self._text = reply.text
        return reply
