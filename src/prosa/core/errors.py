"""Failures, named by who acts next."""

from enum import StrEnum


class ErrorKind(StrEnum):
    UNDEFINED_TABLE = "undefined_table"
    UNDEFINED_COLUMN = "undefined_column"
    UNDEFINED_FUNCTION = "undefined_function"
    SYNTAX = "syntax"
    INVALID_QUERY = "invalid_query"
    INVALID_VALUE = "invalid_value"
    TIMEOUT = "timeout"
    TOO_LARGE = "too_large"
    REFUSED = "refused"
    PERMISSION = "permission"
    UNAVAILABLE = "unavailable"
    UNKNOWN_DATABASE = "unknown_database"
    INVALID_ARGUMENTS = "invalid_arguments"
    NO_ANSWER = "no_answer"
    MEMORY = "memory"
    UNKNOWN = "unknown"


class SetupError(Exception):
    """The operator must change something. The message is one line: the cause, then the fix."""


class OutageError(SetupError):
    """A database server does not answer, which may pass by itself."""


class ToolError(Exception):
    """A tool call failed, and whoever made it may try another way.

    `detail` is for the author of the SQL or the arguments, never for a chat user. What not even
    the author may see, such as a host name, travels as `__cause__` and reaches only the log.
    """

    def __init__(
        self, kind: ErrorKind, detail: str = "", *, sqlstate: str | None = None, position: int | None = None
    ) -> None:
        super().__init__(f"{kind}: {detail}" if detail else str(kind))
        self.kind = kind
        self.detail = detail
        self.sqlstate = sqlstate
        self.position = position
        """Index of the offending character in the SQL, when known."""
