"""Every phrase that names a table, a column or a metric of one catalog."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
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
from prosa.semantic.naming import ColumnWords, Naming, key_stem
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


class _Saying(NamedTuple):
    phrase: Phrase
    cost: int = 0
    head_first: bool | None = None
    needs_value: bool = False


_Place = tuple[int, Table, Column | None, Metric | None]
"""Numbered in the catalog's order."""


class Vocabulary:
    """Columns that are alike share their phrases, and a `Name` is made only when its phrase is looked up."""

    def __init__(self, catalog: Catalog, naming: Naming) -> None:
        self._naming = naming
        self._table_concepts = {concepts_of(phrase) for phrase in naming.table_words.values()}
        self._numbers = count()
        self._said: dict[Phrase, list[tuple[int, _Saying, list[_Place]]]] = defaultdict(list)
        self._alike: dict[object, list[_Place]] = {}
        self._commented: dict[str, list[Name]] = defaultdict(list)
        self._found: dict[str | Phrase, list[Name]] = {}
        self.codes: dict[Phrase, list[tuple[Table, Column, str]]] = defaultdict(list)
        """What comments say that stored codes mean: "F = feminino"."""
        self.whole_names: dict[str, list[Name]] = defaultdict(list)
        """Columns with their table's name, run together: "username", in users."""
        for table in catalog.tables.values():
            self._add_table(table)
        for metric in catalog.metrics:
            sayings = (_Saying(name_words(name)) for name in (metric.name, *metric.synonyms))
            self._places(sayings).append((next(self._numbers), catalog.tables[metric.table], None, metric))
        self.words = set[str]().union(*self._said)
        self._phrases = _by_spelling_and_concepts(self._said)
        about = name_words(re.split("[,.;:(]", catalog.description)[0])
        self.database_names = {name_words(catalog.database), about, about[:1]} - {()}

    def look_up(self, phrase: Phrase, *, any_order: bool = False) -> list[Name]:
        """By the words themselves and, at a cost, by their synonyms."""
        spellings = _spellings(phrase)
        if min(map(len, phrase)) > 2:  # "check-ins", but not "no mês"
            spellings[noun_key("".join(phrase))] = None
        concepts = concepts_of(phrase)
        orders = dict.fromkeys([concepts, concepts[::-1] if any_order else concepts])
        return [name for key in (*spellings, *orders) if key in self._phrases for name in self._under(key)]

    def holding(self, concept: str) -> list[Name]:
        """The names of several words that have this one."""
        alike = {word for word in self.words if CONCEPTS.of(word) == concept}
        phrases = (phrase for phrase in self._said if len(phrase) > 1 and not alike.isdisjoint(phrase))
        names = [name._replace(cost=_HEAD_ONLY) for name in self._names(phrases) if not name.cost]
        return names + self._commented.get(concept, [])

    def _under(self, key: str | Phrase) -> list[Name]:
        if key not in self._found:
            names = self._names(self._phrases[key])
            if not isinstance(key, str):
                names = [name._replace(cost=name.cost + _SYNONYM, guess="a synonym") for name in names]
            self._found[key] = names
        return self._found[key]

    def _names(self, phrases: Iterable[Phrase]) -> list[Name]:
        found = {
            (number, rank): Name(
                table, column, metric, *saying[1:], "" if saying.head_first is None else "part of a name"
            )
            for phrase in phrases
            for rank, saying, places in self._said[phrase]
            for number, table, column, metric in places
        }
        return [found[order] for order in sorted(found)]

    def _places(self, sayings: Iterable[_Saying]) -> list[_Place]:
        """A new list, for all that is called by these."""
        places: list[_Place] = []
        for rank, saying in enumerate(sayings):
            if saying.phrase:
                self._said[saying.phrase].append((rank, saying, places))
        return places

    def _add_table(self, table: Table) -> None:
        phrase = self._naming.table_words[table]
        # A view mostly repeats what its tables hold.
        cost = int(table.kind != "table")
        self._places(_table_sayings(table, phrase, cost)).append((next(self._numbers), table, None, None))
        for concept in concepts_of(name_words(table.comment)[:_LONGEST_COMMENT_NAME]):
            self._commented[concept].append(Name(table, cost=_COMMENT))
        for name, said in self._naming.columns(table).items():
            column = table.columns[name]
            # Equal columns are mostly one object, and slow to compare.
            sort = id(column), said, cost, phrase if column.comment else len(phrase) > 1
            if (places := self._alike.get(sort)) is None:
                places = self._alike[sort] = self._places(self._column_sayings(column, said, phrase, cost))
            places.append((next(self._numbers), table, column, None))
            if said.own != said.whole:
                self.whole_names["".join(map(noun_key, said.whole))].append(Name(table, column))
            for code, meaning in _CODE.findall(column.comment) if column.comment else ():
                self.codes[tuple(words(meaning))].append((table, column, code))
        for word, name in self._stand_ins(table):
            place = next(self._numbers), table, table.columns[name], None
            self._places([_Saying((word,), _COMMENT)]).append(place)

    def _stand_ins(self, table: Table) -> Iterator[tuple[str, str]]:
        """A film's name is its title, and a row's id is its key, whatever that is called."""
        said = self._naming.columns(table)
        titles = ("titulo",), concepts_of(self._naming.table_words[table])
        texts = (name for name in said if table.columns[name].kind == "text")
        labels = [name for name in texts if concepts_of(said[name].own) in titles]
        if len(labels) == 1 and not any("nome" in concepts_of(own) for _, own in said.values()):
            yield "name", labels[0]
        if len(table.primary_key) == 1 and all(concepts_of(own) != ("id",) for _, own in said.values()):
            yield "id", table.primary_key[0]

    def _column_sayings(
        self, column: Column, said: ColumnWords, table: Phrase, cost: int
    ) -> Iterator[_Saying]:
        whole, own = said
        for synonym, more, head_first in self._column_names(column, own, table):
            yield _Saying(synonym, cost + more, head_first)
        if own != whole and len(table) > 1:  # "Entrega" alone does not name mov_entrega.
            yield _Saying(whole, cost + _COMMENT)
        if len(own) > 1 and CONCEPTS.of(own[0]) in CONCEPTS.kinds["classifiers"]:
            yield _Saying(own[1:], cost, needs_value=True)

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


def _table_sayings(table: Table, phrase: Phrase, cost: int) -> Iterator[_Saying]:
    for synonym in {phrase, name_words(table.name), *map(name_words, table.synonyms)}:
        yield _Saying(synonym, cost)
    for head, is_first in ((phrase[:1], True), (phrase[-1:], False)):
        if len(phrase) > 1 and CONCEPTS.of(head[0]) not in CONCEPTS.kinds["type_words"]:
            yield _Saying(head, cost + _TABLE_HEAD_ONLY, is_first)
    # Its key, or a plural as in payments_received, tells which part of its name is the noun.
    for noun in {name_words(key_stem(table)), *((w,) for w in phrase[:-1] if looks_plural(w))} - {phrase}:
        yield _Saying(noun, cost + _HEAD_ONLY)
    if table.schema != "public":
        yield _Saying(phrase + name_words(table.schema), cost)
    if table.comment:
        yield _Saying(_comment_name(table.comment), cost + _COMMENT)


def _by_spelling_and_concepts(phrases: Iterable[Phrase]) -> dict[str | Phrase, list[Phrase]]:
    found: dict[str | Phrase, list[Phrase]] = defaultdict(list)
    spelled_out = lexicon_of("en").spellings
    for phrase in phrases:
        spellings = _spellings(phrase)
        # An abbreviation is spelled out in one language, and belongs to both: num_rooms.
        if not spelled_out.keys().isdisjoint(phrase):
            spellings |= _spellings(tuple(spelled_out.get(word, word) for word in phrase))
        found[concepts_of(phrase)].append(phrase)
        for key in spellings:
            found[key].append(phrase)
    return found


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
