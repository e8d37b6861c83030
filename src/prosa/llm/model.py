"""Calling the model: whole replies only, with a few tries and no wait that cannot be cancelled."""

import math
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from prosa.catalog.tokens import estimate_tokens
from prosa.core.cancellation import Cancellation
from prosa.core.errors import SetupError
from prosa.core.support_log import record_failure
from prosa.events import Usage
from prosa.llm import faults
from prosa.llm.attempt import Attempt, Message
from prosa.llm.choice import ModelChoice
from prosa.llm.connections import Connections
from prosa.llm.errors import BadReplyError, BlockedError, ModelError, ToolsRefusedError
from prosa.llm.habits import ToolHabit
from prosa.llm.providers import connect
from prosa.llm.reasoning import VisibleText, hides_opening_tag, strip_reasoning

_ATTEMPTS = 3
_BLOCKED = re.compile("filter|safety|recitation|prohibited|blocklist|spii|refusal", re.IGNORECASE)
_CUT_SHORT = re.compile("length|max_tokens|context_window|incomplete|error|malformed|other", re.IGNORECASE)
_PROMPT_TOKENS = ("prompt_tokens", "input_tokens", "prompt_token_count")
_COMPLETION_TOKENS = ("completion_tokens", "output_tokens")


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    """Without any reasoning."""
    calls: list[Any]
    """In the provider's own form, which CrewAI reads."""
    echo: Message | None
    raw_text: str = ""
    logprobs: Sequence[tuple[int, float]] = ()

    def likelihood(self, passage: str) -> float:
        """The chance that the model gave to these very words. It is 1 where the server does not tell."""
        if (start := self.raw_text.rfind(passage)) < 0:
            return 1
        return math.exp(sum(chance for end, chance in self.logprobs if start < end <= start + len(passage)))


class Model:
    """Shared by all turns."""

    def __init__(self, choice: ModelChoice, home: Path) -> None:
        self.habit = ToolHabit(choice, home)
        self._choice = choice
        self._http = httpx.Client(transport=Connections(choice.timeout_seconds))
        self._llm: Any = connect(choice, self._http)
        self._can_be_greedy = True
        self._starts_by_reasoning = False

    def complete(
        self,
        messages: list[Message],
        tools: Sequence[Message],
        cancellation: Cancellation,
        usage: Usage,
        watch: Callable[[str], bool] | None = None,
        may_be_empty: bool = False,
        is_whole: Callable[[str], bool] | None = None,
    ) -> Reply:
        """`watch` gets the text so far, and says whether the user has seen any.

        With `is_whole`, the model picks its likeliest words, and is
        stopped once they pass that test. Raises `ModelError`, `ToolsRefusedError` or `CancelledError`."""
        tries = 0
        while True:
            cancellation.check()
            tries += 1
            visible = VisibleText(watch, self._starts_by_reasoning) if watch else None
            attempt = Attempt(cancellation, visible.add if visible else None)
            if is_whole and not self._starts_by_reasoning:
                attempt.is_whole = is_whole
                # The likeliest words can run in a loop, and would again.
                attempt.greedy = tries == 1 and self._can_be_greedy
            try:
                reply = self._try(messages, tools, attempt, usage)
                if not (reply.text or reply.calls or may_be_empty):
                    raise BadReplyError("The reply is empty.")
            except Exception as error:
                cancellation.check()
                if tools and faults.refuses_tools(error) and self.habit.give_up_tools():
                    raise ToolsRefusedError from error
                if attempt.greedy and re.search("temperature|logprobs", str(error), re.IGNORECASE):
                    self._can_be_greedy = False
                    continue
                # Another try would show the user the start of the answer twice.
                if tries >= _ATTEMPTS or not faults.may_pass(error) or (visible and visible.shown):
                    raise ModelError(
                        "The model call failed.", faults.setup_error(error, self._choice)
                    ) from error
                record_failure("a model call failed and is tried again", error)
                _pause(faults.pause_seconds(error, tries), cancellation)
            else:
                return reply

    def ping(self) -> None:
        """Raises `SetupError`."""
        try:
            self._try([{"role": "user", "content": "Say OK."}], (), Attempt(Cancellation()), Usage())
        except Exception as error:
            reference = record_failure("the model did not answer a test call", error)
            raise faults.setup_error(error, self._choice) or SetupError(
                f"The model provider failed a test call ({faults.status_of(error) or type(error).__name__}). "
                f"Try again, or see {reference} in support.log, in PROSA_HOME."
            ) from None

    def close(self) -> None:
        self._http.close()

    def _try(
        self, messages: list[Message], tools: Sequence[Message], attempt: Attempt, usage: Usage
    ) -> Reply:
        usage.model_calls += 1
        with attempt.opened():
            answer = self._llm.call(messages, tools=list(tools) or None)
        if attempt.is_whole and not attempt.usage:
            # The count comes at the end of a reply, which was not waited for.
            attempt.usage["prompt_tokens"] = sum(estimate_tokens(str(m["content"])) for m in messages)
            attempt.usage["completion_tokens"] = estimate_tokens(attempt.text)
        usage.prompt_tokens += max(attempt.usage.get(name) or 0 for name in _PROMPT_TOKENS)
        usage.completion_tokens += max(attempt.usage.get(name) or 0 for name in _COMPLETION_TOKENS)
        self._starts_by_reasoning = hides_opening_tag(attempt.text)
        if _BLOCKED.search(attempt.finish_reason or ""):
            raise BlockedError(f"The reply was stopped: {attempt.finish_reason}")
        # A query cut short may still parse, and then it answers another question.
        if not attempt.finish_reason or _CUT_SHORT.search(attempt.finish_reason):
            raise BadReplyError(f"The reply was cut short: {attempt.finish_reason}")
        calls = answer if tools and isinstance(answer, list) else []
        if calls:
            self.habit.saw_call()
        return Reply(strip_reasoning(attempt.text), calls, attempt.echo, attempt.text, attempt.logprobs)


def _pause(seconds: float, cancellation: Cancellation) -> None:
    woken = threading.Event()
    with cancellation.calling(woken.set):
        woken.wait(seconds)
