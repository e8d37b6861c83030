"""SQL that was written as Markdown."""

import re
from collections.abc import Iterator

from prosa.sql.repairs.failure import Failure
from prosa.sql.repairs.text import Edit, find

_OPENING_FENCE = re.compile(r"\s*+(```+|~~~+)([ \t]*+(\w*sql\w*|postgres|sqlite)\b)?\s*", re.IGNORECASE)
_INLINE_CODE = re.compile(r"\s*+`(\s*+(?:select|with|values|table)\b[^`]*)`\s*", re.IGNORECASE)


def remove_fence(failure: Failure) -> Iterator[Edit]:
    """Only the marks go. Whatever follows a closing fence may be more SQL, so it stays an error."""
    sql = failure.sql
    if inline := _INLINE_CODE.fullmatch(sql):
        yield Edit(0, len(sql), inline[1].strip())
        return
    opening = _OPENING_FENCE.match(sql)
    start = opening.end() if opening else 0
    # A fence that opens and never closes was cut off, and the query may have been too.
    if failure.masked.rstrip().endswith(("```", "~~~")):
        yield Edit(0, len(sql), sql[start:].rstrip().rstrip("`~").strip())


def remove_escapes(failure: Failure) -> Iterator[Edit]:
    r"""`count(\*)`, `valor\_total`."""
    for escape in find(r"\\([*_])", failure.masked):
        yield Edit(*escape.span(), escape[1])
