"""The stored values that a phrase may stand for."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from prosa.catalog.model import Column, Table
from prosa.catalog.values import StoredValue
from prosa.direct.terms import unique
from prosa.direct.vocabulary import vocabulary_of
from prosa.language.concepts import CONCEPTS
from prosa.language.folding import Phrase, words
from prosa.language.inflection import looks_plural, phrase_inflections, swap_endings
from prosa.language.lexicon import Lexicon
from prosa.language.terms import Term
from prosa.semantic.logic import Check, Entity, Field
from prosa.semantic.schema import Schema
from prosa.semantic.stored import names_tables

_VALUE = 1
_SHORTEST_INFLECTED_VALUE = 4
_SHORTEST_PART_OF_A_VALUE = 3
_MOST_WHOLE_VALUES = 4


class ValueSenses:
    def __init__(self, schema: Schema, lexicon: Lexicon) -> None:
        self._schema = schema
        self._lexicon = lexicon

    def of_value(self, text: str, phrase: Phrase) -> list[Term]:
        values, vocabulary = self._schema.values, vocabulary_of(self._schema)
        variants = phrase_inflections(phrase)
        spellings = [" ".join(variant) for variant in variants[1:]]
        spellings += swap_endings(" ".join(phrase), self._lexicon.endings["values"])
        spellings = [spelling for spelling in spellings if len(spelling) >= _SHORTEST_INFLECTED_VALUE]
        # Columns may disagree in gender, but within one the spelling as typed shuts out the others.
        found = self._checks(stored for spelling in spellings for stored in values.exact(spelling))
        # People's names do not inflect: Paulo is not Paula.
        found = {field: check for field, check in found.items() if not self._is_a_persons_name(field)}
        found |= self._checks(values.exact(text))
        for variant in variants:
            for table, column, code in vocabulary.codes.get(variant, ()):
                found |= self._coded(table, column, code)
        # Where a row has it as its name, the row's other names are less likely.
        names = [field for field in found if field in self._schema.label(field.entity)]
        remote = {
            field for field in found if field not in names and field.entity in (n.entity for n in names)
        }
        concept, codes = CONCEPTS.codes.get(phrase, ("", []))
        for field, check in self._checks(stored for code in codes for stored in values.exact(code)).items():
            if concept in self._schema.concepts(field) and field not in found:
                found[field] = check
                remote.add(field)
        return [self._value_term(check, phrase, field in remote) for field, check in found.items()]

    def of_part_of_a_value(self, phrase: Phrase) -> list[Term]:
        """Each stored value that starts with these words: "Helena" for "Helena Prado"."""
        if len("".join(phrase)) < _SHORTEST_PART_OF_A_VALUE:
            return []
        for variant in (phrase, *(p for p in phrase_inflections(phrase) if len(p[0]) < len(phrase[0]))):
            holders = self._schema.values.containing(" ".join(variant))
            starts = [stored for stored in holders if _starts_with(stored, variant)]
            checks = [check for stored in holders for check in self._checks([stored]).values()]
            checks = [check for check in checks if self._is_named_or_category(check)]
            if not (starts and checks):
                continue
            guess = "" if len(phrase) > 1 and len(checks) == 1 else "part of a value"
            fields = [check.subject for check in checks]
            # "Cerveja" is every beer before it is any one of them.
            kinds = [
                Check(f, "contains", (" ".join(variant),)) for f in unique(fields) if fields.count(f) > 1
            ]
            checks = [*kinds, *checks] if len(checks) <= _MOST_WHOLE_VALUES else kinds
            return [self._value_term(check, phrase)._replace(guess=guess) for check in checks]
        return []

    def _is_a_persons_name(self, field: Field) -> bool:
        schema = self._schema
        return schema.is_a("people", field.entity) and field in schema.label(field.entity)

    def _checks(self, found: Iterable[StoredValue]) -> dict[Field, Check]:
        spellings: dict[Field, set[str]] = defaultdict(set)
        for stored in found:
            table = self._schema.catalog.tables[stored.table]
            spellings[Field(Entity(table), table.columns[stored.column])].add(stored.value)
        return {field: Check(field, "in", tuple(sorted(values))) for field, values in spellings.items()}

    def _coded(self, table: Table, column: Column, code: str) -> dict[Field, Check]:
        field = Field(Entity(table), column)
        if column.kind in ("integer", "number"):
            return {field: Check(field, "in", (Decimal(code),))} if code.isdecimal() else {}
        stored = self._checks(self._schema.values.exact(code))
        return {field: stored[field]} if field in stored else {}

    def _value_term(self, check: Check, phrase: Phrase, is_remote: bool = False) -> Term:
        assert isinstance(check.subject, Field)
        # A view or a key repeats a value that has a home elsewhere.
        is_copy = check.entity.table.kind != "table" or self._schema.key_of(check.subject) is not None
        term = Term("VALUE", check, _VALUE + is_copy + is_remote, looks_plural(phrase[0]))
        is_a_table = names_tables(check.subject, self._schema.forms)
        return term._replace(guess="a table's name taken for a value") if is_a_table else term

    def _is_named_or_category(self, check: Check) -> bool:
        assert isinstance(check.subject, Field)
        is_category = self._schema.values.labels(check.entity.table.key, check.subject.column.name)
        return bool(is_category) or check.subject in self._schema.label(check.entity)


def _starts_with(stored: StoredValue, phrase: Phrase) -> bool:
    return tuple(words(stored.value)[: len(phrase)]) == phrase
