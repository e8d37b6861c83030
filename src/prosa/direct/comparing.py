"""Questions that compare. The comparing words are taken off, and the engine reads what is left."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache

from prosa.catalog.knowledge import Knowledge
from prosa.core.messages import Language, Sentence
from prosa.core.messages import comparisons as says
from prosa.core.messages.direct import OPERATORS, PER
from prosa.direct.engine import read_question
from prosa.direct.outcomes import Declined, Reading
from prosa.direct.paraphrase import paraphrase as paraphrase_of
from prosa.direct.wording import Wording
from prosa.language.calendar import Period, period_before, same_stretch, shifted
from prosa.language.detection import detect_language
from prosa.language.folding import fold_in_place, words
from prosa.language.lexicon import lexicon_of
from prosa.language.period_pairs import period_pair
from prosa.language.word_lists import read_words
from prosa.presentation.explanation import period_name
from prosa.semantic.comparisons import (
    Change,
    Comparison,
    Ratio,
    TopOfEach,
    Trend,
    compile_comparison,
    is_one_figure,
    is_series,
    period_in,
    series_sql,
    without_period,
)
from prosa.semantic.errors import IndefiniteError, UnrelatedError
from prosa.semantic.logic import Check, Field, LogicalQuery, Measure

_MAX_CHARACTERS = 300

Read = Callable[[str], Reading | Declined]


@dataclass(frozen=True, slots=True)
class Compared:
    reading: Reading
    """With the comparison's SQL and paraphrase."""
    formats: list[str]
    """Of its last columns, which are computed."""
    remark: str = ""
    figure: str = ""
    why: Change | None = None
    """The change to explain, in place of running the SQL."""


def read_comparison(
    question: str, read: Read, today: date, language: Language, previous: str = ""
) -> Compared | None:
    """`read` gives only certain readings, of questions that stand alone."""
    if len(question) > _MAX_CHARACTERS:
        return None
    reader = _Reader(read, today, language)
    question = question.rstrip("?.! ")
    # After a figure, "por quê?" asks about that figure.
    if previous and _cue("why").fullmatch(fold_in_place(_without(question, "fillers"))):
        question = f"{question} {previous.rstrip('?.! ')}"
    for attempt in (reader.change, reader.trend, reader.ratio, reader.top_of_each):
        try:
            if compared := next(attempt(question), None):
                return compared
        except (IndefiniteError, UnrelatedError):
            continue
    return None


def read_figure(
    figure: str, period: Period, knowledge: Knowledge, today: date, language: Language
) -> Reading | None:
    """One figure over that period, named by a metric or in plain words."""
    language = detect_language(figure, language)
    question = f"{figure.replace('_', ' ')} {_stretch(period, language)}"
    reading = read_question(question, [knowledge], today=today, language=language, offering=False)
    return reading if isinstance(reading, Reading) and is_one_figure(reading.query) else None


def asks_why(question: str) -> bool:
    return _has(question, "why", "causes")


def with_empty_periods(reading: Reading) -> Reading:
    if not is_series(reading.query):
        return reading
    return replace(reading, sql=series_sql(reading.query, reading.schema, _names(reading)))


@dataclass(frozen=True, slots=True)
class _Reader:
    read: Read
    today: date
    language: Language

    def change(self, question: str) -> Iterator[Compared]:
        is_why = _has(question, "why")
        is_said = is_why or _has(question, "change", "a_year_before", "just_before")
        if not (is_said or _has(question, "versus")):
            return
        rest = _without(question, "why", "a_year_before", "just_before")
        pair = period_pair(rest, lexicon_of(self.language), self.today)
        if not (pair or is_said):
            return
        if pair:
            rest = f"{rest[: pair.start]} {rest[pair.end :]} {_stretch(pair.later, self.language)}"
        if not (
            (reading := self._figure(_without(rest, "change", "fillers")))
            and (dated := period_in(reading.query))
        ):
            return
        after = dated[1]
        assert after.start
        assert after.end
        if pair:
            before = pair.earlier
        elif _has(question, "a_year_before"):
            before = Period(shifted(after.start, "year", -1), shifted(after.end, "year", -1))
        else:
            before = period_before(after)
            if (unit := self._unit_before(question)) and before.start != shifted(after.start, unit, -1):
                return
        change = Change(reading.query, *same_stretch(before, after, self.today))
        old, new = (period_name(period, reading.language) for period in (change.before, change.after))
        remark = says.SAME_STRETCH.say(reading.language, before=old, after=new) * (change.after != after)
        names = [*_names(reading)[:-1], *("_".join(words(name)) for name in (old, new))]
        names += _said(reading, says.DIFFERENCE, says.GROWTH)
        sentence = says.WHY if is_why else says.CHANGE
        paraphrase = sentence.say(
            reading.language, reading=reading.paraphrase, before=period_name(before, reading.language)
        )
        own = reading.query.measures[0].format
        compared = _compared(reading, change, names, paraphrase, [own, own, own, ""])
        if not (is_why and reading.query.groups):
            yield replace(compared, remark=remark, figure=_names(reading)[-1], why=change if is_why else None)

    def trend(self, question: str) -> Iterator[Compared]:
        if not _has(question, "change", "a_year_before", "just_before", "month_on_month"):
            return
        rest = _without(question, "a_year_before", "just_before", "change", "fillers")
        rest = _replaced(rest, "month_on_month", "por mês" if self.language == "pt-BR" else "by month")
        if (reading := self._figure(rest)) and is_series(reading.query):
            yearly, own = _has(question, "a_year_before"), reading.query.measures[0].format
            if self._unit_before(question) not in ("", reading.query.fields[0].part):
                return
            names = [*_names(reading), *_said(reading, says.EARLIER, says.DIFFERENCE, says.GROWTH)]
            paraphrase = (says.YEARLY_TREND if yearly else says.TREND).say(
                reading.language, reading=reading.paraphrase
            )
            compared = _compared(
                reading, Trend(reading.query, yearly, self.today), names, paraphrase, [own] * 3 + [""]
            )
            dated = period_in(reading.query)
            is_open = not dated or (dated[1].end or date.max) > self.today
            yield replace(compared, remark=says.UNFINISHED.say(reading.language) * is_open)

    def ratio(self, question: str) -> Iterator[Compared]:
        for pattern in read_words("comparing")["ratios"]:
            if not (found := re.fullmatch(_expanded(pattern), fold_in_place(question))):
                continue
            pieces = {
                name: _without(question[slice(*found.span(name))], "fillers") for name in found.groupdict()
            }
            for part, whole in self._parts_and_wholes(**pieces):
                both = [
                    Wording(part.schema, part.language).column_names(one.query)[-1] for one in (part, whole)
                ]
                names = [*_names(part), both[1] if both[0] != both[1] else says.WHOLE.say(part.language)]
                paraphrase = says.RATIO.say(part.language, part=part.paraphrase, whole=whole.paraphrase)
                formats = [one.query.measures[0].format for one in (part, whole)]
                ratio = Ratio(part.query, whole.query)
                yield _compared(part, ratio, [*names, *_said(part, says.SHARE)], paraphrase, [*formats, ""])

    def top_of_each(self, question: str) -> Iterator[Compared]:
        for found in _cue("in_each").finditer(fold_in_place(question)):
            following = question[found.end() :].split()
            for size in range(1, min(len(following), 4) + 1):
                ranking = self.read(" ".join([question[: found.start()], *following[size:]]))
                if not (isinstance(ranking, Reading) and ranking.query.ranked):
                    continue
                wording, group = Wording(ranking.schema, ranking.language), " ".join(following[:size])
                measure = next(iter(ranking.query.measures), Measure("count", ranking.query.base))
                groups = self._figure(wording.say(PER, figures=wording.measure(measure), groups=group))
                if groups and groups.database == ranking.database and groups.query.base == ranking.query.base:
                    top = TopOfEach(ranking.query, groups.query)
                    first, names = _names(groups)[:-1], _names(ranking)
                    first = [f"{name}_{'_'.join(words(group))}" if name in names else name for name in first]
                    paraphrase = says.IN_EACH.say(ranking.language, reading=ranking.paraphrase, group=group)
                    formats = [measure.format for measure in ranking.query.measures]
                    yield _compared(ranking, top, first + names, paraphrase, formats)

    def _parts_and_wholes(
        self, whole: str = "", group: str = "", part: str = "", things: str = ""
    ) -> Iterator[tuple[Reading, Reading]]:
        is_portuguese = self.language == "pt-BR"
        if things:
            # "Pedidos cancelados" among all the orders of the same period.
            counted = self._figure(f"{'quantos' if is_portuguese else 'how many'} {things}")
            if counted and len(own := _narrowing(counted)) == 1 and not counted.query.groups:
                others = tuple(condition for condition in counted.query.conditions if condition not in own)
                yield counted, _changed(counted, replace(counted.query, conditions=others))
            return
        if not (total := self._figure(_without(whole, "of_that_period"))):
            return
        if total.query.groups and not (group or part):
            yield from [
                (total, _changed(total, replace(total.query, groups=(), fields=(), order=())))
            ] * _is_summed(total)
        elif group and (split := self._figure(PER.say(self.language, figures=whole, groups=group))):
            yield from [(split, total)] * _is_summed(total)
        elif part and not total.query.groups:
            other = self._figure(part)
            if other and other.database == total.database and other.query.measures != total.query.measures:
                if (period_in(other.query) or (0, None))[1] == (period_in(total.query) or (0, None))[1]:
                    yield other, total
                elif shared := self._shared_period(other, total, part, whole):
                    yield shared
            elif narrowed := self._figure(f"{whole} {'de' if is_portuguese else 'of'} {part}"):
                is_within = set(total.query.conditions) < set(narrowed.query.conditions)
                if is_within and narrowed.query.measures == total.query.measures and _is_summed(total):
                    yield narrowed, total

    def _shared_period(
        self, one: Reading, other: Reading, part: str, whole: str
    ) -> tuple[Reading, Reading] | None:
        """A period said once holds for both figures."""
        first, second = period_in(one.query), period_in(other.query)
        if not (dated := first or second) or (first and second):
            return None
        stretch = _stretch(dated[1], self.language)
        again = self._figure(f"{_without(whole, 'of_that_period') if first else part} {stretch}")
        return None if not again else (one, again) if first else (again, other)

    def _figure(self, question: str) -> Reading | None:
        reading = self.read(question) if question.strip() else None
        return reading if isinstance(reading, Reading) and is_one_figure(reading.query) else None

    def _unit_before(self, question: str) -> str:
        """That of "em relação ao mês anterior"."""
        found = _cue("just_before").search(fold_in_place(question))
        senses = (
            k
            for word in words(found[0] if found else "")
            for k in lexicon_of(self.language).keywords.get((word,), ())
        )
        return next((str(sense.meaning) for sense in senses if sense.tag == "UNIT"), "")


def _compared(
    reading: Reading, comparison: Comparison, names: list[str], paraphrase: str, formats: list[str]
) -> Compared:
    sql = compile_comparison(comparison, reading.schema, names)
    return Compared(replace(reading, sql=sql, paraphrase=paraphrase), formats)


def _changed(reading: Reading, query: LogicalQuery) -> Reading:
    wording = Wording(reading.schema, reading.language)
    return replace(reading, query=query, paraphrase=paraphrase_of(query, reading.schema, wording))


def _narrowing(reading: Reading) -> list[object]:
    """Its conditions, but for a period and the mark of a deleted row."""

    def is_mark(condition: object) -> bool:
        subject = condition.subject if isinstance(condition, Check) else None
        return isinstance(subject, Field) and "exclusao" in reading.schema.concepts(subject)

    return [condition for condition in without_period(reading.query).conditions if not is_mark(condition)]


def _is_summed(reading: Reading) -> bool:
    return reading.query.measures[0].starts_at_zero


def _names(reading: Reading) -> list[str]:
    return Wording(reading.schema, reading.language).column_names(reading.query)


def _said(reading: Reading, *names: Sentence) -> list[str]:
    return [name.say(reading.language) for name in names]


def _stretch(period: Period, language: Language) -> str:
    assert period.end
    return OPERATORS["between"].say(language).format(period.start, period.end - timedelta(days=1))


def _expanded(pattern: str) -> str:
    return re.sub(r"\{(\w+)\}", lambda name: _alternatives(name[1]), pattern)


def _alternatives(name: str) -> str:
    listed = " ".join(read_words("comparing")["cues"][name].split()).split(", ")
    return f"(?:{'|'.join(sorted(map(_expanded, listed), key=len, reverse=True))})"


@cache
def _cue(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){_alternatives(name)}(?!\w)")


def _has(text: str, *cues: str) -> bool:
    return any(_cue(name).search(fold_in_place(text)) for name in cues)


def _replaced(text: str, cue: str, new: str) -> str:
    for found in reversed(list(_cue(cue).finditer(fold_in_place(text)))):
        text = f"{text[: found.start()]} {new} {text[found.end() :]}"
    return " ".join(text.split()).strip(" ,")


def _without(text: str, *cues: str) -> str:
    for cue in cues:
        text = _replaced(text, cue, "")
    return text
