"""Inflection by rule. A guess only counts when the lexicon or the database knows the word it leads to."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

from prosa.direct.lexicons import CONCEPTS, Lexicon, Phrase

_SHORTEST_STEM = 2
_ENDINGS = CONCEPTS.endings


class Verb(NamedTuple):
    infinitive: str
    passive: bool


def swap_endings(word: str, endings: Mapping[str, str]) -> Iterator[str]:
    """`endings` gives each ending's replacements, apart by spaces; "_" is the empty one."""
    for ending, replacements in endings.items():
        stem = word.removesuffix(ending.strip("_"))
        if word.endswith(ending.strip("_")) and len(stem) >= _SHORTEST_STEM:
            yield from (stem + replacement.strip("_") for replacement in replacements.split())


def looks_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us")) and word not in ("pais", "mes")


def in_number(word: str, *, plural: bool) -> str:
    """A fair guess, for wording only."""
    if looks_plural(word) == plural or len(word) < 3:
        return word
    return next(swap_endings(word, _ENDINGS["surest_plural" if plural else "surest_singular"]), word)


def inflections(word: str) -> list[str]:
    """The word first, then its other numbers and genders."""
    if len(word) < 4 or not word.isalpha():
        return [word]
    singulars = [word, *swap_endings(word, _ENDINGS["singular"])]
    genders = [other for singular in singulars for other in swap_endings(singular, _ENDINGS["gender"])]
    plurals = [] if word.endswith("s") else swap_endings(word, _ENDINGS["plural"])
    return list(dict.fromkeys([*singulars, *genders, *plurals]))


def phrase_inflections(phrase: Phrase) -> list[Phrase]:
    """Only the first two words of a phrase agree with what it describes: "cartões de crédito"."""
    return [(*start, *phrase[2:]) for start in product(*map(inflections, phrase[:2]))]


def verbs_of(word: str, lexicon: Lexicon) -> list[Verb]:
    if CONCEPTS.of(word) in CONCEPTS.kinds["nouns_like_verbs"]:
        return []
    for form in inflections(word):
        if form in lexicon.participles:
            return [Verb(lexicon.participles[form], passive=True)]
    if word in lexicon.finite_forms:
        return [Verb(lexicon.finite_forms[word], passive=False)]
    stems = (word, *swap_endings(word, lexicon.endings["present"]))
    listed = [verb for verb in stems if verb in lexicon.verb_nouns or verb in lexicon.plain_verbs]
    return [
        *(Verb(verb, passive=True) for verb in swap_endings(word, lexicon.endings["participles"])),
        *(Verb(verb, passive=False) for verb in (*swap_endings(word, lexicon.endings["finite"]), *listed)),
    ]


def participles_of(infinitive: str, lexicon: Lexicon) -> list[str]:
    irregular = [form for form, verb in lexicon.participles.items() if verb == infinitive]
    return irregular or list(swap_endings(infinitive, lexicon.endings["derived"]))[:1]


def nouns_of(infinitive: str, lexicon: Lexicon) -> list[str]:
    """Those that the verb speaks of, the closest first."""
    derived = [*participles_of(infinitive, lexicon), *swap_endings(infinitive, lexicon.endings["derived"])]
    derived = [noun for noun in derived if CONCEPTS.of(noun) not in CONCEPTS.kinds["nouns_like_verbs"]]
    return list(dict.fromkeys([*derived, *lexicon.verb_nouns.get(infinitive, ())]))
