"""A kind of chart that a question asks for: "vendas por loja em pizza", "mostra em barras"."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple, get_args

from prosa.events import ChartKind
from prosa.language.folding import fold_in_place, words
from prosa.language.word_lists import listed, read_words

_BREAKDOWN = re.compile(r"\b(por(?! favor| que| cento)|by|per)\b")
_AS_A_CHART = re.compile(r"(em|como|as|in)\s+(?!(linha|barra|line|bar|setores)\b)")


class Wish(NamedTuple):
    kind: ChartKind | None
    question: str
    """Without the wish. Empty if it asked for nothing else."""


def wish_in(question: str, is_in_the_data: Callable[[str], bool] = lambda name: False) -> Wish:
    """`is_in_the_data` tells whether a word may mean something else here, as "pizza" does in a pizzeria."""
    found = _pattern().search(fold_in_place(question))
    if not found:
        return Wish(None, question)
    rest = f"{question[: found.start()]} {question[found.end() :]}".strip(" ,")
    is_alone = listed("stop", "chart_fillers").issuperset(words(rest))
    kind = next(kind for kind in get_args(ChartKind) if found.groupdict().get(kind))
    if is_alone or found["chart"] or found["after"]:
        return Wish(kind, "" if is_alone else rest)
    # "Quanto vendemos em pizza" is about pizzas, and "produtos por marca em linha" about those still sold.
    is_wish = (
        _BREAKDOWN.search(fold_in_place(rest))
        and _AS_A_CHART.match(found[0])
        and not is_in_the_data(found[kind])
    )
    return Wish(kind, rest) if is_wish else Wish(None, question)


@cache
def _pattern() -> re.Pattern[str]:
    kinds = "|".join(
        f"(?P<{kind}>{names.replace(', ', '|')})" for kind, names in read_words("charts").items()
    )
    opening = r"(?:\b(?:em|como|para|pra|num|numa|as|in|on|to|with)\s+(?:(?:uma?|an?)\s+)?|(?=grafico)|^)"
    return re.compile(
        rf"{opening}(?P<chart>grafico\s+(?:de\s+|em\s+)?)?\b(?:{kinds})\b(?P<after>\s+(?:chart|graph|plot))?"
        r"(?(chart)|(?(after)|(?=\W*(?:por favor|please)?\W*$)))"
    )
