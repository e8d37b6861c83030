"""SQL that was written as Markdown."""

from collections.abc import Iterator

from prosa.sql.fences import unfence
from prosa.sql.repairs.failed_query import FailedQuery
from prosa.sql.repairs.text import Edit, find

_MARKS = ("```", "~~~")


def remove_fence(failure: FailedQuery) -> Iterator[Edit]:
    if (bare := unfence(failure.sql)) != failure.sql:
        yield Edit(0, len(failure.sql), bare)
    elif not failure.sql.lstrip().startswith(_MARKS) and failure.masked.rstrip().endswith(_MARKS):
        yield Edit(0, len(failure.sql), failure.sql.rstrip().rstrip("`~").strip())


def remove_escapes(failure: FailedQuery) -> Iterator[Edit]:
    r"""`count(\*)`, `valor\_total`."""
    for escape in find(r"\\([*_])", failure.masked):
        yield Edit(*escape.span(), escape[1])
