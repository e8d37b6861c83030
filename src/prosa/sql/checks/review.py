"""A query that ran, as the checks see it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from prosa.catalog.binding import Binding
from prosa.catalog.knowledge import Knowledge
from prosa.core.results import Result
from prosa.postgres.expressions import expression_sql
from prosa.sql.probes import Probe

_MAX_QUOTED_CHARACTERS = 200


class Doubt(NamedTuple):
    kind: str
    detail: str
    """What to change. It holds no stored value."""
    written: str = ""
    stored: tuple[str, ...] = ()
    """What the data has in the place of `written`; shown only where rows may be shared."""


@dataclass(slots=True)
class Review:
    binding: Binding
    result: Result
    knowledge: Knowledge
    probe: Probe

    def nodes(self, kind: str) -> list[Any]:
        return self.binding.statement.nodes[kind]

    @property
    def found_nothing(self) -> bool:
        """No rows, or the one row of zeros and NULLs that aggregates make of none."""
        rows = self.result.rows
        if len(rows) != 1 or not self.nodes("FuncCall"):
            return not rows
        return (
            any(value is None or not str(value).strip("0.") for value in rows[0])
            and self.binding.top.is_grouped
        )


def quoted(node: Any) -> str:
    sql = expression_sql(node)
    return sql if len(sql) <= _MAX_QUOTED_CHARACTERS else f"{sql[:_MAX_QUOTED_CHARACTERS]}..."
