"""Reading and editing SQL that may not parse. Edits leave the rest as its author laid it out."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_QUOTED_OR_COMMENT = re.compile(
    r"""
    --[^\n]* | /\*.*?(?:\*/|\Z)
    | (?<!\w)[eE]'(?:[^'\\]|\\.|'')*+'? | '(?:[^']|'')*+'? | (?<![\w$])(\$(?:[^\W\d]\w*+)?\$).*?(?:\1|\Z)
    | "(?:[^"]|"")*+"? | ``+ | `[^`\n]+`
    """,
    re.VERBOSE | re.DOTALL,
)
_BRACKET = re.compile(r"[()\[\]]")
_ATOM = re.compile(r"""[\w."'#]*(\( *\))?(::\w+)?""")


# Work that reads the whole text for each place stops here, and goes on in the next round.
MAX_PLACES = 200


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def apply_edits(sql: str, edits: Iterable[Edit]) -> str:
    """An edit that overlaps an earlier one waits for the next round."""
    pieces, done = [], 0
    for start, end, text in sorted(set(edits)):
        if start >= done:
            pieces += [sql[done:start], text]
            done = end
    return "".join([*pieces, sql[done:]])


def mask(sql: str) -> str:
    """The same length, with comments blanked and `#` for whatever stands between quotes."""

    def hide(match: re.Match[str]) -> str:
        found = match[0]
        if found.startswith(("--", "/*")):
            return " " * len(found)
        if len(found) < 2 or found.startswith("``"):
            return found
        quote = found[0] if found[0] in '"`' else "'"
        return quote + "#" * (len(found) - 2) + quote

    return _QUOTED_OR_COMMENT.sub(hide, sql)


def find(pattern: str, masked: str) -> Iterator[re.Match[str]]:
    return re.finditer(pattern, masked, re.IGNORECASE)


def own_level(masked: str, start: int = 0) -> str:
    """From `start` up to the bracket that closes around it, with what inner brackets hold blanked."""
    pieces, depth, done = [], 0, start
    for bracket in _BRACKET.finditer(masked, start):
        between = masked[done : bracket.start()]
        pieces.append(" " * len(between) if depth else between)
        opens = bracket[0] in "(["
        if (depth := depth + (1 if opens else -1)) < 0:
            return "".join(pieces)
        pieces.append(bracket[0] if depth == opens else " ")
        done = bracket.end()
    return "".join([*pieces, " " * (len(masked) - done) if depth else masked[done:]])


def atom(expression: str) -> str:
    """In brackets, unless no operator could pull it apart."""
    return expression if _ATOM.fullmatch(own_level(mask(expression))) else f"({expression})"
