"""A kind of chart that a question asks for: "vendas por loja em pizza", "mostra em barras"."""

import re
from functools import cache
from typing import NamedTuple, get_args

from prosa.events import ChartKind
from prosa.language.folding import fold_in_place, words
from prosa.language.word_lists import listed, read_words


class Wish(NamedTuple):
    kind: ChartKind | None
    question: str
    """Without the wish. Empty if it asked for nothing else."""


def wish_in(question: str) -> Wish:
    found = _pattern().search(fold_in_place(question))
    if not found:
        return Wish(None, question)
    rest = f"{question[: found.start()]} {question[found.end() :]}".strip(" ,")
    is_alone = listed("stop", "chart_fillers").issuperset(words(rest))
    # "Quanto vendemos em pizza" is about pizzas.
    if not (is_alone or found["chart"] or found["after"] or re.search(r"(?i)\b(por|by|per)\b", rest)):
        return Wish(None, question)
    return Wish(
        next(kind for kind in get_args(ChartKind) if found.groupdict().get(kind)), "" if is_alone else rest
    )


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
