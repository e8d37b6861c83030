"""What a phrase may mean in one database: a table, a column, a metric or a stored value."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal

from rapidfuzz import process
from rapidfuzz.distance import OSA

from prosa.catalog.model import Column, Table
from prosa.catalog.values import StoredValue
from prosa.direct.lexicons import CONCEPTS, Lexicon, Phrase
from prosa.direct.logic import Check, Entity, Field, Measure
from prosa.direct.morphology import (
    Verb,
    inflections,
    looks_plural,
    nouns_of,
    participles_of,
    phrase_inflections,
    swap_endings,
    verbs_of,
)
from prosa.direct.schema import Schema
from prosa.direct.schema.names import concepts_of
from prosa.direct.schema.vocabulary import Name
from prosa.direct.terms import Term
from prosa.text import words

_VALUE = 1
_PLAIN_VERB = 2
_SHADOWED = 4
_SHORTEST_MISSPELLING = 8
_SHORTEST_INFLECTED_VALUE = 4
_SHORTEST_PART_OF_A_VALUE = 3
_MOST_WHOLE_VALUES = 4


class Senses:
    def __init__(self, schema: Schema, lexicon: Lexicon) -> None:
        self._schema = schema
        self._lexicon = lexicon

    def of_name(self, phrase: Phrase) -> list[Term]:
        links = CONCEPTS.names["links"]
        if phrase[0] in links or phrase[-1] in links:
            return []
        content = tuple(CONCEPTS.abbreviations.get(word, word) for word in phrase if word not in links)
        vocabulary = self._schema.vocabulary
        # "Pedidos de cliente" starts with a table, and is no way of saying cliente_pedido.
        any_order = len(content) > 1 and all(name.column for name in vocabulary.look_up(content[:1]))
        head = content[0 if self._lexicon.head_first or "of" in phrase else -1]
        names = vocabulary.look_up(content, any_order=any_order)
        found = self._terms(names or (vocabulary.look_up(phrase) if content != phrase else ()))
        if concepts_of(content) == ("idade",):
            found += self._ages()
        totalled = "total" in concepts_of(content)
        is_trade = concepts_of(content) in {(trade,) for trade in CONCEPTS.kinds["trades"]}
        return [
            term._replace(plural=looks_plural(head), totalled=is_trade if term.tag == "TABLE" else totalled)
            for term in found
        ]

    def of_word(self, word: str) -> list[Term]:
        """As a noun or an adjective, and as a verb unless it is the name of a table."""
        nouns = self.of_name((word,))
        if any(term.tag == "TABLE" and term.cost <= _PLAIN_VERB for term in nouns):
            return nouns
        # "Pedido" and "estado" are nouns, even where the database has none by that name.
        is_noun = CONCEPTS.of(word) in CONCEPTS.kinds["nouns_like_verbs"]
        verbs = [] if is_noun else verbs_of(word, self._lexicon)
        if participle := next((verb for verb in verbs if verb.passive), None):
            nouns = [
                term._replace(verb=participle.infinitive, passive=True)
                if term.tag in ("MEASURE", "DATE") or (term.tag == "AMOUNT" and term.cost)
                else term
                for term in nouns
            ]
        return [*nouns, *self._flags(word), *(term for verb in verbs for term in self._of_verb(verb))]

    def of_value(self, text: str, phrase: Phrase) -> list[Term]:
        values, vocabulary = self._schema.values, self._schema.vocabulary
        spellings = [" ".join(variant) for variant in phrase_inflections(phrase)[1:]]
        spellings += swap_endings(" ".join(phrase), self._lexicon.endings["values"])
        for form in inflections(phrase[0]) if len(phrase) == 1 else ():
            if CONCEPTS.of(form) in CONCEPTS.kinds["states"]:
                spellings += [other for synonym in CONCEPTS.synonyms(form) for other in inflections(synonym)]
        spellings = [spelling for spelling in spellings if len(spelling) >= _SHORTEST_INFLECTED_VALUE]
        # Columns may disagree in gender, but within one the spelling as typed shuts out the others.
        found = self._checks(stored for spelling in spellings for stored in values.exact(spelling))
        found |= self._checks(values.exact(text))
        for variant in phrase_inflections(phrase):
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
            if starts and 0 < len(checks) <= _MOST_WHOLE_VALUES:
                return [self._value_term(check, phrase) for check in checks]
        return []

    def of_misspelling(self, word: str) -> list[Term]:
        """A letter left out of a long name, or two swapped. A changed letter may be another word."""
        if len(word) < _SHORTEST_MISSPELLING:
            return []
        known = self._schema.vocabulary.words
        near = [name for name, _, _ in process.extract(word, known, scorer=OSA.distance, score_cutoff=1)]
        near = [n for n in near if n[0] + n[-2:] == word[0] + word[-2:]]
        near = [name for name in near if len(name) > len(word) or sorted(name) == sorted(word)]
        return self.of_name((near[0],)) if len(near) == 1 else []

    def _of_verb(self, verb: Verb) -> Iterator[Term]:
        is_plain = verb.infinitive in self._lexicon.plain_verbs
        # What conductors do to an orchestra is to conduct it.
        agents = swap_endings(verb.infinitive, self._lexicon.endings["agents"])
        is_link = is_plain or any(term.tag == "TABLE" for agent in agents for term in self.of_name((agent,)))
        found = [Term("VERB", cost=_PLAIN_VERB + _SHADOWED * (not is_plain))] if is_link else []
        if verb.infinitive in self._lexicon.words["spending_verbs"]:
            found.append(Term("SPENT", cost=_SHADOWED))
        has_table = False
        for noun in (verb.infinitive, *nouns_of(verb.infinitive, self._lexicon)):
            terms = [term for term in self.of_name((noun,)) if not (has_table and term.tag == "TABLE")]
            has_table |= any(term.tag == "TABLE" for term in terms)
            for term in terms:
                cost = term.cost + (_PLAIN_VERB if is_plain else 0) + (term.tag != "MEASURE")
                found.append(term._replace(cost=cost, plural=False))
        if not verb.passive:
            for participle in participles_of(verb.infinitive, self._lexicon):
                found += self.of_value(participle, (participle,))
        return (term._replace(verb=verb.infinitive, passive=verb.passive) for term in found)

    def _flags(self, word: str) -> Iterator[Term]:
        """Adjectives agree in gender and have opposites: "inativas" is the flag "ativo", off."""
        prefixes = ["", *self._lexicon.endings["opposite_prefixes"].split()]
        for prefix in filter(word.startswith, prefixes):
            for form in inflections(word.removeprefix(prefix)) if word != prefix else ():
                for term in self.of_name((form,)):
                    if term.tag == "FLAG":
                        yield term._replace(meaning=replace(term.meaning, negated=bool(prefix)))

    def _terms(self, names: Iterable[Name]) -> list[Term]:
        usable = (name for name in names if name.head_first in (None, self._lexicon.head_first))
        terms = [term._replace(cost=name.cost) for name in usable for term in self._of_entry(name)]
        # The name of a table means that table before it means another's column.
        tables = {term.meaning for term in terms if term.tag == "TABLE" and not term.cost}
        return [
            term._replace(cost=term.cost + _SHADOWED)
            if tables and term.tag == "TEXT" and term.entity not in tables
            else term
            for term in terms
        ]

    def _of_entry(self, name: Name) -> Iterator[Term]:
        schema, entity = self._schema, Entity(name.table)
        if name.metric:
            yield Term(
                "MEASURE", Measure("metric", entity, metric=name.metric), names=frozenset([name.table])
            )
            return
        if not name.column:
            yield Term("TABLE", entity, names=frozenset([name.table]))
            return
        field = Field(entity, name.column)
        if name.needs_value:
            yield Term("KIND", field)
        elif key := schema.key_of(field):
            target = schema.catalog.tables[key.target]
            # A key that only repeats its target's name adds nothing to that name.
            if schema.concepts(field) - {"id", "nome"} != schema.concepts(Entity(target)):
                siblings = [step for step in schema.routes.parents(name.table) if step.target == target]
                is_role = len(siblings) > 1 or target == name.table
                yield Term("TABLE", Entity(target, key if is_role else None), names=frozenset([target]))
        elif check := schema.flag(field):
            yield Term("FLAG", check)
        elif name.column.kind in ("date", "timestamp") or schema.is_year(field):
            yield Term("DATE", field)
        else:
            yield Term("AMOUNT" if schema.is_amount(field) else "TEXT", field)

    def _ages(self) -> list[Term]:
        births = self._terms(self._schema.vocabulary.look_up(("nascimento",)))
        dates = [
            term.meaning for term in births if term.tag == "DATE" and not self._schema.is_year(term.meaning)
        ]
        return [Term("AMOUNT", replace(field, part="age"), cost=_VALUE) for field in dates]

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
        return Term("VALUE", check, _VALUE + is_copy + is_remote, looks_plural(phrase[0]))

    def _is_named_or_category(self, check: Check) -> bool:
        assert isinstance(check.subject, Field)
        is_category = self._schema.values.labels(check.entity.table.key, check.subject.column.name)
        return bool(is_category) or check.subject in self._schema.label(check.entity)


def _starts_with(stored: StoredValue, phrase: Phrase) -> bool:
    return tuple(words(stored.value)[: len(phrase)]) == phrase
