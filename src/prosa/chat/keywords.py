"""The direct engine's keywords, in both languages at once."""

from functools import cache
from typing import Any, get_args

from prosa.direct.lexicons import lexicon_of
from prosa.messages import Language


@cache
def keywords(*tags: str) -> dict[str, Any]:
    """The folded phrases with any of these tags, and what each means."""
    return {
        " ".join(phrase): keyword.meaning
        for language in get_args(Language)
        for phrase, readings in lexicon_of(language).keywords.items()
        for keyword in readings
        if keyword.tag in tags
    }
