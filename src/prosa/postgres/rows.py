"""Turning libpq's chunks into rows."""

from psycopg.adapt import Transformer
from psycopg.postgres import types
from psycopg.pq import Format
from psycopg.pq.abc import PGresult

from prosa.core.results import ResultColumn, Row
from prosa.postgres.pool import Connection
from prosa.postgres.types import ColumnTypes

_TEXT = types["text"].oid
# psycopg's compiled loaders already give the right JSON value for these.
_LOADED_WHOLE = frozenset(types[name].oid for name in ("int2", "int4", "bool"))


class RowReader:
    """Reads the chunks of one query. Decoding is a separate step, since it may have to look a type up."""

    def __init__(self, first_chunk: PGresult, connection: Connection, encoding: str) -> None:
        positions = range(first_chunk.nfields)
        self._names = [(first_chunk.fname(position) or b"").decode(encoding) for position in positions]
        self._oids = [first_chunk.ftype(position) for position in positions]
        self._text_positions = [
            position for position in positions if self._oids[position] not in _LOADED_WHOLE
        ]
        self._loader = Transformer(None if encoding == "utf-8" else connection)
        self._loader.set_loader_types(
            [oid if oid in _LOADED_WHOLE else _TEXT for oid in self._oids], Format.TEXT
        )

    def read(self, chunk: PGresult) -> list[Row]:
        self._loader.set_pgresult(chunk, set_loaders=False)
        return self._loader.load_rows(0, chunk.ntuples, list)

    def count_characters(self, rows: list[Row]) -> int:
        """Of rows not yet decoded."""
        return sum([len(row[position] or "") for position in self._text_positions for row in rows])

    def decode(self, rows: list[Row], known_types: ColumnTypes) -> list[ResultColumn]:
        """Decode `rows` in place, and describe their columns."""
        column_types = known_types.of(self._oids)
        for position in self._text_positions:
            if decode := column_types[position].decode:
                for row in rows:
                    if (text := row[position]) is not None:
                        row[position] = decode(text)
        return [
            ResultColumn(name=name, type=column_type.name)
            for name, column_type in zip(self._names, column_types, strict=True)
        ]
