"""How a model call can fail."""

from prosa.core.errors import SetupError


class ModelError(Exception):
    """No whole reply came. `setup_error` is there when the operator can mend the cause."""

    def __init__(self, message: str, setup_error: SetupError | None) -> None:
        super().__init__(message)
        self.setup_error = setup_error
