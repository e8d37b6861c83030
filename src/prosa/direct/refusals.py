"""Why one way of reading a question is given up."""


class MisfitError(Exception):
    """The words make no sense this way, so another sense of them may be the one meant."""


class DoubtError(Exception):
    """This may well be what was meant, and it has no safe answer. A less likely reading is only offered."""
