"""Calling the model: whole replies only, with a few tries and no wait that cannot be cancelled."""

import random
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import httpx

from prosa.core.cancellation import Cancellation
from prosa.core.errors import SetupError
from prosa.core.support_log import record_failure
from prosa.events import Usage
from prosa.llm.attempt import Attempt, BadReplyError, Message
from prosa.llm.choice import ModelChoice
from prosa.llm.connections import Connections
from prosa.llm.errors import ModelError
from prosa.llm.framework import is_native_tool_calling_unsupported_error
from prosa.llm.providers import connect
from prosa.llm.reasoning import VisibleText, hides_opening_tag, strip_reasoning

_ATTEMPTS = 3
_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 20
_PASSING_STATUSES = (408, 409, 429)
_CUT_SHORT = re.compile(
    "length|max_tokens|context_window|incomplete|filter|safety|recitation|prohibited|blocklist|spii|refusal"
    "|error|malformed|other",
    re.IGNORECASE,
)
_PROMPT_TOKENS = ("prompt_tokens", "input_tokens", "prompt_token_count")
_COMPLETION_TOKENS = ("completion_tokens", "output_tokens")


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    """Without any reasoning."""
    calls: list[Any]
    """In the provider's own form, which CrewAI reads."""
    echo: Message | None


class Model:
    """Shared by all turns."""

    def __init__(self, choice: ModelChoice) -> None:
        self._choice = choice
        self._http = httpx.Client(transport=Connections(choice.timeout_seconds))
        self._llm: Any = connect(choice, self._http)
        self._takes_tools = True
        self._starts_by_reasoning = False

    def complete(
        self,
        messages: list[Message],
        tools: Sequence[Message],
        cancellation: Cancellation,
        usage: Usage,
        show: Callable[[str], None] | None = None,
        may_be_empty: bool = False,
    ) -> Reply:
        """`show` gets the text as it comes. Raises `ModelError` or `CancelledError`."""
        tries = 0
        while True:
            cancellation.check()
            tries += 1
            visible = VisibleText(show, self._starts_by_reasoning) if show else None
            attempt = Attempt(cancellation, visible.add if visible else None)
            try:
                reply = self._try(messages, tools, attempt, usage)
                if not (reply.text or reply.calls or may_be_empty):
                    raise BadReplyError("The reply is empty.")
            except Exception as error:
                cancellation.check()
                if tools and tries == 1 and is_native_tool_calling_unsupported_error(error):
                    self._takes_tools = False
                    continue
                # Another try would show the user the start of the answer twice.
                if tries >= _ATTEMPTS or not _may_pass(error) or (visible and visible.shown):
                    raise ModelError("The model call failed.", self._setup_error(error)) from error
                record_failure("a model call failed and is tried again", error)
                _pause(_pause_seconds(error, tries), cancellation)
            else:
                if visible:
                    visible.finish()
                return reply

    def ping(self) -> None:
        """Raises `SetupError`."""
        try:
            self._try([{"role": "user", "content": "Say OK."}], (), Attempt(Cancellation()), Usage())
        except Exception as error:
            reference = record_failure("the model did not answer a test call", error)
            raise self._setup_error(error) or SetupError(
                f"The model provider failed a test call ({_status(error) or type(error).__name__}). "
                f"Try again, or see {reference} in support.log, in PROSA_HOME."
            ) from None

    def close(self) -> None:
        self._http.close()

    def _try(
        self, messages: list[Message], tools: Sequence[Message], attempt: Attempt, usage: Usage
    ) -> Reply:
        usage.model_calls += 1
        with attempt.opened():
            answer = self._llm.call(messages, tools=list(tools) if tools and self._takes_tools else None)
        usage.prompt_tokens += max(attempt.usage.get(name) or 0 for name in _PROMPT_TOKENS)
        usage.completion_tokens += max(attempt.usage.get(name) or 0 for name in _COMPLETION_TOKENS)
        self._starts_by_reasoning = hides_opening_tag(attempt.text)
        # A query cut short may still parse, and then it answers another question.
        if not attempt.finish_reason or _CUT_SHORT.search(attempt.finish_reason):
            raise BadReplyError(f"The reply was cut short: {attempt.finish_reason}")
        calls = answer if tools and isinstance(answer, list) else []
        return Reply(strip_reasoning(attempt.text), calls, attempt.echo)

    def _setup_error(self, error: Exception) -> SetupError | None:
        choice, status = self._choice, _status(error)
        if status in (401, 403) or (status == 400 and "API key" in str(error)):
            return SetupError(f"The model provider refused the key. Check {choice.key_setting}.")
        if status == 404 or (status == 400 and "valid model" in str(error)):
            return SetupError(
                f"The model provider does not know the model {choice.name}. Check LLM_MODEL"
                + (" and LLM_BASE_URL." if choice.base_url else ".")
            )
        if status == 402 or "insufficient_quota" in str(error):
            return SetupError(f"The account behind {choice.key_setting} has no credit left. Add some.")
        if _caused_by(error, (httpx.ConnectError, httpx.ConnectTimeout)):
            return SetupError(
                f"The model provider ({choice.provider}) cannot be reached. "
                "Check that it is running, the network and LLM_BASE_URL."
            )
        return None


def _status(error: Exception) -> int | None:
    status = getattr(error, "status_code", None) or getattr(error, "code", None)
    return status if isinstance(status, int) else None


def _caused_by(error: BaseException | None, kinds: tuple[type[Exception], ...]) -> bool:
    return error is not None and (isinstance(error, kinds) or _caused_by(error.__cause__, kinds))


def _may_pass(error: Exception) -> bool:
    status = _status(error)
    return status is None or not 300 <= status < 500 or status in _PASSING_STATUSES


def _pause_seconds(error: Exception, tries: int) -> float:
    asked = getattr(getattr(error, "response", None), "headers", {}).get("retry-after", "")
    if asked.isdecimal():
        return min(float(asked), _LONGEST_PAUSE_SECONDS)
    return _FIRST_PAUSE_SECONDS * tries * random.uniform(0.75, 1.25)


def _pause(seconds: float, cancellation: Cancellation) -> None:
    woken = threading.Event()
    with cancellation.calling(woken.set):
        woken.wait(seconds)
