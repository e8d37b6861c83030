"""Finding a database's notes file, and noticing edits to it."""

import codecs
import hashlib
import os
import re
import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from prosa.catalog.notes.document import Notes, read_notes
from prosa.catalog.notes.entries import read_entries
from prosa.core.errors import SetupError
from prosa.core.settings import Settings
from prosa.language.folding import fold

MAX_NOTES_BYTES = 20 * 2**20


def check_notes(settings: Settings, database_names: Iterable[str]) -> None:
    """Raise `SetupError` for a missing folder or a broken file. Needs no connection."""
    if not (folder := settings.prosa_notes):
        return
    paths = {name: notes_path(folder, name) for name in database_names}
    for name, path in paths.items():
        if NotesFile(folder, name, settings.prosa_home).read() is None or not path.exists():
            _refuse_misnamed(path, name, set(folder.glob("*.y*ml")).difference(paths.values()))


def _refuse_misnamed(expected: Path, database: str, others: Iterable[Path]) -> None:
    """A typo in the name of the file must not leave its tables unhidden."""
    claim = re.compile(rb"^database: *[\"']?%b[\"']?\s*$" % re.escape(database.encode()), re.MULTILINE)
    for path in sorted(others):
        with suppress(OSError):
            if claim.search(path.read_bytes().removeprefix(codecs.BOM_UTF8)):
                raise SetupError(f"{path} is for {database}, but is not read. Rename it to {expected.name}.")


def notes_path(folder: Path, database: str) -> Path:
    """Where a database's notes are, or would be. A file that is nearly so named must not go unread."""
    expected = f"schema_{database}.yaml".replace(os.sep, "_")
    try:
        names = sorted(path.name for path in folder.iterdir())
    except OSError as error:
        raise SetupError(
            f"PROSA_NOTES ({folder}) is not a folder that can be read: {error.strerror}. "
            "Set it to the folder that holds schema_<database>.yaml."
        ) from None
    stem = fold(expected).removesuffix(".yaml")
    spellings = {stem + suffix for suffix in (".yaml", ".yml", ".yaml.txt", ".yaml.yaml")}
    found = [name for name in names if fold(name) in spellings]
    if len(found) > 1:
        raise SetupError(f"{folder} holds both {found[0]} and {found[1]}. Merge them into {expected}.")
    return folder / (found[0] if found else expected)


class NotesFile:
    def __init__(self, folder: Path | None, database: str, home: Path) -> None:
        self._folder = folder
        digest = hashlib.sha256(os.fsencode(f"{folder and folder.resolve()}\0{database}")).hexdigest()
        self._copy = home / "notes" / f"{digest[:32]}.yaml"
        self._database = database
        self._lock = threading.Lock()
        self._stamp: object = ()
        self._notes: Notes | None = None

    def read(self) -> Notes | None:
        """The same object until the file changes. Raises `SetupError` for as long as it is broken."""
        if self._folder is None:
            return None
        with self._lock:
            path = notes_path(self._folder, self._database)
            try:
                stamp = _stamp(path)
                if stamp != self._stamp:
                    parsed = _parse(path, stamp) if stamp else None
                    self._keep_copy(parsed, path)
                    self._notes, self._stamp = parsed or self._last_restricting(), stamp
            except OSError as error:
                raise SetupError(f"{path} cannot be read: {error.strerror}. Check the file.") from None
            return self._notes

    def _keep_copy(self, notes: Notes | None, path: Path) -> None:
        if notes and _restricts(notes):
            self._copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = self._copy.with_suffix(f".{os.getpid()}.{threading.get_ident()}")
            draft.write_bytes(path.read_bytes())
            # The file may have been emptied since it was parsed.
            if draft.stat().st_size:
                draft.replace(self._copy)
            draft.unlink(missing_ok=True)
        elif notes:
            self._copy.unlink(missing_ok=True)

    def _last_restricting(self) -> Notes | None:
        """An editor may empty the file while it saves, and a deployment lose it. Neither unhides anything."""
        stamp = _stamp(self._copy)
        return _parse(self._copy, stamp) if stamp else None


def _restricts(notes: Notes) -> bool:
    tables = any(one.hidden or one.filter or any(c.hidden for c in one.columns) for one in notes.tables)
    return bool(notes.hidden or notes.filter or tables)


# The check at start-up and the first question then parse a large file once between them.
@lru_cache(maxsize=8)
def _parse(path: Path, _version: object) -> Notes | None:
    if path.stat().st_size > MAX_NOTES_BYTES:
        raise SetupError(f"{path} is larger than {MAX_NOTES_BYTES >> 20} MB. Keep only what adds meaning.")
    root = read_entries(path.read_bytes(), path)
    return None if root.is_empty else read_notes(root)


def _stamp(path: Path) -> tuple[int, ...] | None:
    if not os.path.lexists(path):
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
