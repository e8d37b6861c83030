"""Where a tab is. The address keeps it, so that a link, a reload, Back and a restart all return there."""

from dataclasses import dataclass
from typing import Self
from urllib.parse import parse_qsl, urlencode

_PARAMETERS = {
    "conversation": "c",
    "board": "board",
    "view": "view",
    "database": "db",
    "panel": "panel",
    "subject": "of",
}
PAGE_PARAMETERS = ("c", "board", "view")
"""A change in one of these is a step in the browser's history."""


@dataclass(frozen=True, slots=True)
class Place:
    conversation: str | None = None
    board: str | None = None
    view: str | None = None
    """A page that is neither a conversation nor a board."""
    database: str | None = None
    """Of a conversation that has not begun."""
    panel: str | None = None
    subject: str | None = None
    """The id of what the panel is about."""

    @classmethod
    def at(cls, address: str) -> Self:
        given = dict(parse_qsl(address))
        return cls(**{name: given.get(parameter) for name, parameter in _PARAMETERS.items()})

    @property
    def address(self) -> str:
        values = {parameter: getattr(self, name) for name, parameter in _PARAMETERS.items()}
        return urlencode({parameter: value for parameter, value in values.items() if value})

    @property
    def is_conversation(self) -> bool:
        return not (self.board or self.view)
