"""The databases that this process answers about."""

from collections.abc import Iterator, Sequence

from prosa.core.errors import ErrorKind, ToolError
from prosa.core.settings import Settings
from prosa.language.folding import name_meant
from prosa.postgres.targets import Target
from prosa.query.source import Source


class Sources:
    """Nothing connects until it is first needed."""

    def __init__(self, targets: Sequence[Target], settings: Settings) -> None:
        self._by_name = {target.name: Source(target, settings) for target in targets}
        self.names = list(self._by_name)

    def __iter__(self) -> Iterator[Source]:
        return iter(self._by_name.values())

    def get(self, name: str | None = None) -> Source:
        """The name may be left out when there is one database. Raises `ToolError`."""
        found = name_meant(name, self.names) if name else self.names[0] if len(self.names) == 1 else None
        if not found:
            raise ToolError(ErrorKind.UNKNOWN_DATABASE, f"database_name is one of: {', '.join(self.names)}")
        return self._by_name[found]

    def close(self) -> None:
        for source in self:
            source.close()
