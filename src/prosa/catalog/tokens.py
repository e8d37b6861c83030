"""Counting a model's tokens without its tokenizer."""

import math
import re

MAX_CHARS_PER_TOKEN = 3.5

# Tokenizers keep pronounceable runs whole and break up the rest, so a piece is about two syllables.
_PIECE = re.compile(
    r"[ _.]?(?:[A-Za-zç][a-z]?[aeiouyà-ú]{1,2}[a-z]{0,3}|[AEIOUaeiouà-ú][a-z]{1,3}|[A-Za-z]{1,2})"
    r"|[0-9]{1,3}|', '| ?[-(),*/>\[\]']{1,2}|.",
    re.DOTALL,
)
# Pairs that are rare in words and common in codes.
_ODD_PAIR = re.compile(r"(?i:[jqz][b-df-hj-np-tv-z]|[b-df-hj-np-tv-z][jqxz]|[kvwx][bfgkmvw])|[0-9][A-Za-z]")


def estimate_tokens(text: str) -> int:
    """Errs on the high side, also for codes, hashes and other scripts."""
    extra_bytes = len(text.encode(errors="replace")) - len(text)
    pieces = len(_PIECE.findall(text)) + 2 * len(_ODD_PAIR.findall(text)) + (extra_bytes + 1) // 2
    return max(pieces, math.ceil(len(text) / MAX_CHARS_PER_TOKEN))
