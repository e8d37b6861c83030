"""Named reasons to refuse a query that was built, or to offer it instead of answering."""

from prosa.direct.refusals import DoubtError
from prosa.direct.vetoes import conditions, figures, nouns  # noqa: F401  Importing them lists their vetoes.
from prosa.direct.vetoes.draft import DOUBTS, VETOES, Draft

__all__ = ["Draft", "apply_vetoes"]


def apply_vetoes(draft: Draft, guesses: set[str]) -> None:
    for applies in VETOES:
        if applies(draft):
            raise DoubtError(applies.__name__)
    guesses.update(applies.__name__ for applies in DOUBTS if applies(draft))
