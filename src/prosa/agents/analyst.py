"""The analyst: from a question to rows, in as few model calls as the evidence allows."""

from functools import partial
from typing import Any

from prosa.agents import prompts
from prosa.agents.assignment import Assignment, Findings, Observer
from prosa.agents.bridge import Bridge
from prosa.agents.errors import NoAnswerError
from prosa.agents.exchange import Message
from prosa.agents.figures import invented_figures
from prosa.agents.framework import agent_utils
from prosa.agents.kickoff import kick_off
from prosa.agents.model import Model, Reply
from prosa.agents.sql_in_text import find_sql
from prosa.agents.toolbox import Toolbox
from prosa.events import Usage
from prosa.messages.failures import CALL_IGNORED
from prosa.tools.tool import Call

MAX_STEPS = 6
MAX_CALLS_PER_STEP = 8


class Analyst:
    """Lives for one question."""

    def __init__(
        self,
        model: Model,
        bridge: Bridge,
        assignment: Assignment,
        call: Call,
        observer: Observer,
        usage: Usage,
    ) -> None:
        self._model, self._assignment, self._call, self._usage = model, assignment, call, usage
        self._toolbox = Toolbox(bridge, assignment, call, observer)
        self._steps = self._calls_left = 0
        self._calling: Reply | None = None
        self._warned_of_figures = False
        self._text = ""

    def work(self) -> Findings:
        """Raises `NoAnswerError`, `ModelError` or `CancelledError`."""
        toolbox = self._toolbox
        tools = {name: partial(self._use, name) for name in toolbox.names}
        kick_off(prompts.ANALYST, self._assignment.reference, self._assignment.request, self._step, tools)
        toolbox.show_doubted()
        memory_failed = bool(toolbox.unsaved_fields)
        if toolbox.shown:
            return Findings(partial=toolbox.part_failed, memory_failed=memory_failed)
        # From here on, the analyst's words could repeat what an error told it.
        if toolbox.last_error:
            raise NoAnswerError(f"A tool failed, and no result followed: {self._text}", toolbox.last_error)
        if memory_failed:
            return Findings(memory_failed=True)
        if not (self._text or toolbox.saved):
            raise NoAnswerError(f"No result in {MAX_STEPS} steps.")
        return Findings(self._text)

    def _step(self, messages: list[Message]) -> list[Any] | None:
        self._tidy_last_step(messages)
        toolbox = self._toolbox
        while not toolbox.step_settles_it and self._steps < MAX_STEPS:
            self._steps += 1
            reply = self._model.complete(
                messages,
                toolbox.declarations(),
                self._call.cancellation,
                self._usage,
                # Claude and Gemini say nothing when a tool's answer leaves nothing to add.
                may_be_empty=toolbox.has_results or bool(toolbox.saved or toolbox.unsaved_fields),
            )
            toolbox.begin_step()
            if reply.calls:
                self._admit(reply)
                return reply.calls
            if not (feedback := self._answer_text(reply.text, messages)):
                self._text = reply.text
                break
            messages += [{"role": "assistant", "content": reply.text}, {"role": "user", "content": feedback}]
        return None

    def _admit(self, reply: Reply) -> None:
        """Count the calls that will reach a tool: CrewAI answers those to unknown ones itself."""
        self._calling, self._calls_left = reply, 0
        for call in reply.calls[:MAX_CALLS_PER_STEP]:
            _, name, arguments = agent_utils.extract_tool_call_info(call) or ("", "", "")
            if name in self._toolbox.names:
                self._calls_left += 1
            else:
                self._toolbox.reject(name, arguments)
        if len(reply.calls) > MAX_CALLS_PER_STEP:
            self._toolbox.leave_loose_end()

    def _use(self, name: str, arguments: dict[str, Any]) -> str:
        if not self._calls_left:
            return CALL_IGNORED
        self._calls_left -= 1
        return self._toolbox.use(name, arguments)

    def _tidy_last_step(self, messages: list[Message]) -> None:
        """CrewAI has added the model's calls, and one answer for each."""
        if reply := self._calling:
            first_answer = len(messages) - len(reply.calls)
            messages[first_answer - 1] = reply.echo or messages[first_answer - 1]
            for answer in messages[first_answer + MAX_CALLS_PER_STEP :]:
                answer["content"] = CALL_IGNORED

    def _answer_text(self, text: str, messages: list[Message]) -> str:
        """What to tell a model that replied in words; nothing when they are its last."""
        toolbox = self._toolbox
        # Once there are results, SQL in the text only describes them.
        if toolbox.owes_a_query and (statements := find_sql(text)):
            self._calls_left = MAX_CALLS_PER_STEP
            if len(statements) > MAX_CALLS_PER_STEP:
                toolbox.leave_loose_end()
            outcomes = [self._use("executar_sql", {"sql": sql}) for sql in statements]
            return "\n".join([prompts.RAN_FROM_TEXT, *outcomes])
        if toolbox.has_results or toolbox.last_error or toolbox.unsaved_fields:
            return ""
        prompt = [str(message["content"]) for message in messages if message["role"] != "assistant"]
        if not (figures := invented_figures(text, prompt + toolbox.saved)):
            return ""
        if self._warned_of_figures:
            raise NoAnswerError(f"The reply states figures that no query returned: {figures}")
        self._warned_of_figures = True
        return prompts.INVENTED_FIGURES
