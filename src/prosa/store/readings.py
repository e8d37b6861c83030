"""Which reading of a question each user confirmed, so that the direct engine asks only once."""

from sqlalchemy import bindparam, select, text

from prosa.language.sameness import question_key
from prosa.store.backend import Backend
from prosa.store.columns import AnyText
from prosa.store.credentials import digest_of
from prosa.store.tables import readings

_SAVE = text(
    "INSERT INTO readings (user_name, question_digest, reading) VALUES (:user, :digest, :reading) "
    "ON CONFLICT (user_name, question_digest) DO UPDATE SET reading = excluded.reading"
).bindparams(bindparam("user", type_=AnyText), bindparam("reading", type_=AnyText))


class Readings:
    """Case, accents, spacing and punctuation do not make another question."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def confirm(self, user: str, question: str, reading: str) -> None:
        self._backend.write_once(_SAVE, {"user": user, "digest": _digest(question), "reading": reading})

    def of(self, user: str, question: str) -> str | None:
        confirmed = select(readings.c.reading).filter_by(user_name=user, question_digest=_digest(question))
        with self._backend.reading() as connection:
            reading: str | None = connection.scalar(confirmed)
        return reading


def _digest(question: str) -> str:
    """A question may be longer than an index entry."""
    return digest_of(question_key(question))
