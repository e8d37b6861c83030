"""Running one CrewAI agent. CrewAI owns the loop; a `Run` is consulted at its public points."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import Context, ContextVar
from typing import Any, ParamSpec, TypeVar

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from prosa.agents.prompts import Persona
from prosa.llm.attempt import Message
from prosa.llm.framework import (
    Agent,
    BaseLLM,
    BaseTool,
    hooks,
    mark_cache_breakpoint,
    set_suppress_console_output,
)
from prosa.llm.model import Reply

P = ParamSpec("P")
T = TypeVar("T")

# Each run ends itself sooner. At this limit CrewAI would make one more call, for a final answer.
_MAX_ITERATIONS = 100
_MAX_IDLE = 32
_CALL_NUMBER = "_call"
_NO_INPUTS = {"input": "", "tool_names": "", "tools": ""}


class Run(ABC):
    """One agent at one question. Without tools, its first reply is its last."""

    def __init__(self, persona: Persona, reference: str, request: str, tools: Sequence[Message] = ()) -> None:
        """`reference` ends the system message, and `request` is the user's. `tools` are as MCP lists them."""
        self.persona, self.reference, self.tools = persona, reference, tools
        self.opening: list[Message] = [{"role": "user", "content": request}]
        self.failure: Exception | None = None
        self.calls = 0

    @abstractmethod
    def ask_model(self, messages: list[Message], tools: list[Message]) -> Reply: ...

    def goes_on(self, messages: list[Message]) -> bool:
        """Before each model call. It may edit the messages."""
        return True

    def objection(self) -> str:
        """To a reply in words. With none, the run ends."""
        return ""

    def refusal(self, tool: str, arguments: dict[str, Any]) -> str:
        """Before each tool call: what to answer in its place, if it must not run."""
        return ""

    def use(self, tool: str, arguments: dict[str, Any]) -> str:
        raise NotImplementedError


_run: ContextVar[Run] = ContextVar("run")
_refusal: ContextVar[str] = ContextVar("refusal")
_idle: dict[tuple[Persona, bytes], list[Any]] = {}


def kick_off(run: Run) -> None:
    """Raises what the run's own methods raised."""
    Context().run(_kick_off, run)
    if failure := run.failure:
        run.failure = None
        raise failure


def _kick_off(run: Run) -> None:
    _run.set(run)
    set_suppress_console_output(True)
    with (
        _executor_for(run) as executor,
        asyncio.Runner(loop_factory=_OneThread) as loop,
        suppress(hooks.HookAborted),
    ):
        while True:
            words = loop.run(executor.invoke_async(_NO_INPUTS))["output"]
            if not (objection := run.objection()):
                return
            # CrewAI starts each time from no messages.
            exchange = [{"role": "assistant", "content": words.text}, {"role": "user", "content": objection}]
            run.opening = [*executor.messages[1:-1], *exchange]


class _OneThread(asyncio.SelectorEventLoop):
    """CrewAI hands each small step to a thread and waits. A run has its own loop, and may block it."""

    def run_in_executor(self, executor: Any, func: Callable[..., T], *args: Any) -> asyncio.Future[T]:  # type: ignore[override]
        done = self.create_future()
        try:
            done.set_result(func(*args))
        except Exception as error:
            done.set_exception(error)
        return done


@contextmanager
def _executor_for(run: Run) -> Iterator[Any]:
    """Kept between questions, since making one costs more than running it."""
    idle = _idle.setdefault((run.persona, to_json(run.tools)), [])
    try:
        executor = idle.pop()
    except IndexError:
        agent = Agent(
            role=run.persona.role,
            goal=run.persona.goal,
            backstory=run.persona.instructions,
            llm=_ProviderCall(model="prosa"),
            tools=[_McpTool.of(tool) for tool in run.tools],
            max_iter=_MAX_ITERATIONS,
            cache=False,
            respect_context_window=False,
            use_better_compaction=False,
        )
        agent.create_agent_executor()
        executor = agent.agent_executor
    yield executor
    executor.messages.clear()
    if len(idle) < _MAX_IDLE:
        idle.append(executor)


def _guarded(work: Callable[P, T], *arguments: P.args, **named: P.kwargs) -> T:
    """Keeps a failure from CrewAI, which would swallow it, show it to the model, retry, or exit."""
    run = _run.get()
    if not run.failure:
        try:
            return work(*arguments, **named)
        except Exception as error:
            run.failure = error
    raise hooks.HookAborted("The run failed.")


class _Words(BaseModel):
    """CrewAI would act on a plain text with "Action:" in it, and ask again after an empty one."""

    text: str


class _ProviderCall(BaseLLM):
    def call(self, messages: Any, tools: Any = None, *_: Any, **__: Any) -> Any:
        reply = _guarded(
            _run.get().ask_model, messages, [_loosened(tool["function"]) for tool in tools or ()]
        )
        return reply.calls or _Words(text=reply.text)

    def supports_function_calling(self) -> bool:
        return True


def _loosened(function: Message) -> Message:
    """CrewAI declares a tool as strict, with every argument required. Some providers refuse that."""
    declared = function["parameters"]["properties"]
    parameters = {
        "type": "object",
        "properties": {
            name: {k: v for k, v in one.items() if k != "default"} for name, one in declared.items()
        },
        "required": [name for name, one in declared.items() if "default" not in one],
    }
    named = {"name": function["name"], "description": function["description"]}
    return {"type": "function", "function": named | {"parameters": parameters}}


class _McpTool(BaseTool):
    @classmethod
    def of(cls, tool: Message) -> "_McpTool":
        schema = _arguments_model(to_json(tool["inputSchema"]))
        # With a limit, CrewAI runs the calls of a step in order.
        return cls(
            name=tool["name"], description=tool["description"], args_schema=schema, max_usage_count=2**31
        )

    def _run(self, /, **arguments: Any) -> str:
        arguments.pop(_CALL_NUMBER, None)
        return _guarded(_run.get().use, self.name, arguments)


def _arguments_model(schema: bytes) -> type[BaseModel]:
    class Arguments(BaseModel):
        """It has no fields to check: the MCP server validates the arguments, and words what is wrong."""

        @classmethod
        def model_json_schema(cls, *_: Any, **__: Any) -> dict[str, Any]:
            return dict(from_json(schema))

    return Arguments


def _before_model_call(context: Any) -> None:
    if not (run := _run.get(None)):
        return
    if not context.iterations:
        # Filled in here, because CrewAI expands {placeholders} and follows links in what it is given.
        system = "\n\n".join(filter(None, [context.messages[0]["content"], run.reference]))
        context.messages[:] = [mark_cache_breakpoint({"role": "system", "content": system}), *run.opening]
    if not _guarded(run.goes_on, context.messages):
        raise hooks.HookAborted("The run is over.")


def _before_tool_call(context: Any) -> None:
    if not (run := _run.get(None)):
        return
    _refusal.set(_guarded(run.refusal, context.tool_name, dict(context.tool_input)))
    # CrewAI takes the tools away after five equal calls, even within one step. Numbered, none are equal.
    run.calls += 1
    context.tool_input[_CALL_NUMBER] = run.calls
    if _refusal.get():
        raise hooks.HookAborted("The call is refused.")


def _after_tool_call(_context: Any) -> str | None:
    return _refusal.get("") or None


hooks.register_hook(hooks.InterceptionPoint.PRE_MODEL_CALL, _before_model_call)
hooks.register_hook(hooks.InterceptionPoint.PRE_TOOL_CALL, _before_tool_call)
hooks.register_hook(hooks.InterceptionPoint.POST_TOOL_CALL, _after_tool_call)
