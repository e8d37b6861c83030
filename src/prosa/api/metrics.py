"""What `/metrics` reports. No label holds a user, a question or a table."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import Scope

from prosa.events import Answer
from prosa.store.turns import Ending

MCP_PATHS = ("/mcp", "/mcp/")
_SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 180)


class Metrics:
    def __init__(self) -> None:
        registry = self.registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter("prosa_http_requests", "Requests.", ["route", "status"], registry=registry)
        self._request_seconds = Histogram(
            "prosa_http_request_seconds",
            "Time to the last byte.",
            ["route"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._turns = Counter(
            "prosa_turns",
            "Chat turns, by the answer's source, or failed or cancelled.",
            ["outcome"],
            registry=registry,
        )
        self._model_calls = Counter("prosa_model_calls", "Model calls of answered turns.", registry=registry)
        self._tokens = Counter("prosa_model_tokens", "Tokens of answered turns.", ["kind"], registry=registry)
        self.tool_errors = Counter(
            "prosa_tool_errors", "Failed tool calls in turns.", ["kind"], registry=registry
        )
        self.seconds_to_rows = Histogram(
            "prosa_seconds_to_rows", "From a question to its first rows.", buckets=_SECONDS, registry=registry
        )
        self.turns_in_progress = Gauge(
            "prosa_turns_in_progress", "Questions being answered.", registry=registry
        )

    def count_request(self, scope: Scope, status: int, seconds: float) -> None:
        route = getattr(scope.get("route"), "path", "/mcp" if scope["path"] in MCP_PATHS else "other")
        self._requests.labels(route, status).inc()
        self._request_seconds.labels(route).observe(seconds)

    def count_turn(self, ending: Ending) -> None:
        if not isinstance(ending, Answer):
            self._turns.labels("failed" if ending else "cancelled").inc()
            return
        self._turns.labels(ending.source).inc()
        self._model_calls.inc(ending.usage.model_calls)
        self._tokens.labels("prompt").inc(ending.usage.prompt_tokens)
        self._tokens.labels("completion").inc(ending.usage.completion_tokens)
