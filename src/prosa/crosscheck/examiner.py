"""Holding a question's results against it."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from prosa.catalog.knowledge import Knowledge
from prosa.core.caller import Caller
from prosa.core.cancellation import Cancellation
from prosa.core.errors import ToolError
from prosa.core.messages.misfits import MISFITS
from prosa.core.messages.warnings import WARNINGS
from prosa.core.results import QueryWarning, Result
from prosa.core.settings import Settings
from prosa.core.text import one_line, shorten
from prosa.crosscheck.case import Case, Doubt, Inquiry
from prosa.crosscheck.parts import parts_of, unanswered_parts
from prosa.crosscheck.rules import EXCESSES, OMISSIONS, doubts
from prosa.query.execution import Execution
from prosa.query.sharing import sharing_of
from prosa.query.sources import Sources

_PEEK_SECONDS = 0.5
_TOTAL_SECONDS = 1.5
_MAX_WARNINGS = 4
_MAX_QUOTED_CHARACTERS = 200


class Verdict(NamedTuple):
    warnings: list[QueryWarning]
    """The result's own, then one for each new kind of doubt."""
    unanswered: str
    """The words of a part of the question that has no result yet."""
    has_parts: bool


@dataclass(frozen=True, slots=True)
class Examiner:
    inquiry: Inquiry
    sources: Sources
    settings: Settings
    caller: Caller
    cancellation: Cancellation
    known: Mapping[str, Knowledge] = field(default_factory=dict)
    """The databases that the turn has already looked at."""

    def examine(
        self,
        database: str | None,
        result: Result,
        others: Sequence[Result] = (),
        *,
        seen: Sequence[str] = (),
        is_last: bool = True,
    ) -> Verdict:
        """`seen` is what the author has looked up. What the queries lack is only judged at the last one."""
        source = self.sources.get(database)
        knowledge = self.known.get(source.name) or source.knowledge(self.caller)
        execution = Execution(source.database, knowledge, self.settings, self.caller, self.cancellation)
        seconds_left = _TOTAL_SECONDS

        def peek(sql: str) -> Result | None:
            nonlocal seconds_left
            started = time.monotonic()
            try:
                return execution.run(sql, min(seconds_left, _PEEK_SECONDS)) if seconds_left > 0 else None
            except ToolError:
                return None
            finally:
                seconds_left -= time.monotonic() - started

        inquiry = replace(self.inquiry, background=[*self.inquiry.background, *seen])
        case = Case(inquiry, result, knowledge, peek, others)
        unanswered = next((doubt.words for doubt in doubts(case, [unanswered_parts])), "")
        found = list(doubts(case, EXCESSES + OMISSIONS if is_last and not unanswered else EXCESSES))
        return Verdict(self._word(result, found), unanswered, len(parts_of(case.asked)) > 1)

    def _word(self, result: Result, found: list[Doubt]) -> list[QueryWarning]:
        sharing, kinds = sharing_of(self.settings), {warning.kind for warning in result.warnings}
        warnings: dict[str, QueryWarning] = {}
        for doubt in dict.fromkeys(found):
            # Once a fault is known, these only show its effect.
            if doubt.kind in kinds or (
                doubt.kind in ("absent_value", "other_reading") and (kinds or warnings)
            ):
                continue
            detail = " ".join([doubt.detail, *sharing.stored(filter(None, [doubt.evidence]))])
            if first := warnings.get(doubt.kind):
                first.detail = f"{first.detail} {detail}"
            else:
                quote = shorten(one_line(doubt.words), _MAX_QUOTED_CHARACTERS)
                message = (WARNINGS | MISFITS)[doubt.kind].say(self.settings.prosa_lang, words=quote)
                warnings[doubt.kind] = QueryWarning(kind=doubt.kind, message=message, detail=detail)
        return [*result.warnings, *list(warnings.values())[:_MAX_WARNINGS]]
