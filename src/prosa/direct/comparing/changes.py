"""One period against another: in all, for each group, along a series, or to be explained."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from prosa.core.messages import comparisons as says
from prosa.core.messages.direct import PER
from prosa.direct.comparing.cues import cue, has, pieces, replaced, without
from prosa.direct.comparing.readings import Compared, Reader, as_comparison, in_words, names_of, with_query
from prosa.direct.outcomes import Reading
from prosa.language.calendar import Period, is_whole_years, moved, period_before, same_stretch, shifted
from prosa.language.folding import fold_in_place, words
from prosa.language.lexicon import lexicon_of
from prosa.language.period_pairs import in_order, period_pairs, trailing_baseline
from prosa.presentation.changes import period_column, period_name
from prosa.semantic.comparisons import (
    Change,
    Movers,
    Trend,
    is_one_figure,
    is_series,
    period_in,
    with_period,
)

_BASELINES = ("a_year_before", "just_before")


def changes(
    question: str, reader: Reader, periods: tuple[Period, Period] | None = None
) -> Iterator[Compared]:
    """`periods` are those of the change that the question goes on from."""
    movers, question = _movers(question, reader)
    is_why, is_relative = has(question, "why"), has(question, *_BASELINES)
    is_said = bool(is_why or is_relative or movers or has(question, "change", "month_on_month"))
    if has(question, "picks_rows") or not (is_said or has(question, "compare", "set_against")):
        return
    against = _Against(reader.today, is_why, movers, has(question, "a_year_before"), _unit(question, reader))
    rest = replaced(
        without(question, "why", *_BASELINES, "fillers"), "month_on_month", says.BY_MONTH.say(reader.language)
    )
    lexicon, ways = lexicon_of(reader.language), []
    if not is_relative:
        for pair in period_pairs(rest, lexicon, reader.today, of_a_change=is_said):
            plain = f"{rest[: pair.start]} {rest[pair.end :]} {in_words(pair.later, reader.language)}"
            ways.append((plain, replace(against, periods=(pair.earlier, pair.later))))
        if baseline := trailing_baseline(rest, lexicon, reader.today):
            ways.append((rest[: baseline[0]], replace(against, baseline=baseline[1])))
    for said, way in ways:
        plain = without(said, "change", "compare", "fillers")
        if (reading := reader.read(plain)) and (compared := way.compare(reading)):
            yield replace(compared, plain=plain)
    plain = without(rest, "change", "compare", "fillers")
    # Along a series, two periods may be its ends.
    if is_said and (reading := reader.read(plain)) and (not ways or is_series(reading.query)):
        way = against if is_relative else replace(against, periods=periods)
        if compared := way.compare(reading):
            yield replace(compared, plain=plain)


@dataclass(frozen=True, slots=True)
class _Against:
    """What a question says of its comparison, apart from the figure."""

    today: date
    is_why: bool
    movers: Movers | None
    is_yearly: bool
    unit: str
    """That of "em relação ao mês anterior"."""
    periods: tuple[Period, Period] | None = None
    baseline: Period | None = None

    def compare(self, reading: Reading) -> Compared | None:
        if not is_one_figure(reading.query):
            return None
        dated = period_in(reading.query)
        periods = self._periods(dated[1]) if dated else None
        if is_series(reading.query):
            return self._trend(reading, periods)
        if not periods or (self.movers and not reading.query.groups):
            return None
        if self.unit and periods[0] != moved(periods[1], self.unit, -1):
            return None
        return self._change(with_query(reading, with_period(reading.query, periods[1])), *periods)

    def _periods(self, asked: Period) -> tuple[Period, Period] | None:
        if self.baseline:
            return in_order(asked, self.baseline)
        if not self.periods:
            return moved(asked, "year", -1) if self.is_yearly else period_before(asked), asked
        before, after = self.periods
        assert asked.start
        assert after.start
        years = asked.start.year - after.start.year
        months = 12 * years + asked.start.month - after.start.month
        # After "de janeiro para abril", "e em maio?" may be against either, or against February.
        keeps_its_step = months % 12 == 0 or before in (period_before(after), moved(after, "year", -1))
        if keeps_its_step and asked == moved(after, "month", months):
            return moved(before, "month", months), asked
        # After "agosto x julho de 2026", "e em 2025?" means those months.
        if is_whole_years(asked) and asked.end == shifted(asked.start, "year", 1):
            return moved(before, "year", years), moved(after, "year", years)
        return None

    def _change(self, reading: Reading, before: Period, after: Period) -> Compared:
        language = reading.language
        change = Change(reading.query, *same_stretch(before, after, self.today), self.movers)
        old, new = (period_name(period, language) for period in (change.before, change.after))
        *labels, _, difference, growth = names_of(reading, says.DIFFERENCE, says.GROWTH)
        names = [*labels, period_column(old), period_column(new), difference, growth]
        # By groups, where it changed is already the answer.
        is_why = self.is_why and not reading.query.groups
        said = (says.WHY if is_why else says.CHANGE).say(
            language, reading=reading.paraphrase, before=period_name(before, language)
        )
        if movers := self.movers:
            said = (
                says.MOVERS[movers.rose, movers.limit == 1].say(
                    language, count=f"{movers.limit} " * bool(movers.limit), change=said
                )
                + says.IN_PERCENT.say(language) * movers.by_percentage
            )
        again = replace(self, baseline=None, periods=(before, after)) if self.baseline else self
        return Compared(
            as_comparison(reading, change, names, said),
            again.compare,
            remark=says.SAME_STRETCH.say(language, before=old, after=new) * (change.after != after),
            periods=(before, after),
            why=change if is_why else None,
        )

    def _trend(self, reading: Reading, periods: tuple[Period, Period] | None) -> Compared | None:
        is_stated, language = bool(self.periods or self.baseline), reading.language
        is_ranked = self.movers and self.movers.limit != 1
        if self.is_why or is_ranked or self.unit not in ("", reading.query.fields[0].part):
            return None
        if is_stated:
            # "2025 x 2026, por mês" sets each month against its namesake.
            if not periods or periods[0] != moved(periods[1], "year", -1):
                return None
            reading = with_query(reading, with_period(reading.query, periods[1]))
        trend = Trend(reading.query, self.is_yearly or is_stated, self.today)
        names = names_of(reading, says.EARLIER, says.DIFFERENCE, says.GROWTH)
        said = (says.YEARLY_TREND if trend.yearly else says.TREND).say(language, reading=reading.paraphrase)
        is_open = not periods or (periods[1].end or date.max) > self.today
        remark = says.UNFINISHED.say(language) * is_open
        return Compared(as_comparison(reading, trend, names, said), self.compare, remark=remark)


def _movers(question: str, reader: Reader) -> tuple[Movers | None, str]:
    """ "Qual cliente mais caiu em vendas" is "vendas por cliente", with the largest fall alone."""
    if not (said := next(pieces(question, "movers"), None)):
        return None, question
    rest = said.get("rest", "")
    is_one = not has(question, "several")
    limit = int(said["count"]) if "count" in said else 1 if is_one else None
    movers = Movers("rose" in said, limit, by_percentage=has(question, "as_percent", "in_proportion"))
    if "group" in said:
        rest = replaced(rest, "in_money", says.TAKINGS.say(reader.language))
        rest = f"{PER.say(reader.language, figures='', groups=said['group'])}, {rest}"
    return movers, without(rest, "in_proportion")


def _unit(question: str, reader: Reader) -> str:
    found, keywords = cue("just_before").search(fold_in_place(question)), lexicon_of(reader.language).keywords
    senses = (sense for word in words(found[0] if found else "") for sense in keywords.get((word,), ()))
    return next((str(sense.meaning) for sense in senses if sense.tag == "UNIT"), "")
