"""The name of each column type, and how its values are decoded."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

import psycopg.postgres

from prosa.core.results import Row
from prosa.postgres.values import DECODERS, Decoder, array_decoder

# For each type: its name and, for an array, what its elements are beneath any domains.
_DESCRIBE = """
WITH RECURSIVE elements(array_type, element) AS (
    SELECT oid, typelem FROM pg_catalog.pg_type
    WHERE oid IN ({oids}) AND typoutput = 'pg_catalog.array_out'::regproc AND typdelim = ','
    UNION ALL
    SELECT array_type, typbasetype FROM elements JOIN pg_catalog.pg_type ON oid = element AND typtype = 'd'
)
SELECT wanted::int8, pg_catalog.format_type(wanted, NULL),
       (SELECT pg_catalog.format_type(element, NULL) FROM elements JOIN pg_catalog.pg_type ON oid = element
        WHERE array_type = wanted AND typtype <> 'd')
FROM unnest(ARRAY[{oids}]::oid[]) AS wanted
"""

_MONEY = psycopg.postgres.types["money"].oid


@dataclass(frozen=True, slots=True)
class ColumnType:
    name: str
    decode: Decoder | None


def _column_type(name: str, element: str | None = None) -> ColumnType:
    return ColumnType(name, array_decoder(DECODERS.get(element, str)) if element else DECODERS.get(name))


def _built_in_types() -> Iterator[tuple[int, ColumnType]]:
    for info in psycopg.postgres.types:
        yield info.oid, _column_type(info.regtype)
        if info.array_oid:
            element = info.regtype if info.delimiter == "," else None
            yield info.array_oid, _column_type(f"{info.regtype}[]", element)


def _money(scale: int) -> ColumnType:
    """A number like any other. Every locale prints all `scale` decimals, whatever its separators."""

    def decode(text: str) -> str:
        sign = "-" if "-" in text or "(" in text else ""
        return f"{Decimal(sign + re.sub(r'[^0-9]', '', text)).scaleb(-scale):f}"

    return ColumnType("numeric", decode)


class ColumnTypes:
    def __init__(self, fetch: Callable[[str], list[Row]]) -> None:
        self._fetch = fetch
        self._known = {oid: known for oid, known in _built_in_types() if oid != _MONEY}

    def of(self, oids: Sequence[int]) -> list[ColumnType]:
        if _MONEY in oids and _MONEY not in self._known:
            self._known[_MONEY] = _money(self._fetch("SELECT scale(1::money::numeric)")[0][0])
        if unknown := set(oids).difference(self._known):
            for oid, name, element in self._fetch(_DESCRIBE.format(oids=",".join(map(str, unknown)))):
                self._known[oid] = _column_type(name, element)
        return [self._known[oid] for oid in oids]
