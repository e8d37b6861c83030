"""Two periods that a text sets against each other: "agosto x julho de 2026", "from 2025 to 2026"."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from prosa.language.calendar import Period, is_whole_years, moved
from prosa.language.folding import fold
from prosa.language.lexicon import Lexicon
from prosa.language.periods import join_periods
from prosa.language.tokens import keyword_terms
from prosa.language.word_lists import read_words

_LONGEST_PERIOD_WORDS = 9
_SHORTEST_MONTH_DAYS = 28
# February against March, but no month against a quarter.
_MOST_LONGER = 1.15


class PeriodPair(NamedTuple):
    start: int
    end: int
    earlier: Period
    later: Period


def period_pairs(text: str, lexicon: Lexicon, today: date, *, of_a_change: bool) -> Iterator[PeriodPair]:
    """Only what changed "de janeiro a junho" did so between two periods; otherwise they make one."""
    found = list(re.finditer(r"[^\s,]+", text))
    said = [word[0] for word in found]
    for kind in ("against", "beside", "towards", *["through"] * of_a_change):
        for middle, after in _links(said, kind):
            ends = range(min(after + _LONGEST_PERIOD_WORDS, len(said)), after, -1)
            periods = ((end, _only_period(said[after:end], lexicon, today)) for end in ends)
            end, second = next((one for one in periods if one[1]), (0, None))
            # "De 1 a 15 de agosto" is one period.
            if not second or (kind == "through" and _days(second) < _SHORTEST_MONTH_DAYS):
                continue
            for start in range(max(middle - _LONGEST_PERIOD_WORDS, 0), middle):
                # In "o 1º e o 2º trimestre de 2026", the first borrows the end of the second.
                spellings = (said[start:middle] + said[after + cut : end] for cut in (end, 1, 2))
                first = next(filter(None, (_only_period(words, lexicon, today) for words in spellings)), None)
                if first and (pair := in_order(first, second, is_directed=kind in ("towards", "through"))):
                    yield PeriodPair(found[start].start(), found[end - 1].end(), *pair)
                    break


def trailing_baseline(text: str, lexicon: Lexicon, today: date) -> tuple[int, Period] | None:
    """The period of a closing "contra julho", and where those words start."""
    found = list(re.finditer(r"[^\s,]+", text))
    said = [word[0] for word in found]
    for middle, after in _links(said, "against"):
        if period := _only_period(said[after:], lexicon, today):
            return found[middle].start(), period
    return None


def in_order(first: Period, second: Period, *, is_directed: bool = False) -> tuple[Period, Period] | None:
    """None if they overlap or are of unlike lengths. `is_directed` says that the first came first."""
    if not (first.start and first.end and second.start and second.end):
        return None
    if first.year_is_guessed or second.year_is_guessed:
        # A month with no year is of the other's, or of the next one to it at the year's turn.
        ahead = first.start.month - second.start.month
        years = second.start.year - first.start.year - (ahead > (0 if is_directed else 9))
        if first.year_is_guessed:
            first = moved(first, "year", years)
        else:
            second = moved(second, "year", -years - (ahead < -9 and not is_directed))
    short, long = sorted((first, second), key=_days)
    assert short.start
    assert long.start
    if is_whole_years(long) and _days(short) < 365 <= _days(long) <= 366:
        # "Agosto de 2026 x 2025" is against that August.
        long = moved(short, "year", long.start.year - short.start.year)
    earlier, later = sorted((Period(one.start, one.end) for one in (short, long)), key=lambda p: str(p.start))
    is_apart = str(earlier.end) <= str(later.start)
    return (earlier, later) if is_apart and _days(long) <= _MOST_LONGER * _days(short) else None


def _links(said: list[str], kind: str) -> Iterator[tuple[int, int]]:
    folded = list(map(fold, said))
    for link in map(str.split, read_words("comparing")["between_periods"][kind].split(", ")):
        yield from ((at, at + len(link)) for at in range(len(said)) if folded[at : at + len(link)] == link)


def _only_period(said: list[str], lexicon: Lexicon, today: date) -> Period | None:
    try:
        *before, last = join_periods(keyword_terms(" ".join(said), lexicon), today)
    except (ValueError, OverflowError):
        return None
    is_alone = (
        last.tag == "PERIOD" and len(before) < 2 and all(t.tag in ("OF", "IN", "BETWEEN") for t in before)
    )
    return last.means(Period) if is_alone else None


def _days(period: Period) -> int:
    return (period.end - period.start).days if period.start and period.end else 0
