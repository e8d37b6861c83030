"""Matching a question with a saved one: every word is the same, but for those that fill a slot."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from prosa.catalog.knowledge import Knowledge
from prosa.core.messages import Language
from prosa.language.detection import detect_language
from prosa.language.folding import words
from prosa.language.inflection import stems
from prosa.language.lexicon import keywords
from prosa.language.word_lists import listed
from prosa.postgres.parsing import Statement, names, parse_statement
from prosa.sql.literals import states_its_dates
from prosa.team.templates.numbers import number_slots
from prosa.team.templates.periods import DATE, PeriodSlot, moves_with_calendar, period_slot, period_spans
from prosa.team.templates.slots import (
    Asking,
    Constant,
    Filling,
    Slot,
    Span,
    Wording,
    constants_of,
    with_literals,
)
from prosa.team.templates.values import ValueSlot, value_slots

_MAX_WORDS = 60
_MAX_SLOTS = 5
_MAX_SLOT_WORDS = 12
# No day is known for the notes' questions, so their periods tie to nothing unless they are absolute.
_NO_DAY = date(1800, 12, 31)


@dataclass(frozen=True, slots=True)
class Filled:
    sql: str
    changes: tuple[str, ...] = ()
    """The new values, in words, where the question's own words changed."""
    outdated: frozenset[str] = frozenset()
    """Words that would now mislead in the name of a column."""
    may_contradict: bool = False
    """Whether a value changed beside a filter that the question does not name, as a city beside its state."""

    def heading(self, name: str) -> str:
        """`total_marco` becomes `total` for April."""
        parts = re.split(r"[_\s]+", name)
        kept = [part for part in parts if self.outdated.isdisjoint(words(part))]
        if len(kept) == len(parts):
            return name
        while kept and kept[-1].lower() in keywords("IN") | keywords("OF"):
            kept.pop()
        return ("_" if "_" in name else " ").join(kept) or "total"


@dataclass(frozen=True, slots=True)
class Template:
    wording: Wording
    sql: str
    language: Language
    slots: Sequence[Slot]
    dates_hold: bool
    """False when the SQL fixes a date that neither follows from the question nor can be moved."""
    has_unnamed_filters: bool
    has_relative_period: bool

    @property
    def variable_parts(self) -> list[str]:
        return [self.wording.written(*slot.span) for slot in self.slots]

    def fill(self, question: str, today: date, knowledge: Knowledge | None = None) -> Filled | None:
        """The SQL for this question today, if it is the saved one or differs only in slots."""
        asking = Asking(Wording(question, self.language), today, knowledge, self.language)
        for spans in self._alignments(asking.wording.words, 0, 0, 0):
            if filled := self._fill_all(spans, asking):
                return filled
        return None

    def _alignments(self, asked: list[str], index: int, own: int, other: int) -> Iterator[list[Span]]:
        """Each way to give the slots from `index` on some of the words, when the rest are the same."""
        saved = self.wording.words
        if index == len(self.slots):
            if saved[own:] == asked[other:]:
                yield []
            return
        slot = self.slots[index]
        for start in _after(saved[own : slot.span[0]], asked, other, slot):
            for end in range(start + 1, min(start + _MAX_SLOT_WORDS, len(asked)) + 1):
                for rest in self._alignments(asked, index + 1, slot.span[1], end):
                    yield [(start, end), *rest]

    def _fill_all(self, spans: list[Span], asking: Asking) -> Filled | None:
        literals: dict[int, str] = {}
        changes, outdated, value_changed = [], set[str](), False
        for slot, span in zip(self.slots, spans, strict=True):
            saved, asked = self.wording.words[slice(*slot.span)], asking.wording.words[slice(*span)]
            is_period = isinstance(slot, PeriodSlot)
            if not (filling := slot.fill(span, asking) if saved != asked or is_period else Filling({})):
                return None
            if not filling.literals:
                continue
            literals |= filling.literals
            outdated |= _outdated(slot, set(saved) - set(asked))
            value_changed |= isinstance(slot, ValueSlot)
            if saved != asked:
                changes.append(filling.said or asking.wording.written(*span))
        sql = with_literals(self.sql, literals)
        return Filled(sql, tuple(changes), frozenset(outdated), value_changed and self.has_unnamed_filters)


@lru_cache(maxsize=4096)
def template_of(question: str, sql: str, asked_on: date | None, language: Language) -> Template:
    """`language` is the one assumed when the question does not tell. Raises `ToolError` for bad SQL."""
    language = detect_language(question, language)
    wording, statement, day = Wording(question, language), parse_statement(sql), asked_on or _NO_DAY
    constants = constants_of(statement)
    slots: list[Slot] = []
    periods = period_spans(wording, day) if len(wording.words) <= _MAX_WORDS else []
    for period, span in periods:
        if slot := period_slot(period, span, constants, day):
            slots.append(slot)
    if not (dates_hold := _explain_every_date(slots, wording, statement, constants)):
        slots, dates_hold = [], states_its_dates(question, sql)
    if len(wording.words) <= _MAX_WORDS:
        free = [c for c in constants if not any(c in slot.constants for slot in slots)]
        slots += [
            *value_slots(wording, free, statement),
            *number_slots(wording, free, [s for _, s in periods]),
        ]
    slots = _usable(slots, wording, statement)
    dates_hold &= any(isinstance(slot, PeriodSlot) for slot in slots) or states_its_dates(question, sql)
    tied = {constant for slot in slots for constant in slot.constants}
    return Template(
        wording,
        sql,
        language,
        slots,
        dates_hold,
        has_unnamed_filters=any(c.use in ("=", "~~", "~~*") and c not in tied for c in constants),
        has_relative_period=any(moves_with_calendar(wording, span) for _, span in periods),
    )


def _explain_every_date(
    periods: Sequence[Slot], wording: Wording, statement: Statement, constants: Sequence[Constant]
) -> bool:
    """A date that stayed put while the others moved would make the query mean something else."""
    tied = {constant.location: "''" for slot in periods for constant in slot.constants}
    if not tied or any(c.is_string and DATE.match(c.text) for c in constants if c.location not in tied):
        return False
    rest = [word for at, word in enumerate(wording.words) if not any(at in range(*s.span) for s in periods)]
    return states_its_dates(" ".join(rest), with_literals(statement.text, tied))


def _usable(slots: Sequence[Slot], wording: Wording, statement: Statement) -> list[Slot]:
    """In the order of their words. Not those that overlap, nor those that also name a table or a column."""
    aliases = {target.name for target in statement.nodes["ResTarget"]}
    aliases |= {cte.ctename for cte in statement.nodes["CommonTableExpr"]}
    read = {node.relname for node in statement.nodes["RangeVar"]}
    read |= {names(node.fields)[-1] for node in statement.nodes["ColumnRef"]}
    in_names = {word for name in read - aliases for word in words(name)}
    kept: list[Slot] = []
    for slot in slots[:_MAX_SLOTS]:
        said = wording.words[slice(*slot.span)]
        if isinstance(slot, PeriodSlot):
            is_a_name = any(word in in_names for word in said if DATE.fullmatch(word))
        else:
            # "Paid in March" goes by data_pagamento, which "cancelled in March" does not.
            is_a_name = all(any(name.startswith(_starts(word)) for name in in_names) for word in said)
        if not is_a_name and not any(set(range(*slot.span)) & set(range(*other.span)) for other in kept):
            kept.append(slot)
    if any(isinstance(slot, PeriodSlot) and slot not in kept for slot in slots):
        kept = [slot for slot in kept if not isinstance(slot, PeriodSlot)]
    return sorted(kept, key=lambda slot: slot.span)


def _starts(word: str) -> tuple[str, ...]:
    return tuple(stem[:5] for stem in stems(word) if len(stem) > 2)


def _after(saved: list[str], asked: list[str], start: int, slot: Slot) -> Iterator[int]:
    """Where a slot may begin. The preposition before it agrees with it: "de Santos", "do Recife"."""
    inside, of = keywords("IN"), keywords("OF")
    link = saved[-1] if saved and saved[-1] in listed("slot_prepositions") else ""
    fixed = saved[:-1] if link else saved
    end = start + len(fixed)
    if asked[start:end] != fixed:
        return
    is_period = isinstance(slot, PeriodSlot)
    if not link or is_period:
        yield end
    for word in asked[end : end + 1]:
        if word in listed("slot_prepositions") and (
            is_period or {word, link} <= inside or {word, link} <= of
        ):
            yield end + 1


def _outdated(slot: Slot, dropped: set[str]) -> set[str]:
    outdated = dropped - keywords("OF") - keywords("IN") - keywords("UNIT")
    outdated |= {word for constant in slot.constants for word in words(constant.text)}
    if isinstance(slot, PeriodSlot):
        outdated |= keywords("MONTH") | {month[:3] for month in keywords("MONTH")} | {"1", "2", "3", "4"}
    return outdated
