"""Inflection by rule. A guess only counts when the lexicon or the database knows the word it leads to."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import product

from prosa.language.folding import Phrase

_SHORTEST_STEM = 2
_ROOT_LETTERS = 5
# The ending of a singular, and that of its plural.
_IRREGULAR = {"ao": "oes", "al": "ais", "el": "eis", "ol": "ois", "il": "is", "m": "ns", "y": "ies"}
_PLURAL = _IRREGULAR | {ending: f"{ending}es" for ending in ("r", "s", "z", "x", "ch", "sh")} | {"_": "s"}
_SINGULAR = {"aes": "ao"} | {plural: one for one, plural in _IRREGULAR.items()} | {"es": "_", "s": "_"}
_GENDER = {"a": "o", "o": "a", "ora": "or"}
# Where one guess has to do, the first ending that fits decides.
_SUREST_SINGULAR = (
    {"ores": "or", "ises": "is", "ans": "an", "ions": "ion", "rns": "rn", "gns": "gn"}
    | _SINGULAR
    | {"ois": "oi", "is": "i", "es": "e"}
)
_SUREST_PLURAL = {"ao": "oes", "dor": "dores", "ssor": "ssores", "em": "ens", "ry": "ries", "ty": "ties"}
_SUREST_PLURAL |= {"ial": "iais", "vel": "veis", "s": "s", "_": "s"}


def swap_endings(word: str, endings: Mapping[str, str]) -> Iterator[str]:
    """`endings` gives each ending's replacements, apart by spaces; "_" is the empty one."""
    for ending, replacements in endings.items():
        if (
            word.endswith(ending := ending.strip("_"))
            and len(stem := word.removesuffix(ending)) >= _SHORTEST_STEM
        ):
            yield from (stem + replacement.strip("_") for replacement in replacements.split())


def looks_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us")) and word not in ("pais", "mes")


def in_number(word: str, *, plural: bool) -> str:
    """A fair guess."""
    if looks_plural(word) == plural or len(word) < 3:
        return word
    return next(swap_endings(word, _SUREST_PLURAL if plural else _SUREST_SINGULAR), word)


def plurals(word: str) -> list[str]:
    """Each that it may have."""
    return list(swap_endings(word, _PLURAL))


def inflections(word: str) -> list[str]:
    """The word first, then its other numbers and genders."""
    return list(_inflections(word)) if len(word) > 3 and word.isalpha() else [word]


@lru_cache(maxsize=5000)
def _inflections(word: str) -> Phrase:
    singulars = [word, *swap_endings(word, _SINGULAR)]
    genders = [other for singular in singulars for other in swap_endings(singular, _GENDER)]
    return tuple(dict.fromkeys([*singulars, *genders, *([] if word.endswith("s") else plurals(word))]))


def phrase_inflections(phrase: Phrase) -> list[Phrase]:
    """Only the first two words of a phrase agree with what it describes: "cartões de crédito"."""
    return [(*start, *phrase[2:]) for start in product(*map(inflections, phrase[:2]))]


@lru_cache(maxsize=100_000)
def noun_key(word: str) -> str:
    """The same for a folded noun and its plural, in either language. It need not be a word."""
    if word == "people":
        return "person"
    if word.endswith("aes"):
        word = word[:-3] + "ao"
    while len(word) > 3 and word[-1] in "se":
        word = word[:-1]
    for singular, plural in _IRREGULAR.items():
        if len(word) > 3 and word.endswith(singular):
            return word.removesuffix(singular) + plural.rstrip("es")
    return word


@lru_cache(maxsize=200_000)
def stems(word: str) -> frozenset[str]:
    """In both languages, since a name does not say which it is in. Words are alike if they share one."""
    import snowballstemmer

    if len(word) < 3 or word.isdigit():
        return frozenset({word})
    # A stemmer keeps state while it works, so threads cannot share one.
    english = snowballstemmer.stemmer("english").stemWord(word)
    # The Portuguese stemmer misses irregular plurals, or knows them only with their accents.
    portuguese = snowballstemmer.stemmer("portuguese").stemWord(in_number(word, plural=False))
    return frozenset({english, f"{portuguese}-"})


def root(word: str) -> str:
    """Rough, and enough to tell that two questions are alike."""
    return noun_key(word)[:_ROOT_LETTERS]
