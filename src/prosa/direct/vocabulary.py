"""Every phrase that names a table, a column or a metric of one catalog."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary, proxy

from prosa.catalog.model import Catalog, Column, Metric, Table
from prosa.language.concepts import CONCEPTS
from prosa.language.folding import Phrase, words
from prosa.language.identifiers import (
    concepts_of,
    name_words,
    without_words_of,
)
from prosa.language.inflection import looks_plural, noun_key, swap_endings
from prosa.language.lexicon import lexicon_of
from prosa.language.verbs import verbs_of
from prosa.semantic.naming import Naming, key_stem
from prosa.semantic.schema import Schema

# How much less likely than the name itself.
_TYPE_WORD_LEFT_OUT = 1
_SYNONYM = 1
_HEAD_ONLY = 2
_COMMENT = 2
_TABLE_HEAD_ONLY = 5
_LONGEST_COMMENT_NAME = 3
_NEVER_HEADS = CONCEPTS.kinds["never_heads"] | CONCEPTS.kinds["calculations"]
_CODE = re.compile(r"(?:^|[,;(|:])\s*'?(\w{1,3})'?\s*[=:–-]\s*([^\W\d][^,;()=|]*)")


_vocabularies: "WeakKeyDictionary[Naming, Vocabulary]" = WeakKeyDictionary()


class Name(NamedTuple):
    table: Table
    column: Column | None = None
    metric: Metric | None = None
    cost: int = 0
    head_first: bool | None = None
    """Set when it is only the head of a name, which languages put at different ends."""
    needs_value: bool = False
    guess: str = ""


class Vocabulary:
    def __init__(self, catalog: Catalog, naming: Naming) -> None:
        self._naming = naming
        self._table_concepts = {concepts_of(phrase) for phrase in naming.table_words.values()}
        self._by_spelling: dict[str, list[Name]] = defaultdict(list)
        self._by_concepts: dict[Phrase, list[Name]] = defaultdict(list)
        self.codes: dict[Phrase, list[tuple[Table, Column, str]]] = defaultdict(list)
        """What comments say that stored codes mean: "F = feminino"."""
        self.whole_names: dict[str, list[Name]] = defaultdict(list)
        """Columns with their table's name, run together: "username", in users."""
        self.words: set[str] = set()
        self.holding: dict[str, list[Name]] = defaultdict(list)
        """By each concept in them, the names of several words."""
        for table in catalog.tables.values():
            self._add_table(table)
        for metric in catalog.metrics:
            for name in (metric.name, *metric.synonyms):
                self._add(name_words(name), Name(catalog.tables[metric.table], metric=metric))
        about = name_words(re.split("[,.;:(]", catalog.description)[0])
        self.database_names = {name_words(catalog.database), about, about[:1]} - {()}

    def look_up(self, phrase: Phrase, *, any_order: bool = False) -> list[Name]:
        """By the words themselves and, at a cost, by their synonyms."""
        spellings = _spellings(phrase)
        if min(map(len, phrase)) > 2:  # "check-ins", but not "no mês"
            spellings[noun_key("".join(phrase))] = None
        found = [name for spelling in spellings for name in self._by_spelling.get(spelling, ())]
        concepts = concepts_of(phrase)
        orders = dict.fromkeys([concepts, concepts[::-1] if any_order else concepts])
        return found + [name for order in orders for name in self._by_concepts.get(order, ())]

    def _add(self, phrase: Phrase, name: Name) -> None:
        if phrase:
            name = name._replace(guess="part of a name") if name.head_first is not None else name
            self.words.update(phrase)
            for concept in concepts_of(phrase) if len(phrase) > 1 and not name.cost else ():
                self.holding[concept].append(name._replace(cost=_HEAD_ONLY))
            # An abbreviation is spelled out in one language, and belongs to both: num_rooms.
            english = tuple(lexicon_of("en").spellings.get(word, word) for word in phrase)
            for spelling in _spellings(phrase) | _spellings(english):
                self._by_spelling[spelling].append(name)
            self._by_concepts[concepts_of(phrase)].append(
                name._replace(cost=name.cost + _SYNONYM, guess="a synonym")
            )

    def _add_table(self, table: Table) -> None:
        phrase = self._naming.table_words[table]
        # A view mostly repeats what its tables hold.
        name = Name(table, cost=int(table.kind != "table"))
        for synonym in {phrase, name_words(table.name), *map(name_words, table.synonyms)}:
            self._add(synonym, name)
        for head, is_first in ((phrase[:1], True), (phrase[-1:], False)):
            if len(phrase) > 1 and CONCEPTS.of(head[0]) not in CONCEPTS.kinds["type_words"]:
                self._add(head, Name(table, cost=name.cost + _TABLE_HEAD_ONLY, head_first=is_first))
        stem = name_words(key_stem(table))
        # Its key, or a plural as in payments_received, tells which part of its name is the noun.
        for noun in {stem, *((word,) for word in phrase[:-1] if looks_plural(word))} - {phrase}:
            self._add(noun, name._replace(cost=name.cost + _HEAD_ONLY))
        if table.schema != "public":
            self._add(phrase + name_words(table.schema), name)
        self._add(_comment_name(table.comment), name._replace(cost=name.cost + _COMMENT))
        for concept in concepts_of(name_words(table.comment)[:_LONGEST_COMMENT_NAME]):
            self.holding[concept].append(name._replace(cost=_COMMENT))
        for column in table.columns.values():
            place = table, column.name
            whole, own = self._naming.column_words[place], self._naming.own_words[place]
            for synonym, cost, head_first in self._column_names(column, own, phrase):
                self._add(synonym, Name(table, column, None, name.cost + cost, head_first))
            if own != whole and len(phrase) > 1:  # "Entrega" alone does not name mov_entrega.
                self._add(whole, Name(table, column, cost=name.cost + _COMMENT))
            if own != whole:
                self.whole_names["".join(map(noun_key, whole))].append(Name(table, column))
            if len(own) > 1 and CONCEPTS.of(own[0]) in CONCEPTS.kinds["classifiers"]:
                self._add(own[1:], Name(table, column, cost=name.cost, needs_value=True))
            for code, meaning in _CODE.findall(column.comment):
                self.codes[tuple(words(meaning))].append((table, column, code))
        self._add_stand_ins(table)

    def _add_stand_ins(self, table: Table) -> None:
        """A film's name is its title, and a row's id is its key, whatever that is called."""
        own = {name: concepts_of(self._naming.own_words[table, name]) for name in table.columns}
        labels = [
            name for name in own if own[name] in (("titulo",), concepts_of(self._naming.table_words[table]))
        ]
        labels = [name for name in labels if table.columns[name].kind == "text"]
        if len(labels) == 1 and not any("nome" in concepts for concepts in own.values()):
            self._add(("name",), Name(table, table.columns[labels[0]], cost=_COMMENT))
        if len(table.primary_key) == 1 and ("id",) not in own.values():
            self._add(("id",), Name(table, table.columns[table.primary_key[0]], cost=_COMMENT))

    def _column_names(
        self, column: Column, own: Phrase, table: Phrase
    ) -> Iterator[tuple[Phrase, int, bool | None]]:
        yield from ((name_words(synonym), 0, None) for synonym in column.synonyms)
        yield from (((noun,), _SYNONYM, None) for noun in _english_nouns(own))
        bare = _without_type_words(own)
        points_elsewhere = concepts_of(bare) in self._table_concepts and {"id", "nome"} & {*concepts_of(own)}
        # "Nome do cliente" is first of all the name in the table of clients.
        if not points_elsewhere:
            yield own, 0, None
        if bare != own:
            yield bare, _TYPE_WORD_LEFT_OUT, None
        if "id" in concepts_of(own):  # cidade_origem_id is "origem"
            role = tuple(word for word in bare if (CONCEPTS.of(word),) not in self._table_concepts)
            yield role, _TYPE_WORD_LEFT_OUT, None
        if len(own) > 1 and column.kind in ("text", "integer"):
            telling = (word for word in own if CONCEPTS.of(word) in CONCEPTS.kinds["self_naming"])
            yield from (((word,), _HEAD_ONLY, None) for word in telling)
        if len(own) > 1 and CONCEPTS.of(own[-1]) in CONCEPTS.kinds["units"] & CONCEPTS.kinds["tallies"]:
            yield own[-1:], _HEAD_ONLY, None
        if own not in CONCEPTS.compounds:
            for size in range(1, len(own)):
                for head, head_first in ((own[:size], True), (own[-size:], False)):
                    if not set(concepts_of(head)) <= _NEVER_HEADS:
                        yield head, _HEAD_ONLY, head_first
        if column.kind not in ("text", "enum") or not re.search(r"[,|/=]| ou | or ", column.comment):
            described = without_words_of(table, _comment_name(column.comment))
            yield from ((name, _COMMENT, None) for name in {described, _without_type_words(described)})


def vocabulary_of(schema: Schema) -> Vocabulary:
    if schema.naming not in _vocabularies:
        _vocabularies[schema.naming] = Vocabulary(schema.catalog, proxy(schema.naming))
    return _vocabularies[schema.naming]


def _english_nouns(name: Phrase) -> list[str]:
    """directed_by holds a director, and tickets_sold holds tickets."""
    if len(name) != 2 or not (name[1] == "by" or looks_plural(name[0])):
        return []
    english = lexicon_of("en")
    if name[1:] == ("by",):
        verbs = verbs_of(name[0], english)
        return [noun for verb in verbs for noun in swap_endings(verb.infinitive, english.endings["agents"])]
    return [name[0]] if any(verb.passive for verb in verbs_of(name[1], english)) else []


def _spellings(phrase: Phrase) -> dict[str, None]:
    return dict.fromkeys(["".join(map(noun_key, phrase)), "".join(phrase[:-1]) + noun_key(phrase[-1])])


def _without_type_words(phrase: Phrase) -> Phrase:
    droppable = CONCEPTS.kinds["type_words"] | CONCEPTS.kinds["units"]
    kept = tuple(word for word in phrase if CONCEPTS.of(word) not in droppable)
    return kept or phrase


def _comment_name(comment: str) -> Phrase:
    """A comment that starts with a short noun phrase gives another name."""
    start = re.split(r"[,.;:(=]", comment)[0]
    found = words(start)
    if not found or found[0] in CONCEPTS.names["links"] - {"the"} or any(map(str.isdigit, found)):
        return ()
    phrase = name_words(start)
    return phrase if len(phrase) <= _LONGEST_COMMENT_NAME else ()
