"""Editing a parsed statement where its tree points, and finding the way back from the edited text."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import postgast
from postgast import pg_query_pb2 as pg

from prosa.postgres.parsing import Statement
from prosa.postgres.quoting import quote_name

OPEN, CLOSE, STAR, COMMA, DOT = pg.ASCII_40, pg.ASCII_41, pg.ASCII_42, pg.ASCII_44, pg.ASCII_46
AFTER_GROUP_BY = frozenset(
    {pg.HAVING, pg.WINDOW, pg.ORDER, pg.LIMIT, pg.OFFSET, pg.FETCH, pg.UNION, pg.INTERSECT, pg.EXCEPT}
)
_DEPTHS = {OPEN: 1, pg.ASCII_91: 1, CLOSE: -1, pg.ASCII_93: -1}
_COMMENTS = (pg.SQL_COMMENT, pg.C_COMMENT)

Wording = str | Callable[[], str]
"""A callable is asked last, when all the edits are known."""


class _Edit(NamedTuple):
    start: int
    end: int
    wording: Wording


class Splice:
    """Places are the numbers of tokens. What no edit touches stays as its author laid it out."""

    def __init__(self, statement: Statement) -> None:
        self._statement = statement
        self._bytes = statement.body.encode()
        self._edits: list[_Edit] = []

    def at(self, node: Any) -> int:
        return bisect_left(self._tokens, (node.location,))

    def kind(self, place: int) -> int | None:
        return self._tokens[place][2] if 0 <= place < len(self._tokens) else None

    def has_space_after(self, place: int) -> bool:
        """Whether a word may be written up to there, which it may not in `FROM"t"WHERE`."""
        end = self._tokens[place][1]
        return self._bytes[end : end + 1].strip() in (b"", b",", b")")

    def name_end(self, place: int) -> int:
        """The last token of a dotted name."""
        while (following := self.kind(place + 1)) == DOT or following == pg.UESCAPE:
            place += 2
        return place

    def last_before(self, place: int, stops: Collection[int] = ()) -> int:
        """From a place on, the token before the first of `stops` at its level, or before that level ends."""
        depth = 0
        while (kind := self.kind(place)) is not None:
            depth += _DEPTHS.get(kind, 0)
            # After a dot, a keyword is only a name.
            if depth < 0 or (depth == 0 and kind in stops and self.kind(place - 1) != DOT):
                break
            place += 1
        return place - 1

    def closing(self, bracket: int) -> int:
        return self.last_before(bracket + 1) + 1

    def replace(self, first: int, last: int, wording: Wording) -> None:
        self._edits.append(_Edit(self._tokens[first][0], self._tokens[last][1], wording))

    def append(self, place: int, text: str) -> None:
        self._edits.append(_Edit(self._tokens[place][1], self._tokens[place][1], text))

    def replace_table(self, reference: Any, select: Callable[[str, str], str]) -> None:
        """Put a subquery in a table's place. `select` takes what goes before and after that table's name."""
        last = self.name_end(first := self.at(reference))
        if not reference.inh:
            brackets = self.kind(first - 1) == OPEN
            first, last = first - 1 - brackets, last + brackets
        elif self.kind(last + 1) == STAR:
            last += 1
        opening = ""
        if self.kind(first - 1) == pg.TABLE:
            first, opening = first - 1, "SELECT * FROM "
        alias = "" if reference.HasField("alias") else f" AS {quote_name(reference.relname)}"
        sample = self._take_sample(reference)
        gap = "" if self.has_space_after(last) else " "
        only = "" if reference.inh else "ONLY "
        self.replace(first, last, lambda: f"{opening}({select(only, sample())}){alias}{gap}")

    def text(self, first: int, last: int) -> str:
        """Of a part, with the edits inside it."""
        return "".join(text for text, _, _ in self._pieces(self._tokens[first][0], self._tokens[last][1]))

    @property
    def is_edited(self) -> bool:
        return bool(self._edits)

    def edited(self) -> str:
        return "".join(text for text, _, _ in self._pieces(0, len(self._bytes)))

    def original_position(self, position: int) -> int:
        """In characters. All that an edit wrote stands at the start of what it replaced."""
        for text, start, is_kept in self._pieces(0, len(self._bytes)):
            if position < len(text):
                return len(self._bytes[:start].decode()) + (position if is_kept else 0)
            position -= len(text)
        return len(self._statement.body) + position

    @cached_property
    def _tokens(self) -> list[tuple[int, int, int]]:
        scanned = postgast.scan(self._statement.body).tokens
        tokens = [(token.start, token.end, token.token) for token in scanned]
        # The scanner misreports the end of a name or text with Unicode escapes.
        for place, (start, _, kind) in enumerate(tokens):
            if kind in (pg.UIDENT, pg.USCONST):
                following = tokens[place + 1][0] if place + 1 < len(tokens) else len(self._bytes)
                tokens[place] = (start, start + len(self._bytes[start:following].rstrip()), kind)
        return [token for token in tokens if token[2] not in _COMMENTS]

    def _take_sample(self, reference: Any) -> Callable[[], str]:
        """TABLESAMPLE applies only to a table, so it moves into the subquery."""
        for sample in self._statement.nodes["RangeTableSample"]:
            if sample.relation.range_var.location == reference.location:
                method = self.at(sample)
                last = self.closing(self.name_end(method) + 1)
                if self.kind(last + 1) == pg.REPEATABLE:
                    last = self.closing(last + 2)
                self.replace(method - 1, last, "")
                return lambda: f" TABLESAMPLE {self.text(method, last)}"
        return lambda: ""

    def _pieces(self, done: int, end: int) -> Iterator[tuple[str, int, bool]]:
        """Each with where it stood, and whether it is the author's. An edit swallows those inside it."""
        for edit in sorted(self._edits, key=lambda edit: (edit.start, edit.end > edit.start, -edit.end)):
            if edit.start >= done and edit.end <= end:
                yield self._bytes[done : edit.start].decode(), done, True
                yield edit.wording if isinstance(edit.wording, str) else edit.wording(), edit.start, False
                done = edit.end
        yield self._bytes[done:end].decode(), done, True
