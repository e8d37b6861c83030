"""What to look for, out of a question."""

import re
from collections.abc import Container

from prosa.catalog.search.terms import STOP_WORDS, text_words
from prosa.text import fold, words

# A pasted page has its question at one end.
_END_CHARS = 300
_MAX_TERMS = 32
_MAX_NAME_WORDS = 5
_TYPED_WORD = re.compile(r"[^\W\d_]+")
_LINKS = frozenset({"de", "do", "da", "dos", "das", "of"})


class Question:
    def __init__(self, text: str) -> None:
        self.text = text if len(text) <= 2 * _END_CHARS else f"{text[-_END_CHARS:]} {text[:_END_CHARS]}"
        self._typed = _TYPED_WORD.findall(self.text.lower())

    def terms(self, vocabulary: Container[str]) -> list[str]:
        """Its folded words, and the runs of them that spell a whole name: "nota fiscal", `nota_fiscal`."""
        every = words(self.text)
        runs = (
            "".join(every[start:end])
            for start in range(len(every))
            for end in range(start + 2, min(start + _MAX_NAME_WORDS, len(every)) + 1)
        )
        names = [run for run in runs if run in vocabulary or run.removesuffix("s") in vocabulary]
        return list(dict.fromkeys(names + text_words(self.text)))[:_MAX_TERMS]

    def as_typed(self) -> dict[str, str]:
        """Each word with its accents, which the encoder knows it by."""
        return {fold(word): word for word in self._typed if len(word) > 2 and fold(word) not in STOP_WORDS}

    def phrases(self) -> list[str]:
        """Neighbouring words, which may mean something else together: "cartão de crédito"."""
        found: list[str] = []
        run: list[str] = []
        for word in self._typed:
            if run and word in _LINKS:
                run.append(word)
            elif fold(word) in STOP_WORDS:
                run = []
            else:
                found += [" ".join([*run, word])] if run else []
                run = [word]
        return list(dict.fromkeys(found))
