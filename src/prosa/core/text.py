"""Fitting text where it has to go."""


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, max_chars: int) -> str:
    return text if len(text) <= max_chars else text[:max_chars] + "…"


def encodable(text: str) -> str:
    """JSON and the command line can carry half of a surrogate pair, which UTF-8 cannot: it becomes "?"."""
    return text.encode(errors="replace").decode()
