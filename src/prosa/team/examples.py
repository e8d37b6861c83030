"""The verified queries that an outside client gets with a description of the schema."""

from collections.abc import Callable
from itertools import islice

from rapidfuzz import fuzz

from prosa.catalog.model import VerifiedQuestion
from prosa.core.support_log import record_failure
from prosa.language.folding import fold
from prosa.query.source import Source
from prosa.store import Store
from prosa.team.saved import may_run
from prosa.team.tenancy import names_others_rows
from prosa.tools.tool import Call

_SHOWN = 5
_TRIED = 15
_MAX_SQL_CHARACTERS = 2000


def verified_like(
    question: str, source: Source, call: Call, get_store: Callable[[], Store]
) -> list[VerifiedQuestion]:
    """The team's and the notes', the most alike first. None names what is closed to the caller."""
    knowledge = source.knowledge(call.caller)
    known = list(knowledge.catalog.verified)
    try:
        published = get_store().verified.of_team()
        known += [VerifiedQuestion(one.question, one.sql) for one in published if one.database == source.name]
    except Exception as error:
        record_failure("the team's verified questions were not read", error)
    known = [one for one in known if len(one.sql) <= _MAX_SQL_CHARACTERS]
    known.sort(key=lambda one: -fuzz.token_set_ratio(question, one.question, processor=fold))
    known = [one for one in known[:_TRIED] if not names_others_rows(one.sql, knowledge)]
    runnable = (one for one in known if may_run(source, one.sql, call.caller, call.cancellation))
    return list(islice(runnable, _SHOWN))
