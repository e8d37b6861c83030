"""Two periods that a text sets against each other: "agosto x julho de 2026", "from 2025 to 2026"."""

import re
from datetime import date
from typing import NamedTuple

from prosa.language.calendar import Period, shifted
from prosa.language.folding import fold
from prosa.language.lexicon import Lexicon
from prosa.language.periods import join_periods
from prosa.language.tokens import keyword_terms
from prosa.language.word_lists import read_words

_LONGEST_PERIOD_WORDS = 7


class PeriodPair(NamedTuple):
    start: int
    end: int
    earlier: Period
    later: Period


def period_pair(text: str, lexicon: Lexicon, today: date) -> PeriodPair | None:
    found = list(re.finditer(r"[^\s,]+", text))
    said = [word[0] for word in found]
    links = [link.split() for link in read_words("comparing")["between_periods"].split(", ")]
    folded = list(map(fold, said))
    for middle, size in (
        (at, len(link)) for at in range(len(said)) for link in links if folded[at : at + len(link)] == link
    ):
        for end in range(min(middle + size + _LONGEST_PERIOD_WORDS, len(said)), middle + size, -1):
            right = said[middle + size : end]
            if not (second := _only_period(right, lexicon, today)):
                continue
            for start in range(max(middle - _LONGEST_PERIOD_WORDS, 0), middle):
                # In "o 1º e o 2º trimestre de 2026", the first borrows the end of the second.
                spellings = (said[start:middle] + right[cut:] for cut in (len(right), 1, 2))
                first = next(filter(None, (_only_period(words, lexicon, today) for words in spellings)), None)
                if first and (pair := _in_order(first, second)):
                    return PeriodPair(found[start].start(), found[end - 1].end(), *pair)
    return None


def _only_period(said: list[str], lexicon: Lexicon, today: date) -> Period | None:
    try:
        *before, last = join_periods(keyword_terms(" ".join(said), lexicon), today)
    except (ValueError, OverflowError):
        return None
    is_alone = (
        last.tag == "PERIOD" and len(before) < 2 and all(t.tag in ("OF", "IN", "BETWEEN") for t in before)
    )
    return last.means(Period) if is_alone else None


def _in_order(first: Period, second: Period) -> tuple[Period, Period] | None:
    """A month with no year is of the other's, or of the year before at its turn. None if they overlap."""
    if first.year_is_guessed != second.year_is_guessed:
        first, second = (first, second) if first.year_is_guessed else (second, first)
    if not (first.start and first.end and second.start and second.end):
        return None
    years = 0
    if first.year_is_guessed:
        years = second.start.year - first.start.year - (first.start.month - second.start.month > 9)
    spans = sorted(
        [(shifted(first.start, "year", years), shifted(first.end, "year", years)), (second.start, second.end)]
    )
    return (Period(*spans[0]), Period(*spans[1])) if spans[0][1] <= spans[1][0] else None
