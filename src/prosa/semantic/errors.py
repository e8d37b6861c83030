"""Why a logical query has no SQL."""

from collections.abc import Iterable

from prosa.catalog.model import Table


class UnrelatedError(Exception):
    """No route joins two of its tables."""


class IndefiniteError(Exception):
    """It has more than one meaning in this database, or none that SQL can be trusted to give."""


class ManyRoutesError(IndefiniteError):
    def __init__(self, through: Iterable[Table]) -> None:
        super().__init__("more than one join path")
        self.through = list(dict.fromkeys(through))
        """Naming one of these may settle it."""
