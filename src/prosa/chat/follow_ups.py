"""Telling a follow-up from a question that stands alone."""

import re
from collections.abc import Sequence

from prosa.core.text import one_line
from prosa.direct.comparing import only_compares
from prosa.language.folding import words
from prosa.language.lexicon import keywords
from prosa.language.word_lists import listed
from prosa.presentation.chart_wishes import wish_in

_TOPIC_CHARS = 300
# It names its figure and its period, so its "por" is not that of "por cidade".
_WHY_OF_A_YEAR = re.compile(r"por que [oa]s? .*\b\d{4}\b")


def leans_on_conversation(question: str) -> bool:
    """Errs towards yes, which costs at most a model call."""
    found = words(question)
    if _WHY_OF_A_YEAR.match(" ".join(found)):
        found = found[2:]
    return (
        not found
        or found[0] in listed("follow_up_openers")
        or any(" ".join(found[:length]) in keywords("FOLLOW") for length in (1, 2, 3))
        or not listed("back_references").isdisjoint(found)
        or only_compares(question)
        or not wish_in(question).question
    )


def may_point_at_a_row(question: str) -> bool:
    """As "o terceiro da lista" and "quanto ele comprou?" do."""
    places = keywords("ORDINAL") | keywords("EDGE")
    return leans_on_conversation(question) or any(
        w in places or (w.isdigit() and len(w) < 3) for w in words(question)
    )


def thread_of(question: str, earlier: Sequence[str]) -> list[str]:
    """The question, after those that it leans on."""
    thread = [question]
    for previous in reversed(earlier):
        if not leans_on_conversation(thread[0]):
            break
        thread.insert(0, previous)
    return thread


def whole_question(question: str, earlier: Sequence[str]) -> str:
    """A heading or a proposal, which its user may reword."""
    return " — ".join(map(one_line, thread_of(question, earlier)))


def topic_of(question: str, earlier: Sequence[str]) -> str:
    """For `ultimo_tema`: "e em 2025?" alone would say nothing."""
    thread = thread_of(question, earlier)
    ends = thread if len(thread) == 1 else [thread[0], question]
    return " → ".join(one_line(text)[: _TOPIC_CHARS // len(ends)] for text in ends)
