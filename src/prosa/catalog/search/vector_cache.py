"""Encoded texts, kept in PROSA_HOME for every process, database and role.

A vector is filed under its text's hash. So the file holds no name, and whoever finds a vector
in it already had the text.
"""

import hashlib
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from prosa.catalog.search.encoder import Vectors
from prosa.core.errors import SetupError

_LOCK_WAIT_SECONDS = 10


class VectorCache:
    def __init__(self, home: Path, model_fingerprint: bytes) -> None:
        self._path = home / "table-search.db"
        self._fingerprint = model_fingerprint

    def read(self, texts: Sequence[str]) -> dict[str, Vectors]:
        """Those that are there."""
        with self._connect() as connection:
            return {
                text: np.frombuffer(vector, np.float32)
                for text in texts
                for (vector,) in connection.execute(
                    "SELECT vector FROM vectors WHERE key = ?", [self._key(text)]
                )
            }

    def write(self, vectors: dict[str, Vectors]) -> None:
        rows = [(self._key(text), vector.tobytes()) for text, vector in vectors.items()]
        with self._connect() as connection:
            connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(self._fingerprint + text.encode()).digest()

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            if not self._path.exists():
                os.close(os.open(self._path, os.O_CREAT, 0o600))
            with closing(sqlite3.connect(self._path, timeout=_LOCK_WAIT_SECONDS)) as connection, connection:
                connection.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
                connection.execute("BEGIN")
                yield connection
        except (sqlite3.Error, OSError) as error:
            raise SetupError(
                f"{self._path} cannot be used ({error}). Delete it and run prosa index."
            ) from error
