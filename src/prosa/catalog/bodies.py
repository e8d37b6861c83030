"""The names in a function's body. Any language will do, and SQL inside a string counts too."""

import re
from functools import cached_property
from itertools import pairwise

from prosa.postgres.quoting import quote_name

_TEXT_OR_COMMENT = re.compile(r"('[^']*')|--[^\n]*|/\*.*?\*/", re.DOTALL)
_TOKEN = re.compile(r'"([^"\n]+)"|(\w+|[^\w\s])')
_BEFORE_A_TABLE = ("from", "join", "only", ",", ".")


def without_comments(body: str) -> str:
    return _TEXT_OR_COMMENT.sub(r"\1 ", body)


class Body:
    def __init__(self, text: str) -> None:
        tokens = [quoted or bare.lower() for quoted, bare in _TOKEN.findall(without_comments(text))]
        self._tokens = ["", "", *tokens, "", ""]

    @cached_property
    def names(self) -> set[tuple[str, str]]:
        """Each word, after the one that qualifies it, if any does."""
        triples = zip(self._tokens, self._tokens[1:], self._tokens[2:], strict=False)
        return {(before if dot == "." else "", word) for before, dot, word in triples if word}

    def may_take_whole_rows_of(self, table: str) -> bool:
        """By a star, or by its name or alias standing for a value."""
        tokens = self._tokens
        if any(
            word == "*" and before in ("select", "distinct", ",", ".") for before, word in pairwise(tokens)
        ):
            return True
        names, declared = {table}, set()
        for place, word in enumerate(tokens):
            if word == table and tokens[place - 1] in _BEFORE_A_TABLE and tokens[place + 1] != ".":
                alias = place + 1 + (tokens[place + 1] == "as")
                declared |= {place, alias}
                # What needs quotes is punctuation or a keyword.
                names |= {tokens[alias]} if quote_name(tokens[alias]) == tokens[alias] else set()
        return any(
            word in names and place not in declared and tokens[place + 1] != "."
            for place, word in enumerate(tokens)
        )
