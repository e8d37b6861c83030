"""A chat for test questions, which must neither see people's conversations and marks nor join them."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from prosa.chat.chat import Chat
from prosa.core.settings import Settings
from prosa.query.sources import Sources
from prosa.store import open_store


@contextmanager
def scratch_chat(settings: Settings, sources: Sources) -> Iterator[Chat]:
    with TemporaryDirectory(prefix="prosa-scratch-") as folder:
        apart = settings.model_copy(update={"prosa_home": Path(folder), "prosa_state_url": None})
        with closing(open_store(apart)) as store, closing(Chat(settings, sources, lambda: store)) as chat:
            yield chat
