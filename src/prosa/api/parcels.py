"""An event on its way to a client. A large one waits on disk, in case the client stops reading."""

import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path

from prosa.events import Event

_CHUNK_BYTES = 2**16


class Parcel:
    def __init__(self, event: Event, folder: Path) -> None:
        self.kind = type(event)
        text = event.model_dump_json()
        # JSON leaves these bare, and many clients split lines on them.
        for separator in "\x85\u2028\u2029":
            text = text.replace(separator, f"\\u{ord(separator):04x}")
        data = text.encode()
        self.size = len(data)
        self.data = data if self.size <= 4 * _CHUNK_BYTES else None
        """Its JSON, if that is small."""
        if self.data is None:
            self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
            weakref.finalize(self, self._file.close)
            self._file.write(data)

    def chunks(self) -> Iterator[bytes]:
        if self.data is not None:
            yield self.data
            return
        self._file.seek(0)
        while chunk := self._file.read(_CHUNK_BYTES):
            yield chunk
