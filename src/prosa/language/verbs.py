"""Verbs: their infinitives, and the nouns that they speak of."""

from typing import NamedTuple

from prosa.language.concepts import CONCEPTS
from prosa.language.inflection import inflections, swap_endings
from prosa.language.lexicon import Lexicon


class Verb(NamedTuple):
    infinitive: str
    passive: bool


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
