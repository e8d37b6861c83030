"""On whose behalf a piece of work runs."""

from dataclasses import dataclass

# To the server, setting one of these leaves the login itself in charge.
NOT_ROLES = ("", "none")


@dataclass(frozen=True, slots=True)
class Caller:
    user: str
    role: str | None = None
    """The PostgreSQL role that sees the data for this user; None is the login itself."""


# The CLI and stdio. No user can be given this name: user names hold no parentheses.
OWNER = Caller("(owner)")
