"""Telling a follow-up from a question that stands alone."""

from collections.abc import Sequence

from prosa.chat.keywords import keywords
from prosa.text import one_line, words

# Wider than the direct engine's FOLLOW, which lists only the follow-ups that it can answer.
_OPENERS = frozenset(
    """
    e entao so somente apenas tambem ainda por em no na nos nas de do da dos das com sem exceto
    ordene ordenar ordena filtre filtrar agrupe separe inclua tire remova sim nao
    and then only just also by per in for with without except sort filter group break split include
    exclude remove yes
    """.split()  # noqa: SIM905
)
_BACK_REFERENCES = frozenset(
    """
    ele ela eles elas dele dela deles delas nele nela neles nelas isso disso nisso esses essas desse dessa
    desses dessas nesses nessas estes estas destes destas aqueles aquelas mesmo mesma mesmos mesmas anterior
    anteriores tambem la dai
    he she they them their those these it its same previous instead too again ones
    """.split()  # noqa: SIM905
)
_TOPIC_CHARS = 300


def leans_on_conversation(question: str) -> bool:
    """Errs towards yes, which costs at most a model call."""
    found = words(question)
    return (
        not found
        or found[0] in _OPENERS
        or any(" ".join(found[:length]) in keywords("FOLLOW") for length in (1, 2, 3))
        or not _BACK_REFERENCES.isdisjoint(found)
    )


def thread_of(question: str, earlier: Sequence[str]) -> list[str]:
    """The question, after those that it leans on."""
    thread = [question]
    for previous in reversed(earlier):
        if not leans_on_conversation(thread[0]):
            break
        thread.insert(0, previous)
    return thread


def topic_of(question: str, earlier: Sequence[str]) -> str:
    """For `ultimo_tema`: "e em 2025?" alone would say nothing."""
    thread = thread_of(question, earlier)
    ends = thread if len(thread) == 1 else [thread[0], question]
    return " → ".join(one_line(text)[: _TOPIC_CHARS // len(ends)] for text in ends)
