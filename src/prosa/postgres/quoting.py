"""Names and text as SQL needs them."""

import re
from functools import lru_cache

import postgast
from postgast.pg_query_pb2 import NO_KEYWORD, UNRESERVED_KEYWORD

_PLAIN_NAME = re.compile(r"[a-z_][a-z0-9_]*")


@lru_cache(maxsize=65_536)
def quote_name(name: str) -> str:
    """Quote only where PostgreSQL's `quote_ident` would, since people and models read the result."""
    if _PLAIN_NAME.fullmatch(name) and postgast.scan(name).tokens[0].keyword_kind in (
        NO_KEYWORD,
        UNRESERVED_KEYWORD,
    ):
        return name
    return '"' + name.replace('"', '""') + '"'


def quote_text(text: str) -> str:
    """A string literal. Every transaction has `standard_conforming_strings` on, so backslashes are plain."""
    return "'" + text.replace("'", "''") + "'"
