"""What Prosa keeps: users, memory, conversations, verified answers and the audit trail."""

from prosa.store.backend import StoreError
from prosa.store.conversations import OpenConversation, PastTurn, new_id
from prosa.store.memory import MemoryRefusedError
from prosa.store.store import Store, open_store

__all__ = [
    "MemoryRefusedError",
    "OpenConversation",
    "PastTurn",
    "Store",
    "StoreError",
    "new_id",
    "open_store",
]
