"""The words inside identifiers."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import takewhile

from prosa.language.concepts import CONCEPTS
from prosa.language.folding import Phrase, words

PHRASAL = "(check|sign|log|opt|clock|pick|drop|follow)(g?ed|ped)?[- ](in|out|up|off)(s?)"
"""Its particle is no linking word: check-in is one word, however it is written."""
_PHRASAL = re.compile(rf"\b{PHRASAL}\b")
_RUN_TOGETHER = re.compile(r"(?<=^year)(?=\w{4})|(?<=\w{4})(?=(year|name|price|type|code)$)")
_ACCENTED_ENDINGS = {"cao": "ção", "coes": "ções", "ssao": "ssão", "encia": "ência", "encias": "ências"}
_ACCENTED_ENDINGS |= {"ario": "ário", "arios": "ários", "medio": "médio"}
_ACCENTED_ENDINGS |= {"maximo": "máximo", "maxima": "máxima", "minimo": "mínimo", "minima": "mínima"}
_LONGEST_PREFIX = 8
_LONGEST_COINCIDENCE = 5
"""Up to this length two short forms meet by chance: "posts" is no position and timestamp."""
_FEWEST_TO_SHARE_A_PREFIX = 3


@lru_cache(maxsize=100_000)
def name_words(name: str) -> Phrase:
    """Spelled out, without linking words: "dt_nasc" gives data, nascimento."""
    found = [part for word in glued(" ".join(words(name))).split() for part in _split(word)]
    if found[1:] and found[-1] == "no":
        found[-1] = "number"
    spelled = [part for word in found for part in CONCEPTS.abbreviations.get(word, word).split()]
    return tuple(word for word in spelled if word not in CONCEPTS.names["links"]) or tuple(spelled)


def glued(text: str) -> str:
    return _PHRASAL.sub(lambda m: m[1] + m[3] + ("ed" if m[2] else m[4]), text)


def without_shared_prefix(names: Collection[str]) -> dict[str, str]:
    """Each name without a tag that all of them start with, as in cli_nome, cli_uf, cli_cep."""
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    prefix = "".join(letters[0] for letters in shared) if len(names) >= _FEWEST_TO_SHARE_A_PREFIX else ""
    if len(prefix) < 2:
        return {name: name for name in names}
    if "_" in prefix:
        prefix = prefix[: prefix.rindex("_") + 1]
    rests = [name[len(prefix) :] for name in names]
    # With no underscore to mark its end, "co" in country and continent is a coincidence.
    known = sum(all(map(_is_known, name_words(rest))) for rest in rests)
    is_tag = prefix.endswith("_") or 2 * known >= len(rests)
    if not (is_tag and 2 <= len(prefix) <= _LONGEST_PREFIX and all(rest[:1].isalpha() for rest in rests)):
        prefix = ""
    return {name: name.removeprefix(prefix) for name in names}


def apart_from(nouns: Collection[str], name: str) -> str:
    """Takes apart what was run into a table's name or a type word: "originport", "yearbuilt"."""

    def apart(word: str) -> str:
        if word in nouns or _is_known(word):
            return word
        for cut in range(2, len(word) - 1):
            head, tail = word[:cut], word[cut:]
            if (head in nouns and (_is_known(tail) or tail == "no")) or (tail in nouns and _is_known(head)):
                return f"{head} {tail}"
        return _RUN_TOGETHER.sub(" ", word)

    return " ".join(map(apart, words(name)))


def without_first(phrase: Phrase, prefixes: Collection[str]) -> Phrase:
    return phrase[1:] if len(phrase) > 1 and phrase[0] in prefixes else phrase


def concepts_of(phrase: Iterable[str]) -> Phrase:
    return tuple(map(CONCEPTS.of, phrase))


def spoken(phrase: Phrase) -> str:
    """For people to read, with the accents that can be known."""
    return " ".join(map(_accented, phrase))


def _accented(word: str) -> str:
    if word.endswith("s") and word[:-1] in CONCEPTS.spellings:
        return CONCEPTS.spellings[word[:-1]] + "s"
    for plain, accented in _ACCENTED_ENDINGS.items():
        if word.endswith(plain):
            return word.removesuffix(plain) + accented
    return CONCEPTS.spellings.get(word, word)


@lru_cache(maxsize=50_000)
def _split(word: str) -> Phrase:
    """Known words that were written together, as "countrycode" is."""
    if not _is_known(word):
        if word.startswith("is") and _is_known(word[2:]):
            return ("is", word[2:])
        for cut in range(len(word) - 2, 1, -1):
            head, rest = word[:cut], word[cut:]
            is_long_enough = len(head) > 2 or len(rest) > 3
            is_long_enough &= len(word) > _LONGEST_COINCIDENCE
            if is_long_enough and _is_known(head) and all(map(_is_known, tail := _split(rest))):
                return (head, *tail)
    return (word,)


def _is_known(word: str) -> bool:
    spellings = CONCEPTS.spellings
    return word in spellings or word.removesuffix("s") in spellings or word in CONCEPTS.abbreviations


def without_words_of(table: Phrase, phrase: Phrase) -> Phrase:
    taken = concepts_of(table)
    return tuple([word for word in phrase if CONCEPTS.of(word) not in taken])
