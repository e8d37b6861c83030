"""A number of the question, tied to the one constant that compares with it, stops at it or counts days."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from prosa.language import numbers
from prosa.language.terms import Quantity, Tag
from prosa.language.tokens import keyword_terms
from prosa.postgres.quoting import quote_text
from prosa.team.templates.slots import Asking, Constant, Filling, Slot, Span, Wording

_NUMBER = re.compile(r"(?<![\d.])\d+(?:\.\d+)?")
_INTERVAL = re.compile(r"\d+( ?[a-zA-Z]+)?")
_SIGNS = ("=", "<>", "<", "<=", ">", ">=")
_BEFORE_AN_AMOUNT: tuple[Tag, ...] = ("COMPARE", "THAN", "MORE", "GREATER", "BETWEEN", "CURRENCY")
_AFTER_AN_AMOUNT: tuple[Tag, ...] = ("CURRENCY", "MEASURED", "UNIT", "ORMORE")


@dataclass(frozen=True, slots=True)
class NumberSlot(Slot):
    def fill(self, span: Span, asking: Asking) -> Filling | None:
        [constant], number = self.constants, _number(asking.wording, span)
        if number is None or (constant.use not in _SIGNS and (number < 1 or number != int(number))):
            return None
        digits = f"{number.normalize():f}"
        literal = quote_text(_NUMBER.sub(digits, constant.text)) if constant.is_string else digits
        return Filling({constant.location: literal}, asking.wording.written(*span))


def number_slots(
    wording: Wording, constants: Sequence[Constant], periods: Sequence[Span]
) -> Iterator[NumberSlot]:
    found = dict(_numbers(wording))
    for span, number in found.items():
        holders = [c for c in constants if c.use != "layout" and number in _digits(c)]
        if len(holders) != 1 or list(found.values()).count(number) != 1:
            continue
        [constant] = holders
        # "The top 5 and the rest" also compares with 6, and "30 days against those before" goes back 60.
        unnamed = [c for c in constants if _digits(c) and _digits(c).isdisjoint([0, *found.values()])]
        if constant.use == "interval" and _INTERVAL.fullmatch(constant.text):
            fits = not any(other.use == "interval" for other in unnamed)
        elif constant.is_string or constant.text.startswith("-") or any(a <= span[0] < b for a, b in periods):
            fits = False
        elif constant.use == "limit":
            fits = not _is_an_amount(wording, span)
        else:
            fits = constant.use in _SIGNS and not any(map(constant.shares_subject_with, unnamed))
        if fits:
            yield NumberSlot(span, (constant,))


def _digits(constant: Constant) -> set[Decimal]:
    return set(map(Decimal, _NUMBER.findall(constant.text)))


def _numbers(wording: Wording) -> Iterator[tuple[Span, Decimal]]:
    start = 0
    while start < len(wording.words):
        # The longer first: "10 mil" is not 10.
        for end in (start + 2, start + 1):
            if end <= len(wording.words) and (number := _number(wording, (start, end))) is not None:
                yield (start, end), number
                break
        start = end


def _number(wording: Wording, span: Span) -> Decimal | None:
    terms = keyword_terms(wording.written(*span), wording.lexicon)
    tags = [term.tag for term in terms]
    if tags not in (["NUMBER"], ["YEAR"], ["NUMBER", "MULTIPLIER"]) or span[1] - span[0] > len(terms):
        return None
    [term] = numbers.rule.apply(terms, None)
    return term.means(Quantity).number


def _is_an_amount(wording: Wording, span: Span) -> bool:
    """The 10 of "above 10%" is not that of LIMIT 10."""
    start, end = span
    before = keyword_terms(wording.written(0, start), wording.lexicon)[-2:]
    after = keyword_terms(wording.written(end, len(wording.words)), wording.lexicon)[:1]
    return (
        any(term.tag in _BEFORE_AN_AMOUNT for term in before)
        or any(term.tag in _AFTER_AN_AMOUNT for term in after)
        or not all(word.isalnum() for word in wording.words[max(start - 1, 0) : end + 1])
    )
