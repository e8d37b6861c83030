"""What every turn shares. CrewAI, which is slow to import, loads when first needed."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from prosa.core.cancellation import CancelledError
from prosa.core.settings import Settings
from prosa.llm.choice import choose_model
from prosa.query.sharing import sharing_of
from prosa.query.sources import Sources
from prosa.store import Store
from prosa.tools.changes import change_tool
from prosa.tools.data import data_tools

if TYPE_CHECKING:
    from prosa.agents.bridge import Bridge
    from prosa.llm.model import Model


class Services:
    def __init__(self, settings: Settings, sources: Sources, get_store: Callable[[], Store]) -> None:
        self.settings, self.sources, self.get_store = settings, sources, get_store
        self.sharing = sharing_of(settings)
        self._lock = threading.Lock()
        self._loaded: tuple[Model, Bridge] | None = None
        self._closed = False

    def model_and_bridge(self) -> "tuple[Model, Bridge]":
        """Raises `SetupError`."""
        with self._lock:
            if not self._loaded:
                choice = choose_model(self.settings)
                from prosa.agents.bridge import Bridge
                from prosa.llm.model import Model

                if self._closed:
                    raise CancelledError
                tools = [
                    *data_tools(self.sources, self.settings, self.get_store),
                    change_tool(self.sources, self.settings),
                ]
                self._loaded = Model(choice, self.settings.prosa_home), Bridge(tools, self.settings)
            return self._loaded

    def close(self) -> None:
        self._closed = True
        for part in self._loaded or ():
            part.close()
