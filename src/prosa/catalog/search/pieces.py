"""The encoder's tokenizer, without its 250,000 pieces in a tree, which would take 280 MB.

A text can only be cut into pieces that occur in it, so the library is given just those.
"""

import json
import threading
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer
from tokenizers.models import Unigram

_MAX_TOKENS = 64
# More than that many tokens can hold, unless it is mostly spaces or an unknown script.
_MAX_CHARACTERS = 2000


class Pieces:
    def __init__(self, path: Path) -> None:
        described = json.loads(path.read_bytes())
        vocabulary, self._unknown = described["model"]["vocab"], described["model"]["unk_id"]
        self._scores = np.array([score for _, score in vocabulary])
        self._longest = max(len(piece) for piece, _ in vocabulary)
        # Of the bytes: as text, two Latin letters hash like one Chinese character.
        hashes = np.array([hash(piece.encode()) for piece, _ in vocabulary])
        self._ids = np.argsort(hashes)
        self._hashes = hashes[self._ids]
        # The special ones come first. An unknown character is scored by the rarest piece.
        always = [*range(self._unknown + 1), int(self._scores.argmin())]
        self._always = {vocabulary[number][0]: number for number in always}
        described["model"]["vocab"] = [vocabulary[number] for number in always]
        described |= {"added_tokens": [], "padding": None}
        self._tokenizer = Tokenizer.from_str(json.dumps(described))
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._lock = threading.Lock()

    def ids(self, text: str) -> list[int]:
        text = text[:_MAX_CHARACTERS]
        with self._lock:
            known = self._always | self._found_in(text)
            numbers = list(known.values())
            scored = list(zip(known, self._scores[numbers].tolist(), strict=True))
            self._tokenizer.model = Unigram(scored, self._unknown)
            return [numbers[place] for place in self._tokenizer.encode(text).ids]

    def _found_in(self, text: str) -> dict[str, int]:
        tokenizer = self._tokenizer
        parts = list(
            {
                word[start:end]
                for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(
                    tokenizer.normalizer.normalize_str(text)
                )
                for start in range(len(word))
                for end in range(start + 1, min(start + self._longest, len(word)) + 1)
            }
        )
        hashes = np.fromiter((hash(part.encode()) for part in parts), self._hashes.dtype)
        places = np.searchsorted(self._hashes, hashes) % len(self._hashes)
        return {
            parts[at]: int(self._ids[places[at]]) for at in np.flatnonzero(self._hashes[places] == hashes)
        }
