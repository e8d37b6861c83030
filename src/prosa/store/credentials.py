"""Tokens, sessions and sign-in codes. Only their digests are kept."""

import hashlib
import secrets
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal

from sqlalchemy import Connection, Row, bindparam, delete, insert, or_, select
from sqlalchemy import text as sql_text

from prosa.core.caller import OWNER, Caller
from prosa.core.resources import Session
from prosa.store.backend import Backend
from prosa.store.columns import now
from prosa.store.tables import credentials, signing_keys, users

Kind = Literal["token", "session", "code"]
LIFETIMES: dict[Kind, timedelta] = {"session": timedelta(days=14), "code": timedelta(minutes=10)}

_HOLDER = (
    select(credentials.c.user_name, credentials.c.kind, users.c.role)
    .outerjoin(users, users.c.name == credentials.c.user_name)
    .where(
        credentials.c.digest == bindparam("digest"),
        or_(credentials.c.expires_at.is_(None), credentials.c.expires_at > bindparam("now")),
        or_(users.c.name.is_not(None), credentials.c.user_name == OWNER.user),
    )
)


def digest_of(secret: str) -> str:
    """A fast hash is enough: each secret is 256 random bits, not a password."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def issue(connection: Connection, user: str, kind: Kind) -> tuple[str, datetime | None]:
    secret = f"prosa_{secrets.token_hex(32)}"
    expires_at = now() + LIFETIMES[kind] if kind in LIFETIMES else None
    connection.execute(delete(credentials).where(credentials.c.expires_at <= now()))
    connection.execute(
        insert(credentials),
        {"digest": digest_of(secret), "user_name": user, "kind": kind, "expires_at": expires_at},
    )
    return secret, expires_at


def revoke_all(connection: Connection, user: str) -> None:
    theirs = credentials.c.user_name == user
    # Waits for a session that is being opened, which the DELETE would otherwise not see.
    connection.execute(select(credentials.c.digest).where(theirs).with_for_update()).all()
    connection.execute(delete(credentials).where(theirs))


class Credentials:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def holder(self, digest: str) -> Caller | None:
        """Whose token or session has this digest."""
        found = self._find(digest)
        return Caller(found.user_name, found.role) if found and found.kind != "code" else None

    def sign_in_code(self, user: str) -> str:
        """Good for opening one session, soon, and for nothing else: it may travel in an address."""
        with self._backend.writing() as connection:
            return issue(connection, user, "code")[0]

    def open_session(self, token_or_code: str) -> Session | None:
        digest = digest_of(token_or_code)
        found = self._find(digest)
        # A session that opened others would never end.
        if not found or found.kind == "session":
            return None
        with self._backend.writing() as connection:
            # Locked, so that a revocation under way either comes first or finds the new session too.
            still_valid = select(credentials.c.kind).filter_by(digest=digest).with_for_update()
            if not connection.scalar(still_valid):
                return None
            _revoke(connection, digest, "code")
            token, expires_at = issue(connection, found.user_name, "session")
            assert expires_at
            return Session(token=token, expires_at=expires_at)

    def close_session(self, digest: str) -> None:
        with self._backend.writing() as connection:
            _revoke(connection, digest, "session")

    @cached_property
    def link_key(self) -> str:
        """Signs export links. Kept here so that any replica honours a link from another."""
        with self._backend.writing() as connection:
            connection.execute(
                sql_text("INSERT INTO signing_keys VALUES ('links', :secret) ON CONFLICT DO NOTHING"),
                {"secret": secrets.token_hex(32)},
            )
            return str(connection.scalar(select(signing_keys.c.secret).filter_by(purpose="links")))

    def _find(self, digest: str) -> Row[str, str, str | None] | None:
        with self._backend.reading() as connection:
            return connection.execute(_HOLDER, {"digest": digest, "now": now()}).first()


def _revoke(connection: Connection, digest: str, kind: Kind) -> None:
    connection.execute(delete(credentials).filter_by(digest=digest, kind=kind))
