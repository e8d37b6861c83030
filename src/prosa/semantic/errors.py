"""Why a logical query has no SQL."""


class UnrelatedError(Exception):
    """No route joins two of its tables."""


class IndefiniteError(Exception):
    """It has more than one meaning in this database, or none that SQL can be trusted to give."""
