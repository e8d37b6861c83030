"""The writer: a few sentences from the rows. It has no tool and never sees a schema or an error."""

from collections.abc import Callable

from prosa.agents import prompts
from prosa.agents.exchange import Message
from prosa.agents.kickoff import kick_off
from prosa.agents.model import Model
from prosa.cancellation import Cancellation
from prosa.events import Usage


def write(
    model: Model, request: str, cancellation: Cancellation, usage: Usage, show: Callable[[str], None]
) -> str:
    """Raises `ModelError` or `CancelledError`."""
    answers = []

    def step(messages: list[Message]) -> None:
        answers.append(model.complete(messages, (), cancellation, usage, show).text)

    kick_off(prompts.WRITER, "", request, step, {})
    return answers[0]
