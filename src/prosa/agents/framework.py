"""CrewAI, imported so that it reports nothing, prints nothing and keeps nothing.

Every other module takes CrewAI's names from here, or imports this one first.
"""

import gc
import os
import sys
import tempfile
from pathlib import Path

# On import, CrewAI writes settings and a key under HOME, and fails if it cannot.
_scratch = tempfile.TemporaryDirectory(prefix="prosa-crewai-")

os.environ.update(
    CREWAI_DISABLE_TELEMETRY="true",
    CREWAI_DISABLE_TRACKING="true",
    CREWAI_DISABLE_VERSION_CHECK="true",
    CREWAI_TRACING_ENABLED="false",
    CREWAI_STORAGE_DIR=_scratch.name,
)


def _import_crewai() -> None:
    import dotenv

    # CrewAI would copy whatever .env it finds above its own folder into the environment.
    load_dotenv, dotenv.load_dotenv = dotenv.load_dotenv, lambda *_, **__: False
    # The import makes many lasting objects, which every collection would go through, then and later.
    gc.disable()
    try:
        from crewai_core import settings, token_manager

        settings.DEFAULT_CONFIG_PATH = Path(_scratch.name, "settings.json")
        token_manager.TokenManager._get_secure_storage_path = staticmethod(lambda: Path(_scratch.name))  # type: ignore[method-assign]
        import crewai  # noqa: F401
    finally:
        dotenv.load_dotenv = load_dotenv
        gc.freeze()
        gc.enable()


_import_crewai()

from crewai import Agent, BaseLLM  # noqa: E402
from crewai.agents.agent_executor import AgentExecutor, AgentExecutorState  # noqa: E402
from crewai.events.event_bus import crewai_event_bus  # noqa: E402
from crewai.flow.flow import FlowState  # noqa: E402
from crewai.llms.cache import mark_cache_breakpoint  # noqa: E402
from crewai.llms.retry import _active_llm_rate_limit_retry as retries_taken_over  # noqa: E402
from crewai.tools import BaseTool  # noqa: E402
from crewai.utilities import agent_utils  # noqa: E402

# The bus is shared by all users, and its listeners print and trace prompts and rows.
crewai_event_bus.emit = lambda *_, **__: None  # type: ignore[method-assign]
# The analyst bounds its own steps, and CrewAI's limit would leave the calls of a long step unanswered.
agent_utils.MAX_REPEATED_TOOL_CALLS = sys.maxsize
# CrewAI would build this class anew for each agent, at a fifth of a question's CPU time.
AgentExecutor._initial_state_t = type("State", (FlowState, AgentExecutorState), {"__module__": __name__})  # type: ignore[attr-defined]

__all__ = ["Agent", "BaseLLM", "BaseTool", "agent_utils", "mark_cache_breakpoint", "retries_taken_over"]
