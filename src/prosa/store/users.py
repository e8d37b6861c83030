"""Who may use the API. Users' tokens and sessions are in `credentials`."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, delete, insert, select, update

from prosa.core.caller import NOT_ROLES, OWNER
from prosa.core.errors import SetupError
from prosa.core.text import is_address
from prosa.store import tables
from prosa.store.backend import Backend
from prosa.store.columns import now
from prosa.store.credentials import issue, revoke_all

_NAME = re.compile(r"\w([\w .@+'-]{0,98}[\w.])?")
_users = tables.users


@dataclass(frozen=True, slots=True)
class User:
    name: str
    role: str | None
    created_at: datetime
    curator: bool
    email: str | None


class Users:
    """Each method raises `SetupError` for a name that it cannot take."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def add(
        self, name: str, role: str | None = None, *, curator: bool = False, email: str | None = None
    ) -> str:
        """Returns the new user's token, which is not kept."""
        name = unicodedata.normalize("NFC", name)
        if not _NAME.fullmatch(name):
            raise SetupError(
                f"{name!r} is not a user name. Use up to 100 letters, digits, spaces and . @ + ' -"
            )
        if role in NOT_ROLES:
            raise SetupError(f"{role!r} is not a role. Name a PostgreSQL role, or leave --role out.")
        _check_address(email)
        with self._backend.writing() as connection:
            if _exists(connection, name):
                raise SetupError(f"The user {name} already exists. For a new token: prosa users rotate NAME")
            # A turn that outlived an earlier user of this name may have left something behind.
            _erase_data(connection, name)
            connection.execute(
                insert(_users),
                {"name": name, "role": role, "created_at": now(), "curator": curator, "email": email or None},
            )
            return issue(connection, name, "token")[0]

    def all(self) -> list[User]:
        with self._backend.reading() as connection:
            return [User(*row) for row in connection.execute(select(_users).order_by(_users.c.name))]

    def get(self, name: str) -> User | None:
        with self._backend.reading() as connection:
            row = connection.execute(select(_users).where(_users.c.name == name)).first()
        return User(*row) if row else None

    def is_curator(self, name: str) -> bool:
        return name == OWNER.user or bool((user := self.get(name)) and user.curator)

    def change(self, name: str, *, curator: bool | None = None, email: str | None = None) -> None:
        """None leaves a field as it is, and an empty address removes it."""
        _check_address(email)
        with self._backend.writing() as connection:
            user = update(_users).where(_users.c.name == _known(connection, name))
            if curator is not None:
                connection.execute(user.values(curator=curator))
            if email is not None:
                connection.execute(user.values(email=email or None))

    def rotate(self, name: str) -> str:
        """Revoke the user's token and sessions, keep their data, and return a new token."""
        with self._backend.writing() as connection:
            name = _known(connection, name)
            revoke_all(connection, name)
            return issue(connection, name, "token")[0]

    def remove(self, name: str) -> None:
        """Everything of theirs goes, but for the audit trail."""
        with self._backend.writing() as connection:
            name = _known(connection, name)
            connection.execute(delete(_users).where(_users.c.name == name))
            _erase_data(connection, name)

    def erase_if_removed(self, name: str) -> None:
        """What a question that outlived its user has left behind."""
        with self._backend.writing() as connection:
            if name != OWNER.user and not _exists(connection, name):
                _erase_data(connection, name)


def _check_address(email: str | None) -> None:
    if email and not is_address(email):
        raise SetupError(f"{email!r} is not an e-mail address. Write one such as ana@example.com.")


def _exists(connection: Connection, name: str) -> bool:
    return connection.scalar(select(_users.c.name).where(_users.c.name == name)) is not None


def _known(connection: Connection, name: str) -> str:
    if not _exists(connection, name := unicodedata.normalize("NFC", name)):
        raise SetupError(f"There is no user {name!r}. See their names with: prosa users list")
    return name


def _erase_data(connection: Connection, name: str) -> None:
    for table in tables.metadata.sorted_tables:
        if "user_name" in table.c and table is not tables.audit:
            connection.execute(delete(table).where(table.c.user_name == name))
