"""Markdown's code marks around SQL."""

import re
from collections.abc import Iterator

_LABEL = r"\w*sql\w*|postgres"
_FENCE = re.compile(
    rf"(?P<marks>```+|~~~+)[ \t]*+(?:(?P<sql>{_LABEL})\b"
    r"|(?P<other>[\w-]++)(?=[ \t]*\r?\n)(?<!select)(?<!with))?"
    r"(?P<body>.*?)(?:(?P<closed>(?P=marks))|\Z)",
    re.DOTALL | re.IGNORECASE,
)
_INLINE_CODE = re.compile(r"`(\s*+(?:select|with|values|table)\b[^`]*)`", re.IGNORECASE)


def unfence(sql: str) -> str:
    """Only the marks go. After the last fence there may be more SQL, and with none it may have been cut."""
    if inline := _INLINE_CODE.fullmatch(sql.strip()):
        return inline[1].strip()
    fence = _FENCE.fullmatch(sql.strip())
    return fence["body"].strip() if fence and fence["closed"] and not fence["other"] else sql


def fenced_blocks(text: str) -> Iterator[tuple[str, bool]]:
    """Each block that is not in another language, and whether it is labelled as SQL."""
    return ((f["body"].strip(), bool(f["sql"])) for f in _FENCE.finditer(text) if not f["other"])


def without_fenced_blocks(text: str) -> str:
    return _FENCE.sub("\n", text)
