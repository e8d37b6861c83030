"""How an agent's work can fail."""

from prosa.errors import ErrorKind, SetupError


class ModelError(Exception):
    """No whole reply came. `setup_error` is there when the operator can mend the cause."""

    def __init__(self, message: str, setup_error: SetupError | None) -> None:
        super().__init__(message)
        self.setup_error = setup_error


class NoAnswerError(Exception):
    """The analyst ended with neither a result nor words that may be shown."""

    def __init__(self, reason: str, kind: ErrorKind = ErrorKind.NO_ANSWER) -> None:
        super().__init__(reason)
        self.kind = kind
