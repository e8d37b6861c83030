"""CrewAI, imported so that it reports nothing, prints nothing and keeps nothing.

Every other module takes CrewAI's names from here, or imports this one first.
"""

import gc
import os
import tempfile
from pathlib import Path

_scratch = tempfile.TemporaryDirectory(prefix="prosa-crewai-")

os.environ.update(
    CREWAI_DISABLE_TELEMETRY="true",
    CREWAI_DISABLE_TRACKING="true",
    CREWAI_DISABLE_VERSION_CHECK="true",
    CREWAI_TRACING_ENABLED="false",
    CREWAI_STORAGE_DIR=_scratch.name,
    # CrewAI would copy into the environment whatever .env it finds above its own folder.
    PYTHON_DOTENV_DISABLED="1",
)

# The import makes many lasting objects, which every collection would go through, then and later.
gc.disable()
try:
    from crewai_core import settings, token_manager

    # Patched, for want of a switch: CrewAI writes settings and a key under HOME, and fails if it cannot.
    settings.DEFAULT_CONFIG_PATH = Path(_scratch.name, "settings.json")
    token_manager.TokenManager._get_secure_storage_path = staticmethod(lambda: Path(_scratch.name))  # type: ignore[method-assign]

    from crewai import Agent, BaseLLM, hooks
    from crewai.events import LLMCallCompletedEvent, LLMStreamChunkEvent, crewai_event_bus
    from crewai.events.stream_context import add_stream_sink, reset_stream_sinks
    from crewai.events.utils.console_formatter import set_suppress_console_output
    from crewai.llms.cache import mark_cache_breakpoint
    from crewai.llms.retry import _active_llm_rate_limit_retry as retries_taken_over
    from crewai.tools import BaseTool
    from crewai.utilities.agent_utils import is_native_tool_calling_unsupported_error
finally:
    gc.freeze()
    gc.enable()

# Never left: the bus is shared by all users, and its own listeners print and trace prompts and rows.
_without_listeners = crewai_event_bus.scoped_handlers()
_without_listeners.__enter__()

__all__ = [
    "Agent",
    "BaseLLM",
    "BaseTool",
    "LLMCallCompletedEvent",
    "LLMStreamChunkEvent",
    "add_stream_sink",
    "hooks",
    "is_native_tool_calling_unsupported_error",
    "mark_cache_breakpoint",
    "reset_stream_sinks",
    "retries_taken_over",
    "set_suppress_console_output",
]
