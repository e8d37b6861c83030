"""How a model call can fail."""

from prosa.core.errors import SetupError


class ModelError(Exception):
    """No whole reply came. `setup_error` is there when the operator can mend the cause."""

    def __init__(self, message: str, setup_error: SetupError | None) -> None:
        super().__init__(message)
        self.setup_error = setup_error


class ToolsRefusedError(Exception):
    """The server takes no tools for this model. The question must be put to it another way."""


class BadReplyError(Exception):
    """The provider answered, but not with a whole reply. Another try may do better."""

    def __init__(self, message: str, code: object = None) -> None:
        """`code` is that of an error which came inside a 200."""
        super().__init__(message)
        self.code = code


class BlockedError(Exception):
    """The model refused, or a safety filter stopped it. Another try would be paid for and stopped too."""
