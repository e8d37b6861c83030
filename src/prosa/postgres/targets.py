"""Which databases to talk to, from `--db` or the settings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from prosa.core.errors import SetupError
from prosa.core.settings import Settings
from prosa.core.support_log import keep_secret
from prosa.postgres.quoting import quote_name

_NAMED_URL = re.compile(r"([^=:/]+)=(\w[\w+]*://.*)", re.DOTALL)
_SCHEME = re.compile(r"^(?:jdbc:)?(postgres(?:ql)?)(?:\+\w+)?://")
_PARAMETER = re.compile(r"(?<=[?&])([A-Za-z_][\w.-]*)=([^&@]*)(?:&|$)")
_LIBPQ_PARAMETERS = frozenset(option.keyword.decode() for option in psycopg.pq.Conninfo.get_defaults())
_SCHEMA_PARAMETERS = ("schema", "currentSchema", "search_path")
# Hosts print these for other drivers' pools and caches, which Prosa does not have.
_OTHER_DRIVERS_PARAMETERS = frozenset(
    """pgbouncer connection_limit pool_timeout socket_timeout statement_cache_size pool_mode pool supa
    prepared_statement_cache_size prepared_statements prepareThreshold uselibpqcompat
    workaround""".split()  # noqa: SIM905
)
_IN_LIBPQS_WORDS = {
    "ssl=true": "sslmode=require",
    "ssl=require": "sslmode=require",
    "ssl=false": "sslmode=disable",
    "sslmode=no-verify": "sslmode=require",
}
_URL_SHAPE = "postgresql://USER:PASSWORD@HOST:5432/DATABASE"


@dataclass(frozen=True, slots=True)
class Target:
    name: str
    conninfo: str = field(repr=False)
    search_path: str = ""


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
    url = _PARAMETER.sub(lambda parameter: _for_libpq(parameter, what), _SCHEME.sub(r"\1://", url))
    try:
        parts = conninfo_to_dict(url.rstrip("?&") if "://" in url else url)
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


def parse_state_url(settings: Settings) -> dict[str, Any] | None:
    url = settings.prosa_state_url
    return parse_url(url.get_secret_value(), "PROSA_STATE_URL") if url else None


def _for_libpq(parameter: re.Match[str], what: str) -> str:
    name, value = parameter.groups()
    # What comes before an @ may be part of a password.
    if "@" in parameter.string[parameter.end() :] and "@" not in parameter.string[: parameter.start()]:
        return parameter[0]
    if name in _SCHEMA_PARAMETERS or name in _OTHER_DRIVERS_PARAMETERS:
        return ""
    if translated := _IN_LIBPQS_WORDS.get(f"{name}={value}"):
        return f"{translated}&"
    if name not in _LIBPQ_PARAMETERS:
        raise SetupError(f"{what} has a parameter that PostgreSQL does not know: {name}. Take it out.")
    return parameter[0]


def _search_path(url: str) -> str:
    given = dict(_PARAMETER.findall(url))
    # Prisma's names one schema, in its exact case. The others are PostgreSQL's own list.
    if schema := given.get("schema"):
        return quote_name(unquote(schema))
    return unquote(given.get("currentSchema") or given.get("search_path", ""))


def _from_url(text: str, settings: Settings) -> Target:
    named = _NAMED_URL.fullmatch(text)
    name, url = named.groups() if named else (None, text)
    parts = parse_url(url)
    if not (name := name or str(parts.get("dbname") or parts.get("user") or "")):
        raise SetupError(f"The database URL names no database. Write it as {_URL_SHAPE}.")
    if "password" not in parts and settings.pg_password:
        parts["password"] = settings.pg_password.get_secret_value()
    return Target(name, make_conninfo("", **parts), _search_path(url))


def _from_parts(settings: Settings) -> list[Target]:
    server = make_conninfo(
        host=settings.pg_host,
        port=settings.pg_port,
        user=settings.pg_user,
        password=settings.pg_password.get_secret_value() if settings.pg_password else None,
    )
    names = [name.strip() for name in (settings.pg_databases or "").split(",")]
    return [Target(name, make_conninfo(server, dbname=name)) for name in names if name]
