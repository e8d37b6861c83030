"""The notes file, and beside it the record of what has been offered, so that a deleted line stays deleted."""

import codecs
import json
import shutil
from pathlib import Path

from prosa.catalog.notes.document import read_notes
from prosa.catalog.notes.entries import read_entries
from prosa.core.errors import SetupError
from prosa.draft.outline import Draft
from prosa.draft.writing import HEADER, Place, merge


def offered_before(path: Path) -> set[Place]:
    """Nothing, once the notes are gone: that is a fresh start."""
    record = _record_of(path)
    if not (path.exists() and record.exists()):
        return set()
    try:
        return set(map(tuple, json.loads(record.read_bytes())))
    except (ValueError, TypeError):
        raise SetupError(f"{record} is damaged. Delete it.") from None


def save(path: Path, draft: Draft, offered: set[Place]) -> int:
    """Returns how many entries were added."""
    before = path.read_bytes() if path.exists() else HEADER.encode()
    mark = codecs.BOM_UTF8 if before.startswith(codecs.BOM_UTF8) else b""
    line_end = "\r\n" if b"\r\n" in before else "\n"
    try:
        merged = merge(before.removeprefix(mark).decode().replace(line_end, "\n"), draft, offered)
        after = mark + merged.text.replace("\n", line_end).encode()
        read_notes(read_entries(after, path))
    except (SetupError, UnicodeError) as error:
        raise SetupError(
            f"{path} was left as it is: the draft does not fit its layout ({error}). "
            "Draft into an empty PROSA_NOTES, and copy what you need."
        ) from None
    if merged.added:
        _replace(path, after)
    _replace(_record_of(path), json.dumps(sorted(merged.offered), separators=(",", ":")).encode())
    return merged.added


def _record_of(path: Path) -> Path:
    return path.with_name(f".{path.stem}.drafted")


def _replace(path: Path, content: bytes) -> None:
    """At one stroke, as a running Prosa reads the file whenever it changes."""
    path = path.resolve()
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    if path.exists():
        shutil.copymode(path, partial)
    partial.replace(path)
