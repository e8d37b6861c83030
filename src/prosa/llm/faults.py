"""What a provider's failure means: whether to try again, when, and what the operator can mend."""

import random
import re
import ssl

import httpx

from prosa.core.errors import SetupError
from prosa.llm.choice import ModelChoice
from prosa.llm.errors import BlockedError
from prosa.llm.framework import is_native_tool_calling_unsupported_error

_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 20
_PASSING_STATUSES = (408, 409, 429)
# In turn: vLLM, OpenRouter, llama.cpp twice, and Gemini. CrewAI knows Ollama's words.
_NO_TOOLS = re.compile(
    "enable-auto-tool-choice|no endpoints found that support .{0,20}tool|tools param requires --jinja"
    "|logprobs is not supported with tools|function calling is not enabled",
    re.IGNORECASE,
)
# OpenAI and Gemini say it with a 429, Anthropic with a 400.
_NO_CREDIT = re.compile("insufficient_quota|credit balance is too low|credits are depleted", re.IGNORECASE)
_NO_ACCESS = re.compile("must be verified|location is not supported|data policy", re.IGNORECASE)
_RETRY_DELAY = re.compile(r"""retryDelay\W+(\d+(?:\.\d+)?)s""")


def status_of(error: Exception) -> int | None:
    status = getattr(error, "status_code", None) or getattr(error, "code", None)
    return status if isinstance(status, int) else None


def refuses_tools(error: Exception) -> bool:
    return is_native_tool_calling_unsupported_error(error) or bool(_NO_TOOLS.search(str(error)))


def may_pass(error: Exception) -> bool:
    if _caused_by(error, BlockedError, ssl.SSLCertVerificationError) or _NO_CREDIT.search(str(error)):
        return False
    status = status_of(error)
    return status is None or not 300 <= status < 500 or status in _PASSING_STATUSES


def pause_seconds(error: Exception, tries: int) -> float:
    """Gemini asks for its pause in the body."""
    header = getattr(getattr(error, "response", None), "headers", {}).get("retry-after", "")
    if asked := re.fullmatch(r"(\d+(?:\.\d+)?)", header) or _RETRY_DELAY.search(str(error)):
        return min(float(asked[1]), _LONGEST_PAUSE_SECONDS)
    return _FIRST_PAUSE_SECONDS * tries * random.uniform(0.75, 1.25)


def setup_error(error: Exception, choice: ModelChoice) -> SetupError | None:
    advice = _about_the_request(error, choice) or _about_the_network(error, choice)
    return SetupError(advice) if advice else None


def _about_the_request(error: Exception, choice: ModelChoice) -> str | None:
    status, text = status_of(error), str(error)
    if status == 402 or _NO_CREDIT.search(text):
        return f"The account behind {choice.key_setting} has no credit left. Add some."
    if status == 401 or (status in (400, 403) and "API key" in text):
        return f"The model provider refused the key. Check {choice.key_setting}."
    if status == 403 and re.search("moderation|flagged", text):
        return None
    if status == 403 or _NO_ACCESS.search(text):
        return (
            f"The account behind {choice.key_setting} has no access to {choice.name}. "
            "Check its permissions and region with the provider, or change LLM_MODEL."
        )
    if refuses_tools(error):
        return f"The server takes no tools for {choice.name}. Unset LLM_TOOLS, or set it to off."
    if status in (400, 422) and choice.reasoning_effort and re.search("(?i)effort|thinking|reasoning", text):
        return (
            f"{choice.name} does not take LLM_REASONING_EFFORT={choice.reasoning_effort}. Change or unset it."
        )
    if status == 404 and str(getattr(getattr(error, "request", None), "url", "")).endswith("/responses"):
        return (
            f"{choice.name} needs OpenAI's Responses API to reason with tools, and LLM_BASE_URL lacks it. "
            "Set LLM_REASONING_EFFORT=none, or use another endpoint."
        )
    if status == 404 or (status == 400 and "valid model" in text):
        settings = "LLM_MODEL and LLM_BASE_URL" if choice.base_url else "LLM_MODEL"
        return f"The model provider does not know the model {choice.name}. Check {settings}."
    return None


def _about_the_network(error: Exception, choice: ModelChoice) -> str | None:
    if _caused_by(error, ssl.SSLCertVerificationError):
        return (
            "The model provider's certificate is not trusted. If your company signs its own, "
            "name the file of its certificate authority in SSL_CERT_FILE."
        )
    if _caused_by(error, httpx.ProxyError) or status_of(error) == 407:
        return "The proxy refused to connect to the model provider. Check HTTPS_PROXY and NO_PROXY."
    if _caused_by(error, httpx.ConnectError, httpx.ConnectTimeout):
        return (
            f"The model provider ({choice.provider}) cannot be reached. "
            "Check that it is running, the network, LLM_BASE_URL and any HTTPS_PROXY."
        )
    if _caused_by(error, httpx.ReadTimeout):
        return (
            f"The model was silent for {choice.timeout_seconds:g} s. "
            "If it runs on a slow machine, raise LLM_TIMEOUT_SECONDS and PROSA_TURN_TIMEOUT_SECONDS."
        )
    return None


def _caused_by(error: BaseException | None, *kinds: type[Exception]) -> bool:
    """httpcore drops the cause of what it raises, but not its context."""
    return error is not None and (
        isinstance(error, kinds) or _caused_by(error.__cause__ or error.__context__, *kinds)
    )
