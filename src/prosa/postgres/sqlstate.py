"""From PostgreSQL's error codes to our kinds. The text of an error never decides."""

import psycopg

from prosa.core.errors import ErrorKind, ToolError

# A whole code first, then its two-character class.
_KINDS = {
    "42P01": ErrorKind.UNDEFINED_TABLE,
    "3F000": ErrorKind.UNDEFINED_TABLE,
    "42703": ErrorKind.UNDEFINED_COLUMN,
    "42883": ErrorKind.UNDEFINED_FUNCTION,
    "42601": ErrorKind.SYNTAX,
    "42501": ErrorKind.PERMISSION,
    "25006": ErrorKind.REFUSED,
    "57014": ErrorKind.TIMEOUT,
    "55P03": ErrorKind.TIMEOUT,
    "53200": ErrorKind.TOO_LARGE,
    "53400": ErrorKind.TOO_LARGE,
    "55000": ErrorKind.INVALID_QUERY,
    "08": ErrorKind.UNAVAILABLE,
    "0A": ErrorKind.INVALID_QUERY,
    "21": ErrorKind.INVALID_QUERY,
    "22": ErrorKind.INVALID_VALUE,
    "28": ErrorKind.UNAVAILABLE,
    "3D": ErrorKind.UNAVAILABLE,
    "40": ErrorKind.UNAVAILABLE,
    "42": ErrorKind.INVALID_QUERY,
    "53": ErrorKind.UNAVAILABLE,
    "54": ErrorKind.TOO_LARGE,
    "57": ErrorKind.UNAVAILABLE,
}

# The server's own words would not help here, or would describe the server rather than the query.
_FIXED_DETAILS = {
    ErrorKind.TIMEOUT: "Filter or aggregate so that the query reads fewer rows.",
    ErrorKind.TOO_LARGE: "A row or the query is too large. Select less, or cut long values with left().",
    ErrorKind.PERMISSION: "Name only the tables and columns that the schema lists, and avoid *.",
    ErrorKind.UNAVAILABLE: "",
    ErrorKind.UNKNOWN: "",
}
_LOCKED = "A table is locked by other work on the database. The query is not at fault: try again later."
_MAX_DETAIL_CHARS = 600


def kind_of(error: psycopg.Error) -> ErrorKind:
    if not (code := error.sqlstate):
        return ErrorKind.UNAVAILABLE if isinstance(error, psycopg.OperationalError) else ErrorKind.UNKNOWN
    return _KINDS.get(code) or _KINDS.get(code[:2], ErrorKind.UNKNOWN)


def to_tool_error(error: psycopg.Error, offset: int) -> ToolError:
    """`offset` is how many characters of ours went before the caller's SQL."""
    kind, report = kind_of(error), error.diag
    # The hint for a missing column may name one that the role cannot read.
    hint = None if kind is ErrorKind.UNDEFINED_COLUMN else report.message_hint
    detail = _FIXED_DETAILS.get(kind, ". ".join(filter(None, [report.message_primary, hint])))
    if error.sqlstate == "55P03":
        detail = _LOCKED
    position = int(report.statement_position) - 1 - offset if report.statement_position else None
    return ToolError(kind, detail[:_MAX_DETAIL_CHARS], sqlstate=error.sqlstate, position=position)
