"""Which databases to talk to, from `--db` or the settings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from prosa.core.errors import SetupError
from prosa.core.settings import Settings
from prosa.core.support_log import keep_secret

_NAMED_URL = re.compile(r"([^=:/]+)=(\w[\w+]*://.*)", re.DOTALL)
_DRIVER_SUFFIX = re.compile(r"^(postgres(?:ql)?)\+\w+://")
_URL_SHAPE = "postgresql://USER:PASSWORD@HOST:5432/DATABASE"


@dataclass(frozen=True, slots=True)
class Target:
    name: str
    conninfo: str = field(repr=False)


def find_targets(settings: Settings, urls: Sequence[str] = ()) -> list[Target]:
    if not urls and settings.database_url:
        urls = [settings.database_url.get_secret_value()]
    targets = [_from_url(url.strip(), settings) for url in urls] or _from_parts(settings)
    if not targets:
        raise SetupError(f"No database was given. Pass --db {_URL_SHAPE}, set DATABASE_URL, or try --demo.")
    names = [target.name for target in targets]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise SetupError(f"Two databases are called {repeated}. Give each its own name with --db NAME=URL.")
    return targets


def parse_url(url: str, what: str = "The database URL") -> dict[str, Any]:
    """libpq's connection parameters. From here on, the password is masked in logs and messages."""
    try:
        parts = conninfo_to_dict(_DRIVER_SUFFIX.sub(r"\1://", url))
    except (psycopg.Error, UnicodeError):
        parts = {}
    # A password with a bare @ or / spills into the other parts, and from there into libpq's messages.
    spilled = "@" in f"{parts.get('host')}{parts.get('dbname')}"
    if not parts or spilled or not re.fullmatch(r"[\d,]*", str(parts.get("port", ""))):
        raise SetupError(
            f"{what} is not valid. Write it as {_URL_SHAPE}, with symbols in the password "
            "percent-encoded (@ is %40)."
        )
    keep_secret([str(parts.get("password", ""))])
    return parts


def _from_url(text: str, settings: Settings) -> Target:
    named = _NAMED_URL.fullmatch(text)
    name, url = named.groups() if named else (None, text)
    parts = parse_url(url)
    if not (name := name or str(parts.get("dbname") or parts.get("user") or "")):
        raise SetupError(f"The database URL names no database. Write it as {_URL_SHAPE}.")
    if "password" not in parts and settings.pg_password:
        parts["password"] = settings.pg_password.get_secret_value()
    return Target(name, make_conninfo("", **parts))


def _from_parts(settings: Settings) -> list[Target]:
    server = make_conninfo(
        host=settings.pg_host,
        port=settings.pg_port,
        user=settings.pg_user,
        password=settings.pg_password.get_secret_value() if settings.pg_password else None,
    )
    names = [name.strip() for name in (settings.pg_databases or "").split(",")]
    return [Target(name, make_conninfo(server, dbname=name)) for name in names if name]
