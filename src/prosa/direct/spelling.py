"""The word of a database's names that an unknown word was meant to be."""

from collections.abc import Collection

from rapidfuzz import process
from rapidfuzz.distance import OSA

from prosa.language.concepts import CONCEPTS
from prosa.language.lexicon import Lexicon

_SHORTEST_ABBREVIATION = 5
_SHORTEST_MISSPELLING = 8


def abbreviated(word: str, known: Collection[str], lexicon: Lexicon) -> str | None:
    """No Portuguese word ends as "credenc" does, so in a name it is the start of a longer one."""
    starts = (word[:size] for size in range(len(word) - 1, _SHORTEST_ABBREVIATION - 1, -1))
    cut = (start for start in starts if start[-1] in lexicon.endings["impossible"] and start in known)
    return next((start for start in cut if start not in CONCEPTS.spellings), None)


def corrected(word: str, known: Collection[str]) -> str | None:
    """A letter left out of a long name, or two swapped. A changed letter may be another word."""
    if len(word) < _SHORTEST_MISSPELLING:
        return None
    forms = {form for name in known if name[0] == word[0] for form in (name, name + "s")}
    near = [name for name, _, _ in process.extract(word, forms, scorer=OSA.distance, score_cutoff=1)]
    near = [n for n in near if n[-2:] == word[-2:] and (len(n) > len(word) or sorted(n) == sorted(word))]
    return near[0] if len(near) == 1 else None
