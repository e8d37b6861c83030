"""The databases that this process answers about."""

from collections.abc import Iterator, Sequence

from prosa.errors import ErrorKind, ToolError
from prosa.postgres.targets import Target
from prosa.query.source import Source
from prosa.settings import Settings
from prosa.text import fold


class Sources:
    """Nothing connects until it is first needed."""

    def __init__(self, targets: Sequence[Target], settings: Settings) -> None:
        self._by_name = {target.name: Source(target, settings) for target in targets}
        self.names = list(self._by_name)

    def __iter__(self) -> Iterator[Source]:
        return iter(self._by_name.values())

    def get(self, name: str | None = None) -> Source:
        """The name may be left out when there is one database. Raises `ToolError`."""
        if name in self._by_name:
            return self._by_name[name]
        matches = [source for source in self if not name or fold(source.name) == fold(name.strip())]
        if len(matches) != 1:
            raise ToolError(ErrorKind.UNKNOWN_DATABASE, f"database_name is one of: {', '.join(self.names)}")
        return matches[0]

    def close(self) -> None:
        for source in self:
            source.close()
