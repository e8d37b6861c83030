"""Whether the figures in a sentence follow from the rows, or from the facts that code worked out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from prosa.core.messages import Language
from prosa.crosscheck.wording import Mark, Wording, cues
from prosa.language.folding import fold, words
from prosa.language.periods import periods_in
from prosa.language.terms import Tag
from prosa.language.word_lists import listed

_PLAIN = re.compile(r"-?\d+(\.\d+)?([eE][-+]?\d{1,3})?")
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_ISO_DATE = re.compile(r"(?<!\d)\d{4}-\d\d(?:-\d\d)?(?:[T ]\d\d:\d\d(?::\d\d)?)?")
_DATE_OR_TIME = re.compile(r"(?<![\d.,])\d{1,4}(?:(?:[-/:]|h(?=\d\d))\d{1,4})+(?![.,]?\d)")
_SPACED_THOUSANDS = re.compile(r"(?<![\d.,])\d{1,3}(?:[ \u00a0\u202f]\d{3})+(?!\d)")
_GLUED = re.compile(r"(?<=\d)(?![ºª°]|(?:st|nd|rd|th)\b)(?=[^\W\d_])|(?<=[^\W\d_])(?=\d)")
_QUOTES = re.compile("[\"'`“”‘’]")
_BARE_MULTIPLIER = re.compile(
    r"(?i)\b(foram|são|de|há|um|one|a)\s(?=(?:mil|milhão|bilhão|thousand|million|billion)\b)"
)
_LIST_MARKER = re.compile(r"^\W*\d{1,2}[.)]\s|\s\(?\d\)\s")
_FACTOR = re.compile(r"[*/]\s*[\d.]+|[\d.]+\s*\*|,\s*\d\s*\)|\b(?:GROUP|ORDER) BY [\d, ]+", re.IGNORECASE)
_IN_PER_CENT = re.compile(r"(?i)\b100\b|pct|perc|porcent|%")
_SUFFIXES = {"m": 10**6, "mm": 10**6, "b": 10**9, "bn": 10**9}
_PICKS: tuple[Tag, ...] = ("TOP", "MOST", "BEST", "EDGE", "RANKING")
_ROUNDED = Decimal("0.05")
_HEDGED = Decimal("0.15")


class _Figure(NamedTuple):
    value: Decimal
    key: str = ""
    """Of the fact that it is; empty for a cell."""
    row: tuple[str, ...] = ()
    """The names in its row."""


@dataclass(frozen=True, slots=True)
class _Claim:
    value: Decimal
    unit: Decimal
    """What its last digit is worth."""
    is_per_cent: bool
    hedge: str
    """`about`, `>` or `<`; empty for none."""

    def follows_from(self, true: Decimal) -> bool:
        gap = abs(true) - self.value
        if self.hedge:
            is_on_its_side = self.hedge == "about" or (gap >= 0) == (self.hedge == ">") or not gap
            return is_on_its_side and abs(gap) <= min(self.unit, _HEDGED * abs(true))
        # Decimals may also be cut off.
        slack = self.unit if gap > 0 and self.unit < 1 else self.unit / 2
        return abs(gap) <= slack and (abs(gap) <= _ROUNDED * abs(true) or self.is_per_cent or self.unit < 1)


class Grounds:
    """What the writer was told, as figures."""

    def __init__(
        self,
        summaries: Sequence[dict[str, Any]],
        queries: Sequence[str],
        context: Sequence[str],
        language: Language,
        today: date,
    ) -> None:
        """`context` holds the question, then the earlier ones, the notes and the user's memory."""
        self.language, self._today = language, today
        self._figures = [figure for summary in summaries for figure in _figures_in(summary)]
        self._row_count = max(
            (
                summary.get("row_count") or len(summary.get("first_rows") or summary["rows"])
                for summary in summaries
            ),
            default=0,
        )
        cells = [text for summary in summaries for text in _texts_in(summary)]
        texts = [*cells, *context, *(_FACTOR.sub(" ", sql) for sql in queries)]
        self._in_cents = not cues("cents").isdisjoint(words(" ".join([*context, *queries])))
        self._in_per_cent = any(_IN_PER_CENT.search(text) for text in [*queries, *context[1:]])
        self._moments = [set(map(int, re.findall(r"\d+", m))) for m in self._moments_in(texts, context)]
        self._quoted = {found for text in texts for found in _DIGITS.findall(_ISO_DATE.sub(" ", text))}
        self._said = {Decimal(found) for found in self._quoted if _PLAIN.fullmatch(found)}
        self._said |= {Decimal(part) for moment in self._moments for part in moment if part > 1000}
        for wording in (self._read(text) for text in context):
            self._said.update(map(wording.number_at, wording.marks("NUMBER", "YEAR")))
        self._names = {name for figure in self._figures for name in figure.row}
        self._labels = sorted({text for text in cells if any(map(str.isalpha, text))}, key=len, reverse=True)

    def unfounded(self, sentence: str) -> list[str]:
        """The figures that follow from nothing, or that belong to another row than the one named."""
        text = _LIST_MARKER.sub(" ", sentence)
        named = {name for name in self._names if f" {name} " in f" {' '.join(words(text))} "}
        # A name's own digits are no claim: "Turma 8A", "Sete Lagoas".
        for label in self._labels:
            text = re.sub(rf"(?i)(?<![\w.,]){re.escape(label)}(?!\w|[.,]\d)", " _ ", text)
        false = [found for found in _DATE_OR_TIME.findall(text) if not self._is_moment(found)]
        text = _SPACED_THOUSANDS.sub(lambda found: "".join(found[0].split()), _DATE_OR_TIME.sub(" ", text))
        wording = self._read(_GLUED.sub(" ", _BARE_MULTIPLIER.sub(r"\1 1 ", _QUOTES.sub(" ", text))))
        false += [
            t.text for t in wording.tokens if t.text[0].isdigit() and not t.tag and t.text not in self._quoted
        ]
        rows_meant, strays = False, []
        for mark, claim in _claims_in(wording):
            said = wording.quote(mark.start, mark.end)
            sources = [figure for figure in self._figures if self._supports(figure, claim, wording)]
            if sources and all(f.row and named and named.isdisjoint(f.row) for f in sources):
                strays += [] if self._is_no_finding(mark, claim, wording) else [said]
            elif sources:
                rows_meant = rows_meant or any(not named.isdisjoint(figure.row) for figure in sources)
            elif not self._is_no_finding(mark, claim, wording):
                false.append(said)
        return false if rows_meant else false + strays

    def are_cited_by(self, sentence: str) -> bool:
        """Whether it gives a figure or a name from the results."""
        wording = self._read(sentence)
        claims = [claim for _, claim in _claims_in(wording)]
        return any(fold(label) in fold(sentence) for label in self._labels if len(label) > 2) or any(
            self._supports(figure, claim, wording) for claim in claims for figure in self._figures
        )

    def _supports(self, figure: _Figure, claim: _Claim, wording: Wording) -> bool:
        if figure.key.startswith("change"):
            rises, falls = (not cues(way).isdisjoint(wording.words) for way in ("rises", "falls"))
            if rises != falls and rises != (figure.value > 0) and "between" not in figure.key:
                return False
        if figure.key.endswith("_pct"):
            return claim.is_per_cent and claim.follows_from(figure.value)
        if claim.is_per_cent:
            is_fraction = abs(figure.value) <= 1 and not self._in_per_cent
            values = [figure.value * 100] if is_fraction else [figure.value, figure.value * 100]
            return figure.key != "row_count" and any(map(claim.follows_from, values))
        return claim.follows_from(figure.value) or (self._in_cents and claim.follows_from(figure.value / 100))

    def _is_no_finding(self, mark: Mark, claim: _Claim, wording: Wording) -> bool:
        """It repeats the question, a filter or a date, or counts rows that the sentence goes on to name."""
        if claim.value in self._said or wording.quote(mark.start, mark.end) in self._quoted:
            return True
        if claim.is_per_cent:
            return claim.value / 100 in self._said
        beside = [*wording.before(mark.start, "MONTH", "UNIT"), *wording.after(mark.end, "MONTH")]
        is_day = beside or any(wording.after(of.end, "MONTH") for of in wording.after(mark.end, "OF"))
        is_pick = (
            wording.before(mark.start, "THE", *_PICKS)
            or wording.after(mark.end, *_PICKS)
            or wording.words[mark.start - 1] in cues("others")
        )
        return bool(
            (is_day and self._is_moment(f"{claim.value:.0f}")) or (is_pick and claim.value <= self._row_count)
        )

    def _is_moment(self, text: str) -> bool:
        parts = set(map(int, pieces := re.findall(r"\d+", text)))
        return self._quoted.issuperset(pieces) or any(
            parts <= moment | {p % 100 for p in moment} for moment in self._moments
        )

    def _moments_in(self, texts: Sequence[str], context: Sequence[str]) -> Iterator[str]:
        yield from (found for text in texts for found in _ISO_DATE.findall(text))
        periods = [p for text in context for p in periods_in(text, self._read(text).lexicon, self._today)]
        for day in filter(None, [self._today, *(edge for p in periods for edge in (p.start, p.end))]):
            # A range ends on the day before its end.
            yield from (str(day), str(day - timedelta(days=day > date.min)))

    def _read(self, text: str) -> Wording:
        return Wording(text, self.language, self._today)


def _claims_in(wording: Wording) -> Iterator[tuple[Mark, _Claim]]:
    carried = Decimal(0)
    for mark in wording.marks("NUMBER", "YEAR"):
        assert isinstance(mark.meaning, Decimal)
        after = "".join(wording.words[mark.end : mark.end + 1])
        factor = (
            Decimal(_SUFFIXES.get(after, 1))
            if after in _SUFFIXES and wording.tokens[mark.end].text.isupper()
            else Decimal(1)
        )
        factor = next((Decimal(str(m.meaning)) for m in wording.after(mark.end, "MULTIPLIER")), factor)
        number, carried = abs(mark.meaning) + carried, Decimal(0)
        is_spelt = wording.words[mark.start].isalpha()
        # "Vinte e cinco", "twenty-five".
        units = wording.after(mark.end + (after == "e"), "NUMBER")
        if is_spelt and number >= 20 and units and wording.words[units[0].start].isalpha():
            carried = number
            continue
        start = next((m.start for m in wording.before(mark.start, "CURRENCY")), mark.start)
        signs = [str(m.meaning)[0] for m in wording.before(start, "COMPARE") if m.meaning != "in"]
        is_hedged = not cues("hedges").isdisjoint(wording.words[max(start - 2, 0) : start])
        hedge = signs[0] if signs else "about" if is_hedged else ""
        last_digit = (number.normalize() if hedge else number).as_tuple().exponent
        is_per_cent = after in ("%", "percent", "pp") or wording.words[mark.end : mark.end + 2] in (
            ["por", "cento"],
            ["per", "cent"],
        )
        yield mark, _Claim(number * factor, factor.scaleb(int(last_digit)), is_per_cent, hedge)


def _figures_in(part: Any, key: str = "") -> Iterator[_Figure]:
    if isinstance(part, dict):
        for name, inner in part.items():
            if name not in ("columns", "warnings", "formats"):
                is_between_rows = key == "highest_over_lowest"
                yield from _figures_in(
                    inner, name.replace("change", "change_between") if is_between_rows else name
                )
    elif isinstance(part, list):
        row = tuple(" ".join(words(cell)) for cell in part if isinstance(cell, str) and _is_name(cell))
        for cell in part:
            yield from (figure._replace(row=figure.row or row) for figure in _figures_in(cell, key))
    elif not isinstance(part, bool) and _PLAIN.fullmatch(str(part)):
        yield _Figure(Decimal(str(part)), key)


def _is_name(cell: str) -> bool:
    return len(cell) > 1 and cell[0].isalpha() and fold(cell) not in listed("stop", "never_values")


def _texts_in(part: Any) -> Iterator[str]:
    if isinstance(part, dict | list):
        for inner in part.values() if isinstance(part, dict) else part:
            yield from _texts_in(inner)
    elif isinstance(part, str) and not _PLAIN.fullmatch(part):
        yield part
