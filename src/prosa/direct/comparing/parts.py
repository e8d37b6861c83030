"""Comparisons within one period: a part against its whole, values side by side, the first of each group."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from prosa.core.messages import comparisons as says
from prosa.core.messages.direct import PER
from prosa.direct.comparing.cues import cue, has, pieces, replaced, without
from prosa.direct.comparing.readings import Compared, Reader, as_comparison, in_words, names_of, with_query
from prosa.direct.outcomes import Reading
from prosa.direct.wording import Wording
from prosa.language.folding import fold_in_place, words
from prosa.semantic.comparisons import Ratio, TopOfEach, is_one_figure, period_in, with_period
from prosa.semantic.logic import Check, Condition, Field, Measure
from prosa.semantic.routes import fans_out

_LONGEST_GROUP_WORDS = 4


def ratios(question: str, reader: Reader) -> Iterator[Compared]:
    for said in pieces(question, "ratios"):
        said = {name: without(text, "fillers", "of_that_period") for name, text in said.items()}
        for plain, compared in _ratios(reader, **said):
            if compared:
                yield replace(compared, plain=plain)


def side_by_side(question: str, reader: Reader) -> Iterator[Compared]:
    """ "Compare as vendas por loja", "vendas de Natal x Recife"."""
    if has(question, "compare", "versus") and not has(question, "change", "why"):
        plain = replaced(without(question, "compare"), "one_or_other", says.OR.say(reader.language))
        if (reading := reader.read(plain)) and (compared := _by_value(reading)):
            yield replace(compared, plain=plain)


def tops_of_each(question: str, reader: Reader) -> Iterator[Compared]:
    for found in cue("in_each").finditer(fold_in_place(question)):
        following = question[found.end() :].split()
        for size in range(1, min(len(following), _LONGEST_GROUP_WORDS) + 1):
            plain = " ".join([question[: found.start()].rstrip(" ,"), *following[size:]])
            ranking = reader.read(plain)
            if ranking and (compared := _top(reader, " ".join(following[:size]), ranking)):
                yield replace(compared, plain=plain)


def _ratios(
    reader: Reader, whole: str = "", group: str = "", part: str = "", things: str = ""
) -> Iterator[tuple[str, Compared | None]]:
    """Each with the question of its part."""
    language = reader.language
    if things:
        # "Pedidos cancelados" among all the orders of the same period.
        counted = reader.figure(plain := says.HOW_MANY.say(language, things=things))
        among = reader.figure(says.HOW_MANY.say(language, things=whole)) if whole and counted else None
        if counted and among and set(among.query.conditions) < set(counted.query.conditions):
            own = [one for one in _narrowing(counted) if one not in among.query.conditions]
            yield plain, _of_all(own, counted) if among.query.measures == counted.query.measures else None
        elif counted and len(own := _narrowing(counted)) == 1:
            yield plain, _of_all(own, counted)
        elif counted and not own and len(counted.query.groups) == 1:
            yield plain, _share(counted)
    elif not part:
        plain = PER.say(language, figures=whole, groups=group) if group else whole
        if (split := reader.figure(plain)) and len(split.query.groups) == 1:
            yield plain, _share(split)
    elif total := reader.figure(whole):
        other = reader.figure(part)
        if other and other.query.measures != total.query.measures:
            yield part, _of_another(reader, whole, total, other)
            return
        plain = part if other else says.NARROWED.say(language, whole=whole, part=part)
        if not (narrowed := other or reader.figure(plain)):
            return
        if other and other.query.groups and not total.query.groups:
            yield plain, _share(other) if other.query.conditions == total.query.conditions else None
        elif (
            (narrowed.query.measures, narrowed.query.groups) == (total.query.measures, total.query.groups)
            and set(total.query.conditions) < set(narrowed.query.conditions)
        ):  # fmt: skip
            own = [one for one in narrowed.query.conditions if one not in total.query.conditions]
            # A period said beside the part holds for the whole too, unless it is the part.
            yield plain, _of_all([one for one in own if one in _narrowing(narrowed)] or own, narrowed)


def _share(split: Reading) -> Compared | None:
    if not (split.query.groups and _is_summed(split)):
        return None
    whole = with_query(split, replace(split.query, groups=(), fields=(), order=(), keeps_empty_groups=False))
    return Compared(_ratio(split, whole), _share)


def _of_all(own: list[Condition], part: Reading) -> Compared | None:
    """The whole is the part without its own conditions, whose values a follow-up may have changed."""
    subjects = list(map(_subject, own))
    kept = tuple(one for one in part.query.conditions if _subject(one) not in subjects)
    if kept == part.query.conditions or not _is_summed(part) or set(subjects) & set(part.query.groups):
        return None
    whole = with_query(part, replace(part.query, conditions=kept))
    return Compared(_ratio(part, whole), partial(_of_all, own))


def _of_another(reader: Reader, asked: str, whole: Reading, part: Reading) -> Compared | None:
    """Two figures, narrowed alike. A period said once holds for both."""
    first, second = period_in(part.query), period_in(whole.query)
    if first and not second:
        dated = reader.figure(f"{asked} {in_words(first[1], reader.language)}")
        return _of_another(reader, asked, dated, part) if dated and period_in(dated.query) else None
    if second and not first:
        dated = reader.figure(f"{part.paraphrase} {in_words(second[1], reader.language)}")
        return _of_another(reader, asked, whole, dated) if dated and period_in(dated.query) else None
    # With both ends, each may have its own period: a month's returns, of the year's sales.
    tests = [
        {getattr(one, "values", one) for one in _narrowing(side, but_periods=bool(first))}
        for side in (part, whole)
    ]
    if part.database != whole.database or tests[0] != tests[1] or part.query.groups != whole.query.groups:
        return None

    def again(other: Reading) -> Compared | None:
        dated = period_in(other.query)
        moved = with_query(whole, with_period(whole.query, dated[1])) if dated and second else whole
        return _of_another(reader, asked, moved, other) if is_one_figure(other.query) else None

    return Compared(_ratio(part, whole), again)


def _ratio(part: Reading, whole: Reading) -> Reading:
    *names, share = names_of(part, says.SHARE)
    other = names_of(whole)[-1]
    names += [says.WHOLE.say(part.language) if other == names[-1] else other, share]
    said = says.RATIO.say(part.language, part=part.paraphrase, whole=whole.paraphrase)
    return as_comparison(part, Ratio(part.query, whole.query), names, said)


def _by_value(reading: Reading) -> Compared | None:
    query = reading.query
    listed = [
        one.subject
        for one in query.conditions
        if isinstance(one, Check) and isinstance(one.subject, Field) and one.operator == "in"
        if len(one.values) > 1 and not one.negated and one.subject not in query.fields
    ]
    if not is_one_figure(query) or len(listed) > 1 or not (listed or query.groups):
        return None
    split = replace(query, fields=(*query.fields, *listed), groups=(*query.groups, *listed))
    return Compared(with_query(reading, split), _by_value)


def _top(reader: Reader, group: str, ranking: Reading) -> Compared | None:
    if not ranking.query.ranked:
        return None
    wording = Wording(ranking.schema, ranking.language)
    measure = next(iter(ranking.query.measures), Measure("count", ranking.query.base))
    groups = reader.figure(wording.say(PER, figures=wording.measure(measure), groups=group))
    if not groups or (groups.database, groups.query.base) != (ranking.database, ranking.query.base):
        return None
    # Only the groups are taken from that reading, so it must narrow nothing.
    if not set(groups.query.conditions) <= set(ranking.query.conditions):
        return None
    names = names_of(ranking)
    first = [f"{name}_{'_'.join(words(group))}" if name in names else name for name in names_of(groups)[:-1]]
    said = says.IN_EACH.say(ranking.language, reading=ranking.paraphrase, group=group)
    top = as_comparison(ranking, TopOfEach(ranking.query, groups.query), first + names, said)
    return Compared(top, partial(_top, reader, group))


def _subject(condition: Condition) -> object:
    return condition.subject if isinstance(condition, Check) else condition


def _narrowing(reading: Reading, but_periods: bool = True) -> list[Condition]:
    """Its conditions, but for the mark of a deleted row.

    A period of related rows is no period of its own: it picks the clients who bought then.
    """
    query, schema = reading.query, reading.schema

    def narrows(condition: Condition) -> bool:
        if not isinstance(condition, Check) or not isinstance(condition.subject, Field):
            return True
        if but_periods and condition.operator == "during":
            return fans_out(schema.route(query, condition.entity))
        return "exclusao" not in schema.concepts(condition.subject)

    return list(filter(narrows, query.conditions))


def _is_summed(reading: Reading) -> bool:
    return is_one_figure(reading.query) and reading.query.measures[0].starts_at_zero
