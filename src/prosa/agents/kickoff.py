"""Running one CrewAI agent, whose loop alternates between the model and the tools."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, SkipValidation

from prosa.agents.exchange import Message
from prosa.agents.framework import Agent, BaseLLM, BaseTool, mark_cache_breakpoint
from prosa.agents.prompts import Persona

Step = Callable[[list[Message]], list[Any] | None]
"""Given the agent's messages, which it may edit: the tool calls to run next, or None to end."""
Handler = Callable[[dict[str, Any]], str]

# The agents keep their own outcome. Handed to CrewAI, a text with "Action:" in it would be acted on.
_FINISHED = "Done."
_MORE_THAN_ANY_AGENT_TAKES = 100


@dataclass
class _Run:
    """Carries a failure out of CrewAI's loop, which would show it to the model, retry, or exit."""

    step: Step
    reference: str
    request: str
    started: bool = False
    failures: list[Exception] = field(default_factory=list)

    def attempt(self, work: Callable[[Any], Any], argument: Any) -> Any:
        try:
            return None if self.failures else work(argument)
        except Exception as error:
            self.failures.append(error)
            return None

    def advance(self, messages: list[Message]) -> list[Any] | None:
        if not self.started:
            # Filled in here, because CrewAI expands {placeholders} and follows links in what it is given.
            self.started = True
            system = "\n\n".join(filter(None, [messages[0]["content"], self.reference]))
            messages[:] = [
                mark_cache_breakpoint({"role": "system", "content": system}),
                {"role": "user", "content": self.request},
            ]
        return self.step(messages)


class _SteeredModel(BaseLLM):
    run: SkipValidation[Any]

    def call(self, messages: Any, *_: Any, **__: Any) -> Any:
        return self.run.attempt(self.run.advance, messages) or _FINISHED

    def supports_function_calling(self) -> bool:
        return True

    def get_input_tokens_count(self, *_: Any, **__: Any) -> int:
        """Prompts are bounded where they are built."""
        return 0


class _Unchecked(BaseModel):
    """The MCP server validates the arguments."""

    @classmethod
    def model_json_schema(cls, *_: Any, **__: Any) -> dict[str, Any]:
        """CrewAI asks several times a tool, and generating it took an eighth of a question's CPU."""
        return {"title": cls.__name__, "type": "object", "properties": {}}


class _BridgedTool(BaseTool):
    handler: SkipValidation[Any]

    def _run(self, /, **arguments: Any) -> Any:
        return self.handler(arguments)


def kick_off(
    persona: Persona, reference: str, request: str, step: Step, tools: Mapping[str, Handler]
) -> None:
    """`reference` ends the system message, and `request` is the user's message."""
    run = _Run(step, reference, request)
    agent = Agent(
        role=persona.role,
        goal=persona.goal,
        backstory=persona.instructions,
        llm=_SteeredModel(model="prosa", run=run),
        tools=[_bridge(name, handler, run) for name, handler in tools.items()],
        max_iter=_MORE_THAN_ANY_AGENT_TAKES,
        cache=False,
        respect_context_window=False,
        use_better_compaction=False,
    )
    agent.kickoff(persona.goal)
    if run.failures:
        raise run.failures.pop()


def _bridge(name: str, handler: Handler, run: _Run) -> BaseTool:
    return _BridgedTool(
        name=name,
        description=name,
        args_schema=_Unchecked,
        handler=lambda arguments: run.attempt(handler, arguments),
        # With a limit, CrewAI runs the calls of a step in order.
        max_usage_count=2**31,
    )
