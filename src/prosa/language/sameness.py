"""When two texts are the same question."""

import re
import unicodedata
from functools import lru_cache

from prosa.language.folding import fold

# Signs stay: "> 10" is not "< 10", nor "1,5" "1.5", nor ".5" "5".
TOKEN = re.compile(r"(?:(?<!\w)[.,])?\d+(?:[.,]\d+)*|\w+|!=|[^\w\s?!.,;:¿¡\"'“”‘’«»]")
# Folding takes the stroke of "≠" for an accent.
_STROKE = "\u0338"


@lru_cache(maxsize=8192)
def question_key(question: str) -> str:
    """Without case, accents, spacing, quotes and punctuation."""
    return " ".join(TOKEN.findall(fold(unicodedata.normalize("NFD", question).replace(_STROKE, "/"))))
