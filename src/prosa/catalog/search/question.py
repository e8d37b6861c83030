"""What to look for, out of a question."""

import re
from collections.abc import Container

from prosa.catalog.search.terms import STOP_WORDS, meaningful
from prosa.language.folding import fold, words

_MAX_CHARS = 8000
_MAX_ENCODED_CHARS = 300
_MAX_NAME_WORDS = 5
_TYPED_WORD = re.compile(r"[^\W\d_]+")
_LINKS = frozenset({"de", "do", "da", "dos", "das", "of"})


class Question:
    def __init__(self, text: str) -> None:
        self.text = _ends(text, _MAX_CHARS)
        self.gist = _ends(text, _MAX_ENCODED_CHARS)
        self._typed = _TYPED_WORD.findall(self.gist.lower())

    def terms(self, vocabulary: Container[str]) -> list[str]:
        """Its folded words, and the runs of them that spell a whole name: "nota fiscal", `nota_fiscal`."""
        every = words(self.text)
        runs = (
            "".join(every[start:end])
            for start in range(len(every))
            for end in range(start + 2, min(start + _MAX_NAME_WORDS, len(every)) + 1)
        )
        names = [run for run in runs if run in vocabulary or run.removesuffix("s") in vocabulary]
        return list(dict.fromkeys(names + meaningful(every)))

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


def _ends(text: str, max_chars: int) -> str:
    """A pasted page has its question at one end."""
    return text if len(text) <= max_chars else f"{text[: max_chars // 2]} {text[-max_chars // 2 :]}"
