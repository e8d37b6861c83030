"""Fitting text where it has to go."""

import re

_ADDRESS = re.compile(r"[\w.%+'-]{1,64}@[a-z0-9]([a-z0-9.-]{0,250}[a-z0-9])?", re.ASCII | re.IGNORECASE)


def is_address(text: str) -> bool:
    """Of e-mail: a single one, and fit for a header as it stands."""
    return bool(_ADDRESS.fullmatch(text))


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, max_chars: int) -> str:
    return text if len(text) <= max_chars else text[:max_chars] + "…"


def encodable(text: str) -> str:
    """JSON and the command line can carry half of a surrogate pair, which UTF-8 cannot: it becomes "?"."""
    return text.encode(errors="replace").decode()
