"""What a phrase may mean in one database: a table, a column or a metric."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from prosa.catalog.model import Table
from prosa.direct.terms import Option, entities_of, entity_of
from prosa.direct.values import ValueSenses
from prosa.direct.vocabulary import Name, vocabulary_of
from prosa.language.concepts import CONCEPTS
from prosa.language.folding import Phrase
from prosa.language.identifiers import concepts_of, name_words
from prosa.language.inflection import inflections, looks_plural, noun_key
from prosa.language.lexicon import Lexicon
from prosa.language.terms import Term
from prosa.language.verbs import Verb, nouns_of, participles_of, verbs_of
from prosa.semantic.logic import Check, Entity, Field, Measure
from prosa.semantic.schema import Schema
from prosa.semantic.stored import as_read

_DERIVED = 1
_PLAIN_VERB = 2
_SHADOWED = 4
_MANY_NAMES = 60
_ENOUGH_FOR_DOUBT = 4


class Senses:
    def __init__(self, schema: Schema, lexicon: Lexicon, question_words: Sequence[str]) -> None:
        self._words = question_words
        self._schema = schema
        self._lexicon = lexicon
        self.values = ValueSenses(schema, lexicon)

    def of_name(self, phrase: Phrase) -> list[Term]:
        links = CONCEPTS.names["links"]
        if phrase[0] in links or phrase[-1] in links:
            return []
        content = tuple(CONCEPTS.abbreviations.get(word, word) for word in phrase if word not in links)
        vocabulary = vocabulary_of(self._schema)
        # "Pedidos de cliente" starts with a table, and is no way of saying cliente_pedido.
        any_order = len(content) > 1 and all(
            n.column or n.cost > _DERIVED for n in vocabulary.look_up(content[:1])
        )
        head = content[0 if self._lexicon.head_first or "of" in phrase else -1]
        names = vocabulary.look_up(content, any_order=any_order)
        found = self.of_entries(names or (vocabulary.look_up(phrase) if content != phrase else ()))
        if not found and len(phrase) > 1 and not self._lexicon.head_first:
            found = self._with_type_word(phrase[:-1], CONCEPTS.of(phrase[-1]))
        if len(content) > 1 and "id" in concepts_of(content):
            found = [key for term in found for key in self._as_its_key(term)]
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
        whole = "".join(map(noun_key, name_words(word)))
        nouns = self.of_name((word,)) or self.of_entries(
            vocabulary_of(self._schema).whole_names.get(whole, ())
        )
        if any(term.tag == "TABLE" and term.cost <= _PLAIN_VERB for term in nouns):
            return nouns
        plain = self._lexicon.plain_verbs
        verbs = sorted(verbs_of(word, self._lexicon), key=lambda verb: verb.infinitive not in plain)
        if participle := next((verb for verb in verbs if verb.passive), None):
            nouns = [
                term._replace(verb=participle.infinitive, passive=True)
                if term.tag in ("MEASURE", "DATE") or (term.tag == "AMOUNT" and term.cost)
                else term
                for term in nouns
            ]
        verbal = [t for verb in verbs for t in self._of_verb(verb) if not (nouns and t.tag == "VALUE")]
        found = [*nouns, *self._flags(word), *verbal]
        if any(term.tag == "MEASURE" for term in found):
            return found
        return [*found, *self._takings(word, verbs)]

    def _takings(self, word: str, verbs: list[Verb]) -> Iterator[Term]:
        """Few databases have a column called revenue, and everybody asks for it."""
        takings = self._lexicon.words["takings"]
        verb = next((verb for verb in verbs if verb.infinitive in takings), Verb("", passive=False))
        for place, figure in enumerate(self._schema.takings() if word in takings or verb.infinitive else ()):
            cost = _PLAIN_VERB + place + _PLAIN_VERB * (verb.infinitive in self._lexicon.plain_verbs)
            named = frozenset([figure.entity.table])
            yield Term(
                "MEASURE",
                figure,
                cost,
                verb=verb.infinitive,
                passive=verb.passive,
                guess="takings",
                names=named,
            )

    def _of_verb(self, verb: Verb) -> Iterator[Term]:
        is_plain = verb.infinitive in self._lexicon.plain_verbs
        is_idle = verb.infinitive in self._lexicon.words["empty_verbs"] | self._lexicon.words["placing_verbs"]
        found = [Term("VERB", cost=_PLAIN_VERB, guess="" if is_idle else "a verb left out")] * is_plain
        if verb.infinitive in self._lexicon.words["spending_verbs"]:
            found.append(Term("SPENT", cost=_SHADOWED))
        has_table, listed = False, self._lexicon.verb_nouns.get(verb.infinitive, ())
        for noun in (verb.infinitive, *nouns_of(verb.infinitive, self._lexicon)):
            terms = [term for term in self.of_name((noun,)) if not (has_table and term.tag == "TABLE")]
            has_table |= any(term.tag == "TABLE" for term in terms)
            for term in terms:
                cost = term.cost + (_PLAIN_VERB if is_plain else 0) + (term.tag != "MEASURE")
                # What is sold is no units_on_order.
                if not (term.partial and term.tag in ("AMOUNT", "TEXT") and noun in listed):
                    found.append(term._replace(cost=cost, plural=False))
        if not verb.passive:
            for participle in participles_of(verb.infinitive, self._lexicon):
                states = self.values.of_value(participle, (participle,))
                found += [term._replace(guess="a verb for a status") for term in states]
        return (term._replace(verb=verb.infinitive, passive=verb.passive) for term in found)

    def _flags(self, word: str) -> Iterator[Term]:
        """Adjectives agree in gender and have opposites: "inativas" is the flag "ativo", off."""
        prefixes = ["", *self._lexicon.endings["opposite_prefixes"].split()]
        for prefix in filter(word.startswith, prefixes):
            for form in inflections(word.removeprefix(prefix)) if word != prefix else ():
                for term in self.of_name((form,)):
                    if term.tag == "FLAG":
                        yield term._replace(meaning=replace(term.means(Check), negated=bool(prefix)))

    def of_entries(self, names: Iterable[Name]) -> list[Term]:
        usable = [name for name in names if name.head_first in (None, self._lexicon.head_first)]
        if len(usable) > _MANY_NAMES:
            # A word in hundreds of tables can only mean one of those at hand.
            at_hand = [name for name in usable if name.table in self._tables_at_hand or not name.column]
            usable = at_hand[:_MANY_NAMES] or usable[:_ENOUGH_FOR_DOUBT]
        terms = [
            term._replace(
                cost=name.cost, partial=bool(name.column) and name.head_first is not None, guess=name.guess
            )
            for name in usable
            for term in self._of_entry(name)
        ]
        # The name of a table means that table before it means another's column.
        tables = {term.meaning for term in terms if term.tag == "TABLE" and not term.cost}
        return [
            term._replace(cost=term.cost + _SHADOWED)
            if tables and term.tag == "TEXT" and entity_of(term) not in tables
            else term
            for term in terms
        ]

    @cached_property
    def _tables_at_hand(self) -> set[Table]:
        """Those that the question names, and their parents."""
        phrases = {tuple(self._words[i : i + size]) for i in range(len(self._words)) for size in (1, 2, 3)}
        names = [name for phrase in phrases for name in vocabulary_of(self._schema).look_up(phrase)]
        tables = {name.table for name in names if not name.column and name.cost <= _DERIVED}
        return tables | {step.target for table in tables for step in self._schema.routes.parents(table)}

    def _of_entry(self, name: Name) -> Iterator[Term]:
        schema, entity = self._schema, Entity(name.table)
        if name.metric:
            yield Term(
                "MEASURE", Measure("metric", entity, metric=name.metric), names=frozenset([name.table])
            )
            return
        if not name.column:
            # A warden with no name of its own is the person that it points at.
            parents = [] if schema.label(entity) else [s.target for s in schema.routes.parents(name.table)]
            people = [table for table in parents if schema.concepts(Entity(table)) == {"pessoa"}]
            yield Term("TABLE", entity, names=frozenset([name.table, *people[: len(people) == 1]]))
            return
        field = as_read(Field(entity, name.column), schema.forms)
        if name.needs_value:
            yield Term("KIND", field)
        elif self._repeats_its_target(field):
            return
        elif key := schema.key_of(field):
            target = schema.catalog.tables[key.target]
            siblings = [step for step in schema.routes.parents(name.table) if step.target == target]
            said, own = schema.concepts(field) - {"id"}, schema.concepts(Entity(target))
            is_renamed = not (own <= said or said <= own)
            is_role = is_renamed or len(siblings) > 1 or target == name.table
            yield Term("TABLE", Entity(target, key if is_role else None), names=frozenset([target]))
        elif check := schema.flag(field):
            yield Term("FLAG", check)
        elif field.column.kind in ("date", "timestamp") or schema.is_year(field):
            yield Term("DATE", field)
        else:
            yield Term("AMOUNT" if schema.is_amount(field) else "TEXT", field)

    def _repeats_its_target(self, field: Field) -> bool:
        """Such a key adds nothing to its table's name, and a part of one tells no rows apart."""
        said = self._schema.concepts(field) - {"id", "nome"}
        return any(
            field.column.name in step.key.columns and said == self._schema.concepts(Entity(step.target))
            for step in self._schema.routes.parents(field.entity.table)
        )

    def _as_its_key(self, term: Term) -> list[Term]:
        """ "The manager id" asks for the key. With no role, "order" and "id" are read apart."""
        if term.tag != "TABLE" or "id" in self._schema.concepts(term.means(Entity)):
            return [term]
        keys = self._schema.identity(term.means(Entity)) if term.means(Entity).role else []
        return [term._replace(tag="TEXT", meaning=keys[0])] if len(keys) == 1 else []

    def _with_type_word(self, name: Phrase, kind: str) -> list[Term]:
        """ "City name" and "phone number" only spell out what the columns city and phone hold."""
        is_contact = (
            kind in ("numero", "id", "endereco") and concepts_of(name)[-1] in CONCEPTS.kinds["self_naming"]
        )
        if not is_contact and kind not in ("nome", "data"):
            return []
        terms = self.of_entries(vocabulary_of(self._schema).look_up(name))
        if any(term.tag == "TABLE" for term in terms) or name in self._lexicon.keywords:
            return []
        return [t for t in terms if t.tag == ("DATE" if kind == "data" else "TEXT") and not t.partial]

    def of_full_name(self, phrase: Phrase) -> list[Option]:
        """Where people's names are kept in two columns, "name" is both."""
        if concepts_of(phrase) not in (("nome",), ("completo", "nome")):
            return []
        entities = entities_of(self.of_name(("first", "name")))
        labels = [label for label in map(self._schema.label, entities) if len(label) == 2]
        return [
            (Term("TEXT", first, _DERIVED, looks_plural(phrase[-1])), Term("AND"), Term("TEXT", last))
            for first, last in labels
        ]

    def _ages(self) -> list[Term]:
        births = self.of_entries(vocabulary_of(self._schema).look_up(("nascimento",)))
        dates = [
            term.means(Field)
            for term in births
            if term.tag == "DATE" and not self._schema.is_year(term.means(Field))
        ]
        return [Term("AMOUNT", replace(field, part="age"), cost=_DERIVED) for field in dates]
