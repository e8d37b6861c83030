"""SQL without the constants that may have come from a row."""

import re

import postgast
from postgast import pg_query_pb2 as pg

from prosa.sql.literals import DATE, states_its_dates

_CONSTANT_TOKENS = (pg.SCONST, pg.USCONST, pg.ICONST, pg.FCONST, pg.BCONST, pg.XCONST)
_COMMENT_TOKENS = (pg.SQL_COMMENT, pg.C_COMMENT)
_HARMLESS = re.compile(r"(?i)\d|100(\.0)?|'(\d+ )?(hour|day|week|month|quarter|year)s?'|'[-/ YMDQ]*'")


def without_stored_values(sql: str, question: str) -> str:
    """With no comments, and `?` for each constant that the user did not type: it may come from a row."""
    source, masked, position = sql.encode(), b"", 0
    for token in postgast.scan(sql).tokens:
        is_constant = token.token in _CONSTANT_TOKENS
        if token.token in _COMMENT_TOKENS or (
            is_constant and not _is_typed(source[token.start : token.end].decode(), question)
        ):
            masked += source[position : token.start] + (b"?" if is_constant else b" ")
            position = token.end
    return (masked + source[position:]).decode()


def _is_typed(constant: str, question: str) -> bool:
    text = constant.strip("'%")
    if DATE.fullmatch(text):
        return states_its_dates(question, f"SELECT {constant}")
    return bool(_HARMLESS.fullmatch(constant) or re.search(rf"(?<!\w){re.escape(text)}(?!\w)", question))
