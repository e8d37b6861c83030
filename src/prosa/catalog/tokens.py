"""Counting a model's tokens without its tokenizer."""

import re

# Tokenizers keep pronounceable runs whole and break up the rest, so a piece is about two syllables.
_PIECE = re.compile(
    r"[ _.]?(?:[A-Za-z][a-z]?[aeiouy]{1,2}[a-z]{0,3}|[AEIOUaeiou][a-z]{1,3}|[A-Za-z]{1,2})"
    r"|[0-9]{1,3}|', '| ?[-(),*/>\[\]']{1,2}|.",
    re.DOTALL,
)


def estimate_tokens(text: str) -> int:
    """Errs on the high side, also for codes, hashes and other scripts."""
    extra_bytes = len(text.encode(errors="replace")) - len(text)
    return len(_PIECE.findall(text)) + (extra_bytes + 1) // 2
