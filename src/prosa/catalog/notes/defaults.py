"""What is hidden unless the notes say `hidden: false`: secrets, and a platform's own schemas."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import pairwise

from prosa.catalog.model import Column, TableKey
from prosa.language.folding import words
from prosa.language.word_lists import listed, listed_nouns

# A company may have an `auth` or a `storage` of its own, so each is known by a table that it holds.
_PLATFORM_TABLES = frozenset(
    {
        ("auth", "users"),
        ("vault", "secrets"),
        ("vault", "decrypted_secrets"),
        ("storage", "objects"),
        ("storage", "buckets"),
        ("realtime", "subscription"),
        ("net", "_http_response"),
    }
)
_PLATFORM_SCHEMA = re.compile(r"_?supabase_\w+|_realtime|pgsodium(_masks)?|pgbouncer|hdb_catalog|neon_auth")
_GLUED = re.compile(r"passw(or)?d|(?<!re)(?<!de)senha|apikey|(access|refresh|auth|api)token|secretkey")


def platform_schemas(relations: Collection[TableKey]) -> set[str]:
    return {key[0] for key in relations if key in _PLATFORM_TABLES or _PLATFORM_SCHEMA.fullmatch(key[0])}


def holds_a_secret(column: Column) -> bool:
    """`password_hash` does, but not `password_changed_at`, `token_type` or a count of tokens."""
    if column.kind in ("integer", "number"):
        return is_named_like_a_secret(column.name, numeric=True)
    return column.kind in ("text", "other") and is_named_like_a_secret(column.name)


@lru_cache(maxsize=65_536)
def is_named_like_a_secret(name: str, numeric: bool = False) -> bool:
    parts = [word for word in words(name) if word not in ("de", "do", "da")]
    if not listed("about_a_secret").isdisjoint(parts[-1:] + parts[:1] * (parts != ["id", "token"])):
        return False
    if not listed("hidden_secret_pairs").isdisjoint(map("_".join, pairwise(parts))):
        return True
    if numeric:
        return not listed("numeric_secret").isdisjoint(parts[-1:])
    return not listed_nouns("hidden_secret").isdisjoint(parts) or any(map(_GLUED.search, parts))
