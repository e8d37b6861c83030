"""The analyst: from a question to rows, in as few model calls as the evidence allows."""

from dataclasses import replace
from typing import Any

from prosa.agents import policy, prompts, text_mode
from prosa.agents.assignment import Findings, NoAnswerError
from prosa.agents.figures import invented_figures
from prosa.agents.imitations import WrittenCall, calls_in
from prosa.agents.kickoff import Run, kick_off
from prosa.agents.policy import GoOn, Looked, Outcome, Said, decide
from prosa.agents.toolbox import Toolbox
from prosa.core.messages.failures import CALL_IGNORED
from prosa.events import Usage
from prosa.llm.attempt import Message
from prosa.llm.errors import ToolsRefusedError
from prosa.llm.model import Model, Reply
from prosa.query.digest import compact_json


class Analyst(Run):
    def __init__(self, model: Model, toolbox: Toolbox, usage: Usage) -> None:
        self._model, self._toolbox, self._usage = model, toolbox, usage
        self._brief()
        self._steps: list[list[Outcome]] = []
        self._reply = Reply("", [], None)
        """The last one, as the model gave it."""
        self._told: list[str] = []
        """What the tools over the data answered in earlier steps."""
        self._queries_left = 0
        """In this step."""

    def work(self) -> Findings:
        """Raises `NoAnswerError`, `ModelError` or `CancelledError`."""
        try:
            kick_off(self)
        except ToolsRefusedError:
            self._brief()
            kick_off(self)
        # The analyst stood by these, or ran out of steps: the user sees them with their warnings.
        for doubted in policy.open_doubts(self._steps):
            self._toolbox.show(doubted.database, doubted.result, self._steps)
        ending = self._decide()
        if not isinstance(ending, Findings):
            raise ending if isinstance(ending, NoAnswerError) else RuntimeError("CrewAI left its loop early.")
        return ending

    def goes_on(self, messages: list[Message]) -> bool:
        if messages[-1]["role"] == "tool":
            self._tidy_last_step(messages)
        return isinstance(self._decide(), GoOn)

    def ask_model(self, messages: list[Message], tools: list[Message]) -> Reply:
        steps, toolbox = self._steps, self._toolbox
        offered = tools if self._model.habit.offers_tools else []
        self._reply = reply = self._model.complete(
            messages,
            [tool for tool in offered if toolbox.can_help(tool["function"]["name"])],
            toolbox.call.cancellation,
            self._usage,
            may_be_empty=policy.may_say_nothing(steps),
            is_whole=text_mode.is_whole if self._in_text else None,
        )
        # Once there are results, SQL in the text only describes them.
        calls = reply.calls or (self._written_calls(reply.text) if policy.owes_a_query(steps) else [])
        steps.append([] if calls else [self._said(reply.text, messages)])
        self._queries_left = sum("executar_sql" in str(call) for call in calls)
        return replace(reply, calls=calls)

    def objection(self) -> str:
        return move.objection if isinstance(move := self._decide(), GoOn) else ""

    def refusal(self, tool: str, arguments: dict[str, Any]) -> str:
        step = self._steps[-1]
        if len(step) >= policy.MAX_CALLS_PER_STEP:
            step.append(Looked())
            return CALL_IGNORED
        if all(tool != known["name"] for known in self.tools):
            step.append(self._toolbox.reject(tool, arguments))
            return prompts.NO_SUCH_TOOL
        return ""

    def use(self, tool: str, arguments: dict[str, Any]) -> str:
        self._queries_left -= tool == "executar_sql"
        outcome, told = self._toolbox.use(tool, arguments, self._steps, self._told, self._queries_left < 1)
        self._steps[-1].append(outcome)
        return compact_json(told)

    def _brief(self) -> None:
        assignment = self._toolbox.assignment
        self._in_text = in_text = self._model.habit.writes_text
        super().__init__(
            prompts.TEXT_ANALYST if in_text else prompts.ANALYST,
            assignment.reference,
            assignment.short_request if in_text else assignment.request,
            self._toolbox.declarations(),
        )

    def _decide(self) -> GoOn | Findings | NoAnswerError:
        has_tools = self._model.habit.offers_tools
        return decide(self._steps, policy.MAX_STEPS if has_tools else text_mode.MAX_STEPS)

    def _written_calls(self, text: str) -> list[Message]:
        calls = calls_in(text)
        if calls and not self._steps:
            self._model.habit.saw_lapse(any(call.imitated for call in calls))
        queries = (str(call.arguments.get("sql")) for call in calls)
        self._toolbox.guesses.update(sql for sql in queries if text_mode.was_a_guess(self._reply, sql))
        return list(map(_as_message, calls))

    def _said(self, text: str, messages: list[Message]) -> Said:
        prompt = [str(message["content"]) for message in messages if message["role"] != "assistant"]
        return Said(text, invented_figures(text, prompt + policy.saved_values(self._steps)))

    def _tidy_last_step(self, messages: list[Message]) -> None:
        """CrewAI has added the calls and their answers. The model must get its reply back as it gave it."""
        start = max(place for place, message in enumerate(messages) if message["role"] == "assistant")
        answers = messages[start + 1 :]
        self._told += [answer["content"] for answer in answers if answer["name"] != "gravar_memoria"]
        if self._reply.calls:
            messages[start] = self._reply.echo or messages[start]
        elif not self._model.habit.offers_tools and (
            fault := text_mode.fault_of(self._steps[-1], answers[0]["content"])
        ):
            messages[:] = text_mode.without_last_query(messages[:start], fault)
        else:
            report = "\n".join([prompts.RAN_FROM_TEXT, *(answer["content"] for answer in answers)])
            messages[start:] = [
                {"role": "assistant", "content": self._reply.text},
                {"role": "user", "content": report},
            ]


def _as_message(call: WrittenCall) -> Message:
    return {"function": {"name": call.name, "arguments": call.arguments}}
