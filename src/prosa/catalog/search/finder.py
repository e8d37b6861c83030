"""From a question to the tables that answer it."""

import threading
from collections import defaultdict
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from prosa.catalog.knowledge import Knowledge
from prosa.catalog.model import Table, TableKey
from prosa.catalog.search.glossary import listed_translations
from prosa.catalog.search.index import Scores, WordIndex
from prosa.catalog.search.matches import Matches, Relevance, merge, scaled
from prosa.catalog.search.meanings import Meanings
from prosa.catalog.search.preparation import Preparation
from prosa.catalog.search.question import Question
from prosa.catalog.search.ranking import Ranker
from prosa.catalog.search.spelling import Spelling
from prosa.language.folding import fold

_NEAR_IN_MEANING = 0.65
_PHRASE = 0.5
_GUESS_FOR_A_KNOWN_WORD = 0.6
_NUMBER = 0.3
_UNDERSTOOD = 0.8
_NAMED = 0.5
_MAX_TERMS = 32
_MAX_VALUES = 8


@dataclass(frozen=True)
class Found:
    tables: list[Table]
    relevance: Relevance


class TableFinder:
    """Built from one role's catalog, so it knows no other names. It must not keep its `Knowledge` alive."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._joins = knowledge.joins
        self._values = knowledge.values
        self._index = WordIndex(knowledge.catalog)
        self._spelling = Spelling(self._index.vocabulary)
        self._ranker: Ranker | None = None
        self._has_inferred_keys = False
        self.preparation = Preparation(self._index.tables)

    def find(self, text: str, count: int, meanings: Meanings | None = None) -> Found:
        if not self._index.tables:
            return Found([], Relevance({}))
        question = Question(text)
        matches = {term: self._by_spelling(term) for term in self._terms(question)}
        closeness = None
        if meanings and not self._is_settled(matches, count):
            closeness = self._add_meanings(matches, question, meanings)
        evidence = [*map(self._index.evidence, matches.values()), *self._stored_values(question)]
        best = self._current_ranker().best(evidence, closeness, count)
        return Found([self._index.tables[position] for position in best], Relevance(merge(matches.values())))

    def coverage(self, text: str) -> float:
        """How many of a question's words the catalog holds, each by how well. It compares across catalogs."""
        if not self._index.tables:
            return 0
        question = Question(text)
        evidence = [self._index.evidence(self._by_spelling(term)) for term in self._terms(question)]
        return sum(min(float(scores.max()), 1) for scores in (*evidence, *self._stored_values(question)))

    def _terms(self, question: Question) -> list[str]:
        """Of a long text, those most like a table's name."""
        vocabulary = self._index.vocabulary

        def promise(term: str) -> float:
            plain = {term, term.removesuffix("s"), *listed_translations(term)}
            known = (word for form in plain for word in (form, form + "s") if word in vocabulary)
            return max(
                (float(vocabulary[word].weights.max()) for word in known if not word.isdigit()), default=0
            )

        terms = question.terms(vocabulary)
        return terms if len(terms) <= _MAX_TERMS else sorted(terms, key=promise, reverse=True)[:_MAX_TERMS]

    def _by_spelling(self, term: str) -> Matches:
        forms = self._spelling.forms(term)
        if not term.isalpha():
            return scaled(forms, _NUMBER if term.isdigit() else 1)
        return _with_guesses(forms, self._spelling.guesses(term))

    def _is_settled(self, matches: dict[str, Matches], count: int) -> bool:
        """With every word understood and room for every table so named, the encoder would add only time."""
        if any(
            max(found.values(), default=0) < _UNDERSTOOD for term, found in matches.items() if term.isalpha()
        ):
            return False
        named = int((self._index.evidence(merge(matches.values())) >= _NAMED).sum())
        return not matches or 0 < named <= count

    def _add_meanings(self, matches: dict[str, Matches], question: Question, meanings: Meanings) -> Scores:
        """Extends `matches`, and returns each table's closeness to the question."""
        untranslated = {
            typed: term
            for term, typed in question.as_typed().items()
            if term in matches and not self._spelling.is_translated(term)
        }
        closeness, nearest = meanings.compare(question.gist, [*untranslated, *question.phrases()])
        for text, found in nearest.items():
            if term := untranslated.get(text):
                matches[term] = _with_guesses(matches[term], scaled(found, _NEAR_IN_MEANING))
            else:
                matches[text] = scaled(found, _PHRASE)
        return closeness

    def _stored_values(self, question: Question) -> list[Scores]:
        """A question may name a table only by what it holds: "vendas em Curitiba"."""
        holders: dict[str, list[TableKey]] = defaultdict(list)
        for stored in self._values.mentioned_in(question.text):
            holders[fold(stored.value)].append(stored.table)
        return [self._index.evidence_of_value(tables) for tables in list(holders.values())[:_MAX_VALUES]]

    def _current_ranker(self) -> Ranker:
        if self._ranker is None or (not self._has_inferred_keys and self._joins.wait(0)):
            self._has_inferred_keys = self._joins.wait(0)
            self._ranker = Ranker(self._index, self._joins)
        return self._ranker


def _with_guesses(matches: Matches, guesses: Matches) -> Matches:
    """A word that the catalog has as it stands probably means just that."""
    return merge([matches, scaled(guesses, _GUESS_FOR_A_KNOWN_WORD if 1 in matches.values() else 1)])


_finders: WeakKeyDictionary[Knowledge, TableFinder] = WeakKeyDictionary()
_locks: WeakKeyDictionary[Knowledge, threading.Lock] = WeakKeyDictionary()


def finder_of(knowledge: Knowledge) -> TableFinder:
    with _locks.setdefault(knowledge, threading.Lock()):
        if knowledge not in _finders:
            _finders[knowledge] = TableFinder(knowledge)
        return _finders[knowledge]
