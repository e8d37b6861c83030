"""The five fields remembered about each user."""

from collections.abc import Mapping

from sqlalchemy import Connection, bindparam, delete, select, text

from prosa.core.resources import MAX_MEMORY_CHARS, MEMORY_FIELDS
from prosa.store.backend import Backend
from prosa.store.columns import UNSTORABLE, AnyText
from prosa.store.tables import memory

_READ = select(memory.c.field, memory.c.value).where(memory.c.user_name == bindparam("user"))
# Both databases take this text, while SQLAlchemy has a separate construct for each.
_SAVE = text(
    "INSERT INTO memory (user_name, field, value) VALUES (:user, :field, :value) "
    "ON CONFLICT (user_name, field) DO UPDATE SET value = excluded.value"
).bindparams(bindparam("user", type_=AnyText), bindparam("value", type_=AnyText))


class MemoryRefusedError(ValueError):
    """Nothing was saved. The message says why, for whoever made the call."""


class Memory:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def read(self, user: str) -> dict[str, str]:
        """The fields that hold something."""
        with self._backend.reading() as connection:
            saved = {row.field: row.value for row in connection.execute(_READ, {"user": user})}
        return {field: saved[field] for field in MEMORY_FIELDS if field in saved}

    def write(self, user: str, fields: Mapping[str, str | None]) -> None:
        """Save all of these fields or none. An empty value erases its field."""
        for field, value in fields.items():
            if field not in MEMORY_FIELDS:
                raise MemoryRefusedError(f"The field is one of: {', '.join(MEMORY_FIELDS)}.")
            if value and len(value) > MAX_MEMORY_CHARS:
                raise MemoryRefusedError(f"A field holds at most {MAX_MEMORY_CHARS} characters.")
            if value and UNSTORABLE.search(value):
                raise MemoryRefusedError("A field cannot hold a NUL or half of a surrogate pair.")
        with self._backend.writing() as connection:
            # In one order, two writers cannot wait for each other.
            for field in sorted(fields):
                save_field(connection, user, field, fields[field])

    def erase(self, user: str) -> None:
        self.write(user, dict.fromkeys(MEMORY_FIELDS))


def save_field(connection: Connection, user: str, field: str, value: str | None) -> None:
    if value:
        connection.execute(_SAVE, {"user": user, "field": field, "value": value})
    else:
        connection.execute(delete(memory).filter_by(user_name=user, field=field))
