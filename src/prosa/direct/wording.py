"""The parts of a query in the words of one language."""

from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from babel.dates import format_date

from prosa.core.messages import Language, Sentence
from prosa.core.messages import direct as says
from prosa.language.calendar import Period, is_whole_years, period_of
from prosa.language.concepts import CONCEPTS
from prosa.language.folding import Phrase, words
from prosa.language.identifiers import concepts_of, name_words, spoken
from prosa.language.inflection import in_number
from prosa.language.lexicon import lexicon_of
from prosa.presentation.formats import LOCALES, format_value
from prosa.semantic.logic import Check, Entity, Field, LogicalQuery, Measure, Value
from prosa.semantic.schema import Schema

_MAX_NAME_CHARACTERS = 40
_MERE_TYPES = CONCEPTS.names["mere_types"]


class Wording:
    def __init__(self, schema: Schema, language: Language) -> None:
        self._schema = schema
        self._lexicon = lexicon_of(language)
        self.language = language

    def say(self, sentence: Sentence, *values: str, **named: object) -> str:
        return sentence.say(self.language).format(*values, **named)

    def listing(self, parts: list[str], last: Sentence = says.AND) -> str:
        return self.say(last).join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))

    def entity(self, entity: Entity, *, plural: bool = False) -> str:
        if entity.role:
            return self._phrase(
                tuple(w for w in self._schema.role_words(entity.role) if CONCEPTS.of(w) != "id")
            )
        phrase = list(self._schema.naming.table_words[entity.table] or (entity.table.name,))
        head = 0 if self._lexicon.head_first else -1
        phrase[head] = in_number(phrase[head], plural=plural)
        return spoken(tuple(phrase))

    def field(self, field: Field, home: Entity | None = None) -> str:
        """With its table's name, unless that table is `home` or the field's own name has it."""
        phrase = self._schema.words(field)
        is_own_name = self._schema.concepts(field.entity) <= self._schema.concepts(field)
        starts_with_its_type = phrase[:1] and (phrase[0] in _MERE_TYPES or phrase == ("valor", "preco"))
        if starts_with_its_type and len(phrase) > 1 and not is_own_name:
            phrase = phrase[1:]
        unit = self.say(says.UNITS[field.part]) if field.part in says.UNITS else ""
        if unit and field.entity == home and len(self._schema.dates(field.entity)) == 1:
            return unit
        is_birth = field.column.kind == "date" and concepts_of(phrase) == ("nascimento",)
        if is_birth and self._lexicon.head_first:
            phrase = ("data", *phrase)
        written = tuple(words(field.column.name))
        has_links = not CONCEPTS.names["links"].isdisjoint(written[1:-1])
        if name_words(field.column.name) == phrase and (has_links or written[:1] == ("unit",)):
            phrase = written  # units_in_stock reads best as it is.
        name = self.say(says.AGE) if field.part == "age" else self._phrase(phrase) or field.column.name
        if field.entity != home and (field.entity.role or not is_own_name):
            name = self.say(says.OF, part=name, whole=self.entity(field.entity))
        return self.say(says.OF, part=unit, whole=name) if unit else name

    def measure(self, measure: Measure, home: Entity | None = None) -> str:
        if measure.metric:
            return " ".join(spoken((word,)) for word in measure.metric.name.split("_"))
        field, function = measure.field, says.FUNCTIONS[measure.function]
        if not field:
            return self.say(function, self.entity(measure.entity, plural=True))
        if field.entity.role and [field] == self._schema.identity(field.entity):
            return self.say(function, self.entity(field.entity))
        if measure.times:
            return self.say(
                function, f"{self.field(field, field.entity)} × {self.field(measure.times, home)}"
            )
        distinct = f" {self.say(says.DISTINCT)}" * (measure.function == "count")
        return self.say(function, self.field(field, home)) + distinct

    def key(self, key: Field | Measure | Entity, home: Entity | None = None) -> str:
        if isinstance(key, Entity):
            return self.entity(key)
        return self.field(key, home) if isinstance(key, Field) else self.measure(key, home)

    def check(self, check: Check, home: Entity | None) -> str:
        subject = self.key(check.subject, home)
        if check.operator == "missing":
            return self.say(says.FILLED if check.negated else says.EMPTY, field=subject)
        first = check.values[0]
        if check.negated and (check.operator, first) == (">", 0):
            return self.say(says.WITHOUT, condition=subject)
        if isinstance(check.subject, Field) and replace(check, negated=False) == self._schema.flag(
            check.subject
        ):
            return self.say(says.NO, field=subject) if check.negated else subject
        if isinstance(first, Period):
            test = self._period(first)
        else:
            values = [self._value(value) for value in check.values]
            values = [self.listing(values, says.OR)] if check.operator == "in" else values
            if check.negated and check.operator == "in":
                return self.say(says.DIFFERENT, field=subject, value=values[0])
            test = self.say(says.OPERATORS[check.operator], *values)
        return self.say(says.DENIED, field=subject, test=test) if check.negated else f"{subject} {test}"

    def column_names(self, query: LogicalQuery) -> list[str]:
        """Of the result: a column keeps its own, unless another has it too."""
        own = [field.column.name for field in query.fields]
        names = []
        for field in query.fields:
            is_foreign_name = field.entity != query.base and "nome" in self._schema.concepts(field)
            if field.part:
                names.append(_identifier(self.say(says.UNITS.get(field.part, says.AGE))))
            elif is_foreign_name and self._schema.label(field.entity) == [field]:
                names.append(_identifier(self.entity(field.entity)))
            elif own.count(field.column.name) > 1 and field.entity != query.base:
                names.append(_identifier(f"{self.entity(field.entity)} {field.column.name}"))
            else:
                names.append(field.column.name)
        names += [_identifier(self.measure(measure, measure.entity)) for measure in query.measures]
        names = [f"{name}_{index + 1}" if name in names[:index] else name for index, name in enumerate(names)]
        return [*names, self._summary_name(query)] if query.summary else names

    def _summary_name(self, query: LogicalQuery) -> str:
        subject = query.groups[0] if query.summary == "count" else query.base
        name = (
            self.entity(subject, plural=True)
            if isinstance(subject, Entity)
            else self.field(subject, subject.entity)
        )
        return _identifier(self.say(says.FUNCTIONS[query.summary or "count"], name))

    def _phrase(self, phrase: Phrase) -> str:
        """Gives back the preposition that an identifier leaves out: "data de nascimento"."""
        if self._lexicon.head_first and len(phrase) > 1 and phrase[0] in CONCEPTS.names["take_a_preposition"]:
            is_adjective = phrase[1].endswith(tuple(CONCEPTS.names["adjective_endings"]))
            if not is_adjective and phrase[1] not in {"hora", *CONCEPTS.names["links"]}:
                return self.say(says.OF, part=spoken(phrase[:1]), whole=spoken(phrase[1:]))
        return " ".join(self._lexicon.spellings.get(word) or spoken((word,)) for word in phrase)

    def _value(self, value: Value) -> str:
        if isinstance(value, Measure):
            return self.say(says.THE_FIGURE[value.function])
        if isinstance(value, Decimal):
            return format_value(f"{value:f}", "numeric", self.language)
        return f"“{value}”"

    def _period(self, period: Period) -> str:
        def day(value: date) -> str:
            if is_whole_years(period):
                return str(value.year)
            return format_value(value.isoformat(), "date", self.language)

        if not period.start or not period.end:
            return self.say(
                says.OPERATORS["since" if period.start else "before"],
                day(period.start or period.end or date.min),
            )
        first, last = day(period.start), day(period.end - timedelta(days=1))
        if Period(period.start, period.end) == period_of(period.start, "month"):
            locale = LOCALES[self.language]
            first = last = format_date(period.start, locale.datetime_skeletons["yMMMM"], locale)
        return self.say(says.OPERATORS["during" if first == last else "between"], first, last)


def _identifier(phrase: str) -> str:
    return "_".join(words(phrase))[:_MAX_NAME_CHARACTERS] or "_"
