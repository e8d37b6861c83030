"""Named reasons to refuse a query that was built."""

from prosa.direct.refusals import DoubtError
from prosa.direct.vetoes import conditions, figures, nouns  # noqa: F401  Importing them lists their vetoes.
from prosa.direct.vetoes.draft import VETOES, Draft

__all__ = ["Draft", "apply_vetoes"]


def apply_vetoes(draft: Draft) -> None:
    for applies in VETOES:
        if applies(draft):
            raise DoubtError(applies.__name__)
