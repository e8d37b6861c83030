"""The words inside identifiers."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import takewhile

from prosa.direct.lexicons import CONCEPTS, Phrase
from prosa.text import words

_LONGEST_PREFIX = 8
_FEWEST_TO_SHARE_A_PREFIX = 3


@lru_cache(maxsize=100_000)
def name_words(name: str) -> Phrase:
    """Spelled out, without linking words: "dt_nasc" gives data, nascimento."""
    found = [part for word in words(name) for part in _split(word)]
    spelled = [CONCEPTS.abbreviations.get(word, word) for word in found]
    return tuple(word for word in spelled if word not in CONCEPTS.names["links"]) or tuple(spelled)


def without_shared_prefix(names: Collection[str]) -> dict[str, str]:
    """Each name without a tag that all of them start with, as in cli_nome, cli_uf, cli_cep."""
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    prefix = "".join(letters[0] for letters in shared) if len(names) >= _FEWEST_TO_SHARE_A_PREFIX else ""
    if "_" in prefix:
        prefix = prefix[: prefix.rindex("_") + 1]
    rests = [name[len(prefix) :] for name in names]
    # With no underscore to mark its end, "co" in country and continent is a coincidence.
    is_tag = prefix.endswith("_") or 2 * sum(all(map(_is_known, name_words(rest))) for rest in rests) >= len(
        rests
    )
    if not (is_tag and 2 <= len(prefix) <= _LONGEST_PREFIX and all(rest[:1].isalpha() for rest in rests)):
        prefix = ""
    return {name: name.removeprefix(prefix) for name in names}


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
    for plain, accented in (
        ("cao", "ção"),
        ("coes", "ções"),
        ("ssao", "ssão"),
        ("encia", "ência"),
        ("encias", "ências"),
    ):
        if word.endswith(plain):
            return word.removesuffix(plain) + accented
    return CONCEPTS.spellings.get(word, word)


def _split(word: str) -> Phrase:
    """Known words that were written together, as "countrycode" is."""
    if not _is_known(word):
        if word.startswith("is") and _is_known(word[2:]):
            return ("is", word[2:])
        for cut in range(len(word) - 2, 1, -1):
            head, rest = word[:cut], word[cut:]
            if (
                _is_known(head)
                and (len(head) > 2 or len(rest) > 3)
                and all(map(_is_known, tail := _split(rest)))
            ):
                return (head, *tail)
    return (word,)


def _is_known(word: str) -> bool:
    return (
        word in CONCEPTS.spellings
        or word in CONCEPTS.abbreviations
        or word.removesuffix("s") in CONCEPTS.spellings
    )
